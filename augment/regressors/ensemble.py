"""The default: a line, a forest and a network, each trusted as far as it predicts held-out values."""

from functools import cached_property

import numpy as np

from augment.regressors.base import FOLDS, Method, Task, blocked_folds
from augment.regressors.deep import Perceptron
from augment.regressors.lags import lag_features
from augment.regressors.learners import Forest, Ridge

MEMBERS: dict[str, type[Method]] = {"ridge": Ridge, "forest": Forest, "perceptron": Perceptron}
SMALLEST_ERROR = 1e-12


class Ensemble(Method):
    """Each member is fitted once a fold. All those fits vote, so nothing is trained only to be thrown away."""

    def fit(self, task: Task) -> None:
        errors, fits = dict.fromkeys(MEMBERS, SMALLEST_ERROR), []
        for sets, held in blocked_folds(task.seen_as(lag_features)):
            for name, kind in MEMBERS.items():
                member = kind(name, self.device)
                member.fit(Task(sets, None, task.rng, task.steps))
                errors[name] += float(np.square(member.predict(held.X) - held.value).sum())
                fits.append({"name": name, "state": member.state})
                task.progress("Training", len(fits), FOLDS * len(MEMBERS))
        self.state |= {"fits": fits, "trust": {name: error**-2 for name, error in errors.items()}}

    def predict(self, X: np.ndarray) -> np.ndarray:
        features, trust = lag_features(X), [self.state["trust"][member.name] for member in self.members]
        return np.average([member.predict(features) for member in self.members], axis=0, weights=trust)

    @cached_property
    def members(self) -> list[Method]:
        return [MEMBERS[fit["name"]](fit["name"], self.device, fit["state"]) for fit in self.state["fits"]]
