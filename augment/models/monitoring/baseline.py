"""What healthy windows look like, kept with a model so that its report can show new ones beside them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from augment.data.selection import stopped_windows
from augment.data.storage import batches
from augment.data.windows import Windows
from augment.models.preprocessing import Preprocessor
from augment.models.segments import segment_length, steady_segments
from augment.models.spectral_features import usual_rpm
from augment.signal.indicators import WAVEFORM_INDICATORS, waveform_indicators
from augment.signal.spectra import envelope_spectrum, nonzero

INDICATORS = ("mean", *WAVEFORM_INDICATORS)
QUANTILES = (0.01, 0.5, 0.99)
MOST_VALUES = 2**22
# These stand in for the spread of a value that never moved, and of a relation that always held.
RESOLUTION, RIDGE = 1e-4, 1e-3


@dataclass(frozen=True)
class Baseline:
    indicators: np.ndarray  # (QUANTILES, channels, INDICATORS)
    spread: np.ndarray  # (channels, INDICATORS), their standard deviations
    relations: np.ndarray  # from standardised means to what the other channels leave unexplained of each
    envelope: np.ndarray | None = None  # (channels, bins), for vibration with a rate
    resolution_hz: float | None = None
    rpm: float | None = None

    @classmethod
    def fit(cls, preprocessor: Preprocessor, healthy: Windows, among: np.ndarray | None = None) -> Self:
        """From a bounded number of the windows, or of those that `among` marks."""
        rows = np.arange(len(healthy)) if among is None else np.flatnonzero(among)
        most = max(MOST_VALUES // healthy.X[0].size, 1)
        sample = healthy[rows[:: -(-len(rows) // most)]]
        found = indicators_of(preprocessor, sample)
        spread = nonzero(found.std(0) + RESOLUTION * np.abs(found).mean(0))
        levels = (found[..., 0] - found[..., 0].mean(0)) / spread[:, 0]
        precision = np.linalg.inv(
            levels.T @ levels / len(levels)
            + (RIDGE + len(levels.T) / len(levels) ** 2) * np.eye(len(levels.T))
        )
        shared = (
            np.quantile(found, QUANTILES, axis=0),
            spread,
            precision / np.sqrt(np.diag(precision))[:, None],
        )
        if preprocessor.kind == "process" or not healthy.rate:
            return cls(*shared)
        first = healthy[rows[:most]]
        return cls(*shared, *mean_envelope_spectrum(preprocessor, first), usual_rpm(first))


def recorded_running(labelled: Windows) -> np.ndarray:
    """Mark the real windows of a running machine."""
    return ~labelled.is_synthetic & ~stopped_windows(labelled)


def indicators_of(preprocessor: Preprocessor, windows: Windows) -> np.ndarray:
    """(n, channels, INDICATORS), in the data's own units."""
    parts = (preprocessor.in_order(windows[batch]) for batch in batches(windows.X))
    return np.concatenate([np.dstack([X.mean(-1, dtype=np.float64), waveform_indicators(X)]) for X in parts])


def mean_envelope_spectrum(preprocessor: Preprocessor, windows: Windows) -> tuple[np.ndarray, float]:
    """Each channel's depth of modulation, and the hertz between bins. It is as fine as the recordings allow."""
    assert windows.rate
    longest = next((own for _, own in steady_segments(windows, segment_length(windows))), windows)
    # Differences damp the shaft's strong, low tones, whose beats would drown the impacts.
    X = np.diff(preprocessor.in_order(longest).astype(np.float64))
    # This undoes the taper's scale, so that a peak has the same height at any length.
    depth = np.sqrt(np.square(envelope_spectrum(X)).mean(0) * 6 / X.shape[-1])
    return depth[:, : X.shape[-1] // 8 + 2].astype(np.float32), windows.rate / X.shape[-1]
