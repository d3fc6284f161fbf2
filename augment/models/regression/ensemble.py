"""The default: ridge regression, a forest and a network, weighted by how well they predict held-out values."""

from functools import cached_property

import numpy as np

from augment.models.regression.base import FOLDS, MIN_VALUES, Method, Task, blocked_folds
from augment.models.regression.deep import Perceptron
from augment.models.regression.lags import lag_features
from augment.models.regression.shallow import Forest, RelevelledRidge, Ridge

RELEVELLED = "relevelled"
MEMBERS: dict[str, type[Method]] = {
    "ridge": Ridge,
    "forest": Forest,
    "perceptron": Perceptron,
    RELEVELLED: RelevelledRidge,
}
SMALLEST_ERROR = 1e-12


class Ensemble(Method):
    """Each member is fitted once a fold. All those fits vote, so nothing is trained only to be thrown away."""

    def fit(self, task: Task) -> None:
        # A target too small to hold blocks out of could not show whether its level is to be trusted.
        relevels = len(task.known) > 1 and len(task.known[-1].value) >= MIN_VALUES
        members = {name: kind for name, kind in MEMBERS.items() if relevels or name != RELEVELLED}
        errors, fits = dict.fromkeys(members, SMALLEST_ERROR), []
        for sets, held in blocked_folds(task.seen_as(lag_features)):
            for name, kind in members.items():
                member = kind(name, device=self.device)
                member.fit(Task(sets, None, rng=task.rng, steps=task.steps))
                errors[name] += float(np.square(member.predict(held.X) - held.value).sum())
                fits.append({"name": name, "state": member.state})
                task.progress("Training", len(fits), FOLDS * len(members))
        self.state |= {"fits": fits, "trust": {name: error**-2 for name, error in errors.items()}}

    def predict(self, X: np.ndarray) -> np.ndarray:
        features, weights = lag_features(X), [self.state["trust"][own.name] for own in self.members]
        return np.average([member.predict(features) for member in self.members], axis=0, weights=weights)

    @cached_property
    def members(self) -> list[Method]:
        return [MEMBERS[fit["name"]](device=self.device, **fit) for fit in self.state["fits"]]
