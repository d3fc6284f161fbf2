"""What sets some windows apart from healthy ones: their envelope spectrum, and the channels that deviate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from augment.data.selection import geometry_of
from augment.data.windows import Windows
from augment.models.monitoring.baseline import INDICATORS, Baseline, indicators_of, mean_envelope_spectrum
from augment.models.preprocessing import Preprocessor
from augment.models.spectral_features import usual_rpm

# The names under which an analyst knows them. A ball strikes both races in each spin.
FAULT_FREQUENCIES = {"outer": "BPFO", "inner": "BPFI", "ball": "2×BSF"}  # noqa: RUF001


@dataclass(frozen=True)
class Envelope:
    hz: np.ndarray
    depth: np.ndarray
    healthy: tuple[np.ndarray, np.ndarray] | None  # the same two, moved to this speed
    marks: dict[str, float]


def deviations(preprocessor: Preprocessor, baseline: Baseline, windows: Windows) -> pd.DataFrame:
    """A row per channel, the most deviant first, indexed by its position. `by_*` is in healthy standard deviations."""
    found, (mean, rms) = indicators_of(preprocessor, windows), map(INDICATORS.index, ("mean", "RMS"))
    low, usual, high = baseline.indicators
    now, off = np.median(found, 0), (found - usual) / baseline.spread
    table = pd.DataFrame(
        {
            "usual": usual[:, mean],
            "low": low[:, mean],
            "high": high[:, mean],
            "level": now[:, mean],
            "by_level": np.median(off[..., mean], 0),
            "by_relation": np.median(off[..., mean] @ baseline.relations.T, 0),
            "by_rms": np.median(off[..., rms], 0),
        }
    )
    size = (
        table.by_rms.abs() if preprocessor.kind == "vibration" else table.filter(like="by_").abs().max(axis=1)
    )
    return table.assign(size=size).sort_values("size", ascending=False, kind="stable")


def envelope_of(
    preprocessor: Preprocessor, baseline: Baseline | None, windows: Windows, channel: int
) -> Envelope:
    depth, step = mean_envelope_spectrum(preprocessor, windows)
    rpm, geometry, healthy = usual_rpm(windows), geometry_of(windows) or preprocessor.geometry, None
    if baseline and baseline.envelope is not None and baseline.resolution_hz:
        moved = rpm / baseline.rpm if rpm and baseline.rpm else 1
        healthy = (
            np.arange(baseline.envelope.shape[-1]) * baseline.resolution_hz * moved,
            baseline.envelope[channel],
        )
    orders = geometry.fault_orders() if geometry and rpm else {}
    marks = {name: orders[fault] * (rpm or 0) / 60 for fault, name in FAULT_FREQUENCIES.items() if orders}
    return Envelope(np.arange(depth.shape[-1]) * step, depth[channel], healthy, marks)
