"""Models that each learned most of the healthy windows, with the threshold from their scores on the rest."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from augment.core.progress import Progress, silent
from augment.data.storage import batches
from augment.data.windows import Windows
from augment.models.base import State
from augment.models.detection.base import Scorer
from augment.models.detection.profiles import profiles_of
from augment.models.detection.threshold import folds, separate_windows, threshold
from augment.models.preprocessing import Preprocessor

USUAL_QUANTILE = 0.9


@dataclass(frozen=True)
class Committee:
    scorers: list[Scorer]
    threshold: float
    usual: float | None  # the score that one in ten held-out windows passed

    @classmethod
    def fit(
        cls,
        fit_scorer: Callable[[Windows], Scorer],
        healthy: Windows,
        false_alarms: float,
        progress: Progress = silent,
        *,
        warns: bool = True,
    ) -> Self:
        splits, scorers, held_out = folds(healthy), [], []
        for done, (train, test) in enumerate(splits):
            progress("Learning healthy windows", done, len(splits))
            scorers.append(fit_scorer(healthy[train]))
            held_out.append(_errors(scorers[-1], healthy[test]).sum(1))
        scores = np.concatenate(held_out)
        limit = threshold(scores, separate_windows(healthy), false_alarms, warns=warns)
        return cls(scorers, limit, float(np.quantile(scores, USUAL_QUANTILE)) / limit)

    @classmethod
    def restored(cls, saved: State, kind: type[Scorer], preprocessor: Preprocessor, device: str) -> Self:
        own = replace(preprocessor, length=saved["length"])
        scorers = [kind(own, device=device, state=state) for state in saved["states"]]
        return cls(scorers, saved["threshold"], saved["usual"])

    @property
    def state(self) -> State:
        states = [scorer.state for scorer in self.scorers]
        return {"length": self.length, "threshold": self.threshold, "usual": self.usual, "states": states}

    @property
    def length(self) -> int:
        return self.scorers[0].preprocessor.length

    def contributions(self, windows: Windows) -> np.ndarray:
        """Each channel's part of each window's score, from the model that gives the median score."""
        parts = []
        for batch in batches(windows.X):
            errors = np.array([_errors(scorer, windows[batch]) for scorer in self.scorers])
            median = errors.sum(-1).argsort(0)[len(errors) // 2]
            parts.append(errors[median, np.arange(len(median))])
        return np.concatenate(parts) / self.threshold


def _errors(scorer: Scorer, windows: Windows) -> np.ndarray:
    return scorer.errors(profiles_of(scorer.preprocessor, scorer.state["profiles"], windows))
