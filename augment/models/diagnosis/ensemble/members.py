"""The ensemble's quick members: a learner on one view of the windows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from augment.data.context import Kind
from augment.data.windows import Windows
from augment.models.base import State
from augment.models.diagnosis.ensemble.stacking import fit_support
from augment.models.diagnosis.features import features
from augment.models.diagnosis.held_out import HeldOut
from augment.models.diagnosis.learners import fit_balanced_forest, fit_forest, fit_linear, probabilities
from augment.models.preprocessing import Preprocessor
from augment.signal import spectra
from augment.signal.indicators import (
    SEGMENTS,
    WAVEFORM_INDICATORS,
    compressed_waveform_indicators,
    condition_indicators,
)

BY_AMPLITUDE = "waveform indicators"
SPECTRUM_BANDS = 64
TREES, FOLD_TREES = 120, 30
# Self-training takes the surest part of each class. A class with fewer than so many counts for less.
SURE_SHARE, FEW_PSEUDO_LABELS = 0.8, 10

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
        BY_AMPLITUDE: Member("waveform", _linear),
    },
    "process": {
        "channel statistics": Member("features", fit_forest),
        "condition indicators": Member("indicators", fit_forest),
        "steps": Member("steps", fit_forest),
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
        return views | {"both": np.hstack(list(views.values())), "steps": _steps(X)}
    # A longer window gives the mean over its parts, and a shorter one is mirrored.
    length, parts = preprocessor.length, max(X.shape[-1] // preprocessor.length, 1)
    X = np.pad(X, ((0, 0), (0, 0), (0, max(length - X.shape[-1], 0))), "reflect")[..., : parts * length]
    X = X.reshape(len(X), -1, parts, length).swapaxes(1, 2).reshape(len(X) * parts, -1, length)
    speed = (
        np.where(windows.speeds > 0, windows.speeds / state["rpm"], 1)
        if state["rpm"]
        else np.ones(len(windows))
    )
    indicators = condition_indicators(X, "vibration")
    waveform = indicators[..., : len(WAVEFORM_INDICATORS)]
    envelope = [
        spectra.envelope_bands(spectra.envelope_spectrum(X), speed.repeat(parts)),
        spectra.centred(spectra.log_spectrum(X, SPECTRUM_BANDS)),
        waveform,
    ]
    by_part = {"waveform": waveform, "indicators": indicators, "envelope": np.concatenate(envelope, -1)}
    return views | {
        name: F.reshape(len(windows), parts, -1).mean(1, np.float32) for name, F in by_part.items()
    }


def _steps(X: np.ndarray) -> np.ndarray:
    """How large the steps between samples are, where, and at which frequencies. No level can move these."""
    steps = np.diff(X)
    by_segment = spectra.pooled(np.square(steps), min(SEGMENTS, steps.shape[-1] // 8 + 1))
    parts = (
        compressed_waveform_indicators(steps),
        np.log(by_segment + 1e-6),
        spectra.log_spectrum(steps, SEGMENTS),
    )
    return np.concatenate(parts, -1, dtype=np.float32).reshape(len(X), -1)


def predictions(states: dict[str, State], views: Views) -> dict[str, np.ndarray]:
    return {name: probabilities(own["learner"], views[own["view"]]) for name, own in states.items()}


@dataclass
class Quick:
    """The members in training. Each is also trained without each fold, and tested on it."""

    kind: Kind
    views: Views
    held_out: HeldOut
    classes: int
    states: dict[str, State] = field(default_factory=dict)
    held_out_probabilities: dict[str, np.ndarray] = field(default_factory=dict)

    def test(self, rng: np.random.Generator) -> None:
        y, _, fold = self.held_out
        for name, learner, F, used in self._usable():
            self.held_out_probabilities[name] = tested = np.zeros((len(y), self.classes))
            for number in np.unique(fold[self.held_out.testable]):
                train = used & (fold != number)
                without = learner(F[train], y[train], self.classes, rng, FOLD_TREES)
                tested[fold == number] = probabilities(without, F[fold == number])

    def fit(self, rng: np.random.Generator) -> None:
        y, _, fold = self.held_out
        weights = self.held_out.weights(np.arange(len(y)))
        for name, learner, F, used in self._usable():
            self.states[name] = {
                "view": MEMBERS[self.kind][name].view,
                "learner": learner(F[used], y[used], self.classes, rng, TREES),
                "support": fit_support(F, fold, weights, rng),
            }

    def _usable(self) -> Iterator[tuple[str, Learner, np.ndarray, np.ndarray]]:
        """Each member's name, learner and view, and the windows that it learns from."""
        y, real, _ = self.held_out
        # Learning from real windows only means something where every class has some, and there are others.
        has_choice = not real.all() and np.bincount(y[real], minlength=self.classes).min() > 1
        for name, (view, learner, real_only) in MEMBERS[self.kind].items():
            if has_choice or not real_only:
                yield name, learner, self.views[view], real | (not real_only)

    def without_shift(self, target: Views, pseudo_y: np.ndarray) -> Views:
        """The target, less the offset that its classes share from the source's. Unequal class shares cannot bias it."""
        present, counts = np.unique(pseudo_y, return_counts=True)
        weights, y = np.minimum(counts, FEW_PSEUDO_LABELS), self.held_out.y

        def shift(F: np.ndarray, source: np.ndarray) -> np.ndarray:
            return np.average(
                [F[pseudo_y == k].mean(0) - source[y == k].mean(0) for k in present], 0, weights
            )

        return {name: F - shift(F, self.views[name]) for name, F in target.items()}

    def self_train(self, target: Views, pooled: np.ndarray) -> None:
        """Fit the linear members again, with the target's surest windows weighing as much as the labelled ones."""
        pseudo_y, confidence, (y, real, _) = pooled.argmax(1), pooled.max(1), self.held_out
        least = {k: np.quantile(confidence[pseudo_y == k], 1 - SURE_SHARE) for k in np.unique(pseudo_y)}
        sure = confidence >= [least[k] for k in pseudo_y]
        pseudo_weights = 1 / np.maximum(np.bincount(pseudo_y[sure])[pseudo_y[sure]], FEW_PSEUDO_LABELS)
        for name, state in self.states.items():
            view, learner, real_only = MEMBERS[self.kind][name]
            if learner is _linear:
                used = real | (not real_only)
                weights = np.r_[1 / np.bincount(y[used])[y[used]], pseudo_weights]
                F = np.r_[self.views[view][used], target[view][sure]]
                state["learner"] = fit_linear(F, np.r_[y[used], pseudo_y[sure]], self.classes, weights)
