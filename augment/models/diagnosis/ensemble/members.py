"""The ensemble's quick members: a learner on one view of the windows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from augment.data.context import Kind
from augment.data.windows import Windows
from augment.models.base import State
from augment.models.diagnosis.features import features
from augment.models.diagnosis.learners import fit_balanced_forest, fit_forest, fit_linear
from augment.models.preprocessing import Preprocessor
from augment.signal import spectra
from augment.signal.indicators import compressed_waveform_indicators, condition_indicators

SPECTRUM_BANDS = 64

Views = dict[str, np.ndarray]
Learner = Callable[[np.ndarray, np.ndarray, int, np.random.Generator, int], State]


class Member(NamedTuple):
    view: str
    learner: Learner
    real_only: bool = False


def _linear(F: np.ndarray, y: np.ndarray, classes: int, rng: np.random.Generator, trees: int) -> State:
    return fit_linear(F, y, classes)


MEMBERS: dict[Kind, dict[str, Member]] = {
    "vibration": {
        "spectrum": Member("features", _linear),
        "spectrum, real only": Member("features", _linear, real_only=True),
        "envelope spectrum": Member("envelope", _linear),
        "condition indicators": Member("indicators", _linear),
    },
    "process": {
        "channel statistics": Member("features", fit_forest),
        "condition indicators": Member("indicators", fit_forest),
        "balanced forest, real only": Member("both", fit_balanced_forest, real_only=True),
    },
}


def views_of(windows: Windows, preprocessor: Preprocessor, state: State) -> Views:
    """A vector per window in each view. `state` has the fitted `features`, and the usual `rpm`."""
    X, views = (
        preprocessor.standard(windows),
        {"features": features(preprocessor, state["features"], windows)},
    )
    if preprocessor.kind == "process":
        views["indicators"] = condition_indicators(X, "process").reshape(len(X), -1)
        return views | {"both": np.hstack(list(views.values()))}
    # A longer window gives the mean over its parts, and a shorter one is mirrored.
    length, parts = preprocessor.length, max(X.shape[-1] // preprocessor.length, 1)
    X = np.pad(X, ((0, 0), (0, 0), (0, max(length - X.shape[-1], 0))), "reflect")[..., : parts * length]
    X = X.reshape(len(X), -1, parts, length).swapaxes(1, 2).reshape(len(X) * parts, -1, length)
    speed = (
        np.where(windows.speeds > 0, windows.speeds / state["rpm"], 1)
        if state["rpm"]
        else np.ones(len(windows))
    )
    envelope = [
        spectra.envelope_bands(spectra.envelope_spectrum(X), speed.repeat(parts)),
        spectra.centred(spectra.log_spectrum(X, SPECTRUM_BANDS)),
        compressed_waveform_indicators(X),
    ]
    by_part = {"indicators": condition_indicators(X, "vibration"), "envelope": np.concatenate(envelope, -1)}
    return views | {
        name: F.reshape(len(windows), parts, -1).mean(1, np.float32) for name, F in by_part.items()
    }
