"""Regressors that need no torch, kept as plain arrays so that a saved model needs no pickle."""

from dataclasses import replace
from itertools import product

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import RidgeCV

from augment.models.diagnosis.learners import TREE_LIMITS, nodes_of, probabilities
from augment.models.regression.base import Labelled, Method, Task, blocked_folds, pooled
from augment.models.regression.lags import lag_features

RIDGE_PENALTIES = np.logspace(-1, 4, 11)
TREES = 20
# Neighbouring windows are nearly alike, so more of them cost time and add little.
MOST_ROWS = 2000
NODES = 300
ELM_PENALTIES, TARGET_WEIGHTS = (1e-4, 1e-3, 1e-2, 1e-1), (0.1, 0.5, 2.5)


class Ridge(Method):
    def fit(self, task: Task) -> None:
        model = RidgeCV(RIDGE_PENALTIES).fit(*(part.astype(float) for part in pooled(thinned(task.known))))
        self.state |= {"slopes": model.coef_, "intercept": model.intercept_}

    def predict(self, X: np.ndarray) -> np.ndarray:
        return X @ self.state["slopes"] + self.state["intercept"]


class RelevelledRidge(Ridge):
    """Slopes from all sets, and the level from the target alone: a value may drift while no input shows it."""

    def fit(self, task: Task) -> None:
        centred = [Labelled(X - X.mean(0), value - value.mean()) for X, value in task.known]
        super().fit(replace(task, known=centred))
        X, value = task.known[-1]
        self.state["intercept"] += (value - self.predict(X)).mean()


class Forest(Method):
    """Extremely randomised trees. A leaf votes its value and the rest of 1, so the diagnosers' kernel serves."""

    def fit(self, task: Task) -> None:
        seed = task.rng.integers(2**31)
        forest = ExtraTreesRegressor(TREES, max_features=0.3, random_state=seed, **TREE_LIMITS)
        nodes, value = nodes_of(forest.fit(*pooled(thinned(task.known))))
        self.state |= nodes | {"votes": np.c_[value, 1 - value].astype(np.float32)}

    def predict(self, X: np.ndarray) -> np.ndarray:
        return probabilities(self.state, X)[:, 0]


def thinned(sets: list[Labelled]) -> list[Labelled]:
    return [own.take(slice(None, None, -(-len(own.value) // MOST_ROWS))) for own in sets]


class AdaptingElm(Method):
    """A domain-adaptation extreme learning machine: a random hidden layer, and output weights in closed form.

    It minimises the source's mean squared error, a weight times the target's, and a penalty on the weights. The
    penalty and the target's weight are those that best predict held-out blocks.
    """

    def fit(self, task: Task) -> None:
        width = lag_features(task.known[0].X[:1]).shape[1]
        self.state["slopes"] = task.rng.normal(0, width**-0.5, (width, NODES))
        self.state["biases"] = task.rng.uniform(-1, 1, NODES)
        sets, choices = task.seen_as(self.hidden), list(product(ELM_PENALTIES, TARGET_WEIGHTS))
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
