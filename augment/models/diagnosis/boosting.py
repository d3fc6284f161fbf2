"""TrAdaBoost (Dai et al. 2007): boost on a few labelled target windows, and fade source windows that mislead."""

import numpy as np

from augment.data.windows import Windows
from augment.models.diagnosis.base import Task, balancing_weights
from augment.models.diagnosis.learners import fit_linear, probabilities
from augment.models.diagnosis.shallow import OnFeatures

ROUNDS = 10
# An error of 0 would give one round all the say, and one of a half would give it none.
ERROR_BOUNDS = (0.01, 0.49)


class TrAdaBoost(OnFeatures):
    """The later half of the rounds vote with their probabilities, which extends it to many classes."""

    def fit(self, task: Task) -> None:
        F, y = self.prepare(task, task.known)
        in_target = np.arange(len(y)) >= len(task.source.y)
        weights = np.concatenate([balancing_weights(own.y) / len(own.y) for own in task.known])
        learners, says = [], []
        for _ in range(ROUNDS):
            learners.append(fit_linear(F, y, len(self.classes), weights))
            weights, say = reweigh(weights, probabilities(learners[-1], F).argmax(1) != y, in_target)
            says.append(say)
        self.state |= {"learners": learners[ROUNDS // 2 :], "says": says[ROUNDS // 2 :]}

    def predict(self, windows: Windows) -> np.ndarray:
        F = self.describe(windows)
        return np.average([probabilities(own, F) for own in self.state["learners"]], 0, self.state["says"])


def reweigh(weights: np.ndarray, wrong: np.ndarray, in_target: np.ndarray) -> tuple[np.ndarray, float]:
    """The weights after one round, and that round's say."""
    error = np.clip(np.average(wrong[in_target], weights=weights[in_target]), *ERROR_BOUNDS)
    fade = 1 / (1 + np.sqrt(2 * np.log((~in_target).sum()) / ROUNDS))
    weights = weights * np.where(in_target, (1 - error) / error, fade) ** wrong
    return weights / weights.sum(), float(np.log((1 - error) / error))
