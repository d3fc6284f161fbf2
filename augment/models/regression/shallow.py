"""Regressors that need no torch, kept as plain arrays so that a saved model needs no pickle."""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy.spatial import KDTree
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
DIRECTIONS = 6
NEIGHBOURS = 300
LOCAL_PENALTY = 1e-2
QUERIES = 1024  # at a time, which bounds the memory that their neighbours take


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


class JustInTime(Method):
    """Each window gets a line of its own, fitted to the known windows that are most like it.

    Similarity is measured along the directions of partial least squares, which bear on the value.
    """

    def fit(self, task: Task) -> None:
        features, value, weights = pooled(task.seen_as(lag_features))
        axes = _directions(features.astype(float), value, weights)
        self.state |= {"axes": axes, "places": features @ axes, "value": value, "weights": weights}

    def predict(self, X: np.ndarray) -> np.ndarray:
        tree, places = KDTree(self.state["places"]), lag_features(X) @ self.state["axes"]
        return np.concatenate([self._local(tree, places[k : k + QUERIES]) for k in range(0, len(X), QUERIES)])

    def _local(self, tree: KDTree, places: np.ndarray) -> np.ndarray:
        distances, rows = tree.query(places, min(NEIGHBOURS, tree.n))
        bandwidth = np.median(distances, axis=1, keepdims=True) + np.finfo(np.float32).eps
        weights = self.state["weights"][rows] * np.exp(-np.square(distances / bandwidth))
        # Seen from the window itself, the line's intercept is the estimate. It alone is not penalised.
        design = np.concatenate([np.ones((*rows.shape, 1)), tree.data[rows] - places[:, None]], -1)
        weighted = (design * (weights / weights.sum(1, keepdims=True))[..., None]).mT
        penalty = LOCAL_PENALTY * np.diag(np.arange(design.shape[-1]) > 0)
        lines = np.linalg.solve(weighted @ design + penalty, weighted @ self.state["value"][rows, None])
        return lines[:, 0, 0]


def _directions(features: np.ndarray, value: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weight vectors of partial least squares. scikit-learn's takes no weights for the windows."""
    rest = np.sqrt(weights)[:, None] * (features - np.average(features, 0, weights))
    response, axes = np.sqrt(weights) * value, np.zeros((features.shape[1], DIRECTIONS))
    for axis in axes.T:
        covariance = rest.T @ response
        if np.linalg.norm(covariance) < 1e-9 * len(value):  # The inputs have nothing more to tell.
            break
        axis[:] = covariance / np.linalg.norm(covariance)
        scores = rest @ axis
        rest = rest - np.outer(scores, scores @ rest / (scores @ scores))
    return axes
