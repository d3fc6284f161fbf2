"""`augment.Detector`: learn healthy windows alone, and raise an alarm for any other."""

import logging
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import OutlierMixin

from augment.core.errors import InputError
from augment.core.progress import Progress, silent
from augment.data.context import Label
from augment.data.labels import spelled_label
from augment.data.windows import Windows, as_windows
from augment.generators.methods import DEFAULT_METHOD, Options
from augment.models.base import State
from augment.models.detection.base import Scorer, Task
from augment.models.detection.methods import DEFAULT_DETECTOR, FALSE_ALARMS, NEED_FAULTS, detector_named
from augment.models.detection.profiles import fit_profiles, profiles_of
from augment.models.detection.tables import window_table
from augment.models.detection.threshold import folds, separate_windows, threshold
from augment.models.detection.training_set import healthy_and_faults, real_sample, topped_up
from augment.models.estimator import Estimator, check_false_alarms
from augment.models.preprocessing import Preprocessor

# Synthetic windows for each real one, if there is a generator. More would move the model off the usual windows.
ADDED_SHARE = 0.5

log = logging.getLogger("augment")


class Detector(OutlierMixin, Estimator):
    """Scores windows by how badly a model of healthy ones rebuilds them. A score above 1 is an alarm.

    Five models each learn four fifths of the healthy windows, and the threshold comes from their scores on the
    rest. A new window gets their median. As in scikit-learn, `predict` gives -1 for an alarm and 1 otherwise.

    Args:
        method: `linear`, `autoencoder`, or with a few known faults `dual-mgan`.
        false_alarms: The share of healthy windows that may raise an alarm.
        generator: A method that adds healthy windows for training, such as `rare-normals`.
        steps: How long a network trains.
        healthy_label: The healthy class of labelled data, if it is not called `normal` or `healthy`.
        device: Where networks run: `auto`, `cpu` or `cuda`.
        seed: The same seed gives the same detector.

    >>> rng = np.random.default_rng(0)
    >>> healthy, today = rng.normal(size=(200, 3, 30)), rng.normal(size=(2, 3, 30))
    >>> today[1, 2] += 2
    >>> Detector().fit(healthy).predict(today).tolist()
    [1, -1]
    """

    file_kind = "detector"

    def __init__(
        self,
        *,
        method: str = DEFAULT_DETECTOR,
        false_alarms: float = FALSE_ALARMS,
        generator: str | None = None,
        steps: int | None = None,
        healthy_label: Label | None = None,
        device: str = "auto",
        seed: int = 0,
    ) -> None:
        self.method, self.false_alarms, self.generator, self.steps = method, false_alarms, generator, steps
        self.healthy_label, self.device, self.seed = healthy_label, device, seed

    def fit(self, X: Any, y: Any = None, *, progress: Progress = silent) -> Self:
        """Learn from `Windows` or arrays. Without labels all are healthy; with them, the rest are known faults."""
        kind_of_scorer, rng = detector_named(self.method), np.random.default_rng(self.seed)
        healthy, faults = self._training_sets(X, y, rng)
        splits, scorers, held_out = folds(healthy), [], []
        preprocessor = replace(Preprocessor.fit(healthy, healthy.X), geometry=None)
        if faults is not None:
            faults = kind_of_scorer.prepare_faults(faults, self.device, self.steps, rng)
        for done, (train, test) in enumerate(splits):
            progress("Learning healthy windows", done, len(splits))
            scorers.append(kind_of_scorer(preprocessor, device=self.device))
            self._fit_scorer(scorers[-1], healthy[train], faults, rng)
            held_out.append(_errors(scorers[-1], healthy[test]).sum(1))
        self.threshold_ = threshold(np.concatenate(held_out), separate_windows(healthy), self.false_alarms)
        self.preprocessor_, self.scorers_ = preprocessor, scorers
        return self

    def contributions(self, X: Any) -> np.ndarray:
        """Each channel's part of each window's score, in the order of the training channels."""
        parts = []
        for batch in self._batches(as_windows(X)):
            errors = np.array([_errors(scorer, batch) for scorer in self.scorers_])
            median = errors.sum(-1).argsort(0)[len(errors) // 2]
            parts.append(errors[median, np.arange(len(median))])
        return np.concatenate(parts) / self.threshold_

    def table(self, X: Any) -> pd.DataFrame:
        """A row per window: where it is, its `score`, `alarm`, and the `channel` that contributes most."""
        windows = as_windows(X)
        parts = self.contributions(windows)
        return window_table(windows, parts, self.preprocessor_.channels or windows.channel_names)

    def score_samples(self, X: Any) -> np.ndarray:
        """Minus the score, since in scikit-learn higher is more normal."""
        return -self.contributions(X).sum(1)

    def decision_function(self, X: Any) -> np.ndarray:
        """Below 0 for an alarm."""
        return 1 + self.score_samples(X)

    def predict(self, X: Any) -> np.ndarray:
        return np.where(self.decision_function(X) < 0, -1, 1)

    def fit_predict(self, X: Any, y: Any = None, **options: Any) -> np.ndarray:
        """scikit-learn's own would drop the labels, and learn the faults as healthy."""
        return self.fit(X, y, **options).predict(X)

    def _learned(self) -> State:
        return {"threshold": self.threshold_, "states": [scorer.state for scorer in self.scorers_]}

    def _restore(self, saved: State) -> None:
        kind_of_scorer, self.threshold_ = detector_named(self.method), saved["threshold"]
        self.scorers_ = [
            kind_of_scorer(self.preprocessor_, device=self.device, state=own) for own in saved["states"]
        ]

    def _training_sets(self, X: Any, y: Any, rng: np.random.Generator) -> tuple[Windows, Windows | None]:
        Options(method=self.generator or DEFAULT_METHOD, device=self.device)
        check_false_alarms(self.false_alarms)
        data = as_windows(X, y=y)
        if self.healthy_label is not None and data.y is not None:
            data = replace(data, healthy=spelled_label(self.healthy_label, data.y))
        healthy, faults = healthy_and_faults(data)
        if self.method in NEED_FAULTS and faults is None:
            raise InputError(
                f"{self.method} needs a few known faults; label some beside the healthy recordings"
            )
        healthy = real_sample(healthy, rng)
        if faults is not None and self.method in NEED_FAULTS:
            return healthy, real_sample(replace(faults, kind=healthy.kind), rng)
        if faults is not None:
            log.info(
                f"{len(faults):,} windows of faults are left out; --method {NEED_FAULTS[0]} learns from them."
            )
        return healthy, None

    def _fit_scorer(
        self, scorer: Scorer, healthy: Windows, faults: Windows | None, rng: np.random.Generator
    ) -> None:
        if self.generator:
            added = int(ADDED_SHARE * len(healthy))
            healthy = topped_up(healthy, self.generator, added, self.device, self.steps, rng)
        state = scorer.state["profiles"] = fit_profiles(scorer.preprocessor, healthy)
        task = Task(healthy, faults, rng=rng, steps=self.steps)
        scorer.fit(profiles_of(scorer.preprocessor, state, healthy), task)


def _errors(scorer: Scorer, windows: Windows) -> np.ndarray:
    return scorer.errors(profiles_of(scorer.preprocessor, scorer.state["profiles"], windows))
