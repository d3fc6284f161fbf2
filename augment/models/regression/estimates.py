"""A soft sensor's output as tables and scores."""

import numpy as np
import pandas as pd

from augment.data.windows import Windows
from augment.models.monitoring.timeline import on_clock, timelines_of


def estimate_table(data: Windows, estimates: np.ndarray, reasons: np.ndarray) -> pd.DataFrame:
    """A row per window. `sample` and `time` are those of its last sample, which the estimate is for.

    `estimates` has one column, or three with the ends of an interval around it.
    """
    length = data.X.shape[-1]
    last = None if data.start is None else np.where(data.start < 0, -1, data.start + length - 1)
    columns = {"group": data.group, "recording": data.recording, "sample": last}
    if data.time is not None:
        columns["time"] = on_clock(data, data.time + ((length - 1) / data.rate if data.rate else 0))
    columns["value"] = estimates[:, estimates.shape[1] // 2]
    if estimates.shape[1] > 1:
        columns |= {"lower": estimates[:, 0], "upper": estimates[:, -1]}
    columns |= {"measured": data.value, "reason": reasons}
    table = pd.DataFrame({name: own for name, own in columns.items() if own is not None})
    return table.reset_index(names="window")


def group_table(data: Windows, estimates: pd.DataFrame) -> pd.DataFrame:
    """A row per group of an `estimate_table`, or per life. The last estimate is a machine's present state."""
    if "lower" in estimates:
        lives = estimates.assign(group=timelines_of(data)).sort_values("time", kind="stable").groupby("group")
        ends = {"last": ("value", "last"), "lower": ("lower", "last"), "upper": ("upper", "last")}
        return lives.agg(windows=("value", "size"), **ends).reset_index()
    groups = estimates.get("group", pd.Series("all", estimates.index, name="group"))
    return (
        estimates.value.groupby(groups, sort=False)
        .agg(windows="size", mean="mean", last="last")
        .reset_index()
    )


def score_notes(estimates: pd.DataFrame) -> list[str]:
    """How an `estimate_table` compares with its measured values, if it has any."""
    known = estimates.dropna(subset=["value", "measured"]) if "measured" in estimates else estimates[:0]
    if known.empty:
        return []
    found = errors(known.measured.to_numpy(), known.value.to_numpy())
    scores = "RMSE {rmse:.3g}, MAE {mae:.3g}, correlation {correlation:.3g}".format(**found)
    if "lower" in known and known.lower.notna().all():
        scores += f"; the interval holds {known.measured.between(known.lower, known.upper).mean():.0%}"
    return [f"Against {len(known):,} measured values: {scores}."]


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
