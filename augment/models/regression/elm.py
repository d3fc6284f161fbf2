"""A domain-adaptation extreme learning machine: a random hidden layer, and output weights in closed form."""

from itertools import product

import numpy as np

from augment.models.regression.base import Labelled, Method, Task, blocked_folds
from augment.models.regression.lags import lag_features

NODES = 300
PENALTIES, TARGET_WEIGHTS = (1e-4, 1e-3, 1e-2, 1e-1), (0.1, 0.5, 2.5)


class AdaptingElm(Method):
    """Minimises the source's mean squared error, a weight times the target's, and a penalty on the weights.

    The penalty and the target's weight are those that best predict held-out blocks.
    """

    def fit(self, task: Task) -> None:
        width = lag_features(task.known[0].X[:1]).shape[1]
        self.state["slopes"] = task.rng.normal(0, width**-0.5, (width, NODES))
        self.state["biases"] = task.rng.uniform(-1, 1, NODES)
        sets, choices = task.seen_as(self.hidden), list(product(PENALTIES, TARGET_WEIGHTS))
        errors = np.zeros(len(choices))
        for rest, held in blocked_folds(sets):
            errors += np.square(_outputs(rest, choices) @ held.X.T - held.value).sum(1)
        self.state["output"] = _outputs(sets, [choices[errors.argmin()]])[0]

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.hidden(X) @ self.state["output"]

    def hidden(self, X: np.ndarray) -> np.ndarray:
        return np.c_[np.tanh(lag_features(X) @ self.state["slopes"] + self.state["biases"]), np.ones(len(X))]


def _outputs(sets: list[Labelled], choices: list[tuple[float, float]]) -> np.ndarray:
    """The output weights for each penalty and weight of the target."""
    source, target = (H.T @ np.c_[H, value] / len(H) for H, value in sets)
    systems = (source + weight * target + penalty * np.eye(*source.shape) for penalty, weight in choices)
    return np.array([np.linalg.solve(system[:, :-1], system[:, -1]) for system in systems])
