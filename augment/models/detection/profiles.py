"""The numbers that describe each channel of a window, in spreads from their healthy values."""

import numpy as np

from augment.data.windows import Windows
from augment.models.base import State
from augment.models.preprocessing import Preprocessor
from augment.models.spectral_features import spectral_features, usual_rpm
from augment.signal.indicators import WAVEFORM_INDICATORS, condition_indicators
from augment.signal.spectra import centred, nonzero, pooled

CYCLE_POINTS = 128
# Windows are cycles if their mean trajectory explains this share of the movement within them.
CYCLE_SHARE = 0.25
# In units of a channel's usual spread. It stands in for the spread of a value that never moved.
RESOLUTION = 1e-3
RIDGE = 1e-4
# Values are compressed beyond this many spreads, so that one switch in a quiet channel cannot set the threshold.
KNEE = 4.0


def fit_profiles(preprocessor: Preprocessor, healthy: Windows) -> State:
    """Vibration is described by spectra, cycles by their trajectory, and a steady process by levels and relations."""
    state: State = {"rpm": usual_rpm(healthy), "indicators": True}
    if preprocessor.kind == "process" and not are_cycles(
        X := preprocessor.standard(healthy).astype(np.float64)
    ):
        precision = np.linalg.inv((X @ X.swapaxes(1, 2)).mean(0) / X.shape[-1] + RIDGE * np.eye(X.shape[1]))
        # Row by row, this leaves the part of a channel that regression on the others cannot rebuild.
        state["relations"] = precision / np.diag(precision)[:, None]
    values = _values(preprocessor, state, healthy)
    return state | {"mean": values.mean(0), "unit": values.std(0) + RESOLUTION}


def profiles_of(preprocessor: Preprocessor, state: State, windows: Windows) -> np.ndarray:
    return KNEE * np.arcsinh((_values(preprocessor, state, windows) - state["mean"]) / (KNEE * state["unit"]))


def are_cycles(X: np.ndarray) -> bool:
    """Whether the windows follow one trajectory, as those that start at a trigger do."""
    spread = X.std(-1, keepdims=True)
    explained = np.square((centred(X) / nonzero(spread)).mean(0)).mean(-1)[spread.any((0, 2))]
    return bool(len(explained) and explained.mean() > CYCLE_SHARE + 1 / len(X))


def _values(preprocessor: Preprocessor, state: State, windows: Windows) -> np.ndarray:
    if preprocessor.kind == "vibration":
        views = spectral_features(preprocessor, windows, state["rpm"])
        if state.get("indicators"):  # Detectors of version 1 have none.
            views.append(
                condition_indicators(preprocessor.standard(windows), "vibration")[
                    ..., : len(WAVEFORM_INDICATORS)
                ]
            )
        return np.concatenate(views, -1, dtype=np.float64)
    X = preprocessor.standard(windows).astype(np.float64)
    if "relations" not in state:
        return pooled(X, CYCLE_POINTS)
    signals = np.stack([X, state["relations"] @ X], -1)
    return np.concatenate([signals.mean(-2), np.log(signals.std(-2) + RESOLUTION)], -1)
