"""A soft sensor's output as tables and scores."""

import numpy as np
import pandas as pd

from augment.data.windows import Windows


def estimate_table(data: Windows, estimates: np.ndarray) -> pd.DataFrame:
    """A row per window. `sample` is the last one of the window, which the estimate is for."""
    last = None if data.start is None else np.where(data.start < 0, -1, data.start + data.X.shape[-1] - 1)
    columns = {"group": data.group, "recording": data.recording, "sample": last}
    columns |= {"value": estimates, "measured": data.value}
    table = pd.DataFrame({name: own for name, own in columns.items() if own is not None})
    return table.reset_index(names="window")


def group_table(estimates: pd.DataFrame) -> pd.DataFrame:
    """A row per group of an `estimate_table`. The last estimate is a machine's present state."""
    groups = estimates.get("group", pd.Series("all", estimates.index, name="group"))
    return (
        estimates.value.groupby(groups, sort=False)
        .agg(windows="size", mean="mean", last="last")
        .reset_index()
    )


def errors(truth: np.ndarray, estimates: np.ndarray) -> dict[str, float]:
    """Over the windows whose value is known. The correlation is NaN if either side is constant.

    >>> errors(np.array([0, 2, np.nan]), np.array([1, 9, 5]))
    {'rmse': 5.0, 'mae': 4.0, 'correlation': 1.0}
    """
    truth, estimates = truth[np.isfinite(truth)], estimates[np.isfinite(truth)]
    varies = np.ptp(truth) > 0 and np.ptp(estimates) > 0
    return {
        "rmse": float(np.sqrt(np.square(estimates - truth).mean())),
        "mae": float(np.abs(estimates - truth).mean()),
        "correlation": round(float(np.corrcoef(truth, estimates)[0, 1]), 12) if varies else np.nan,
    }
