"""Just-in-time learning: each window gets a line of its own, fitted to the known windows that are most like it."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from augment.models.regression.base import Method, Task, pooled
from augment.models.regression.lags import lag_features

DIRECTIONS = 6
NEIGHBOURS = 300
LOCAL_PENALTY = 1e-2
QUERIES = 256  # at a time, which bounds the memory that their neighbours take


class JustInTime(Method):
    """Lines are drawn, and similarity is measured, along the directions of partial least squares."""

    def fit(self, task: Task) -> None:
        features, value, weights = pooled(task.seen_as(lag_features))
        axes = _directions(features.astype(float), value, weights)
        self.state |= {"axes": axes, "places": features @ axes, "value": value, "weights": weights}

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.concatenate(
            [self._local(lag_features(X[k : k + QUERIES])) for k in range(0, len(X), QUERIES)]
        )

    def neighbours(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distances to the nearest known windows, and their rows."""
        return self._tree.query(features @ self.state["axes"], min(NEIGHBOURS, self._tree.n))

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.state["places"])

    def _local(self, features: np.ndarray) -> np.ndarray:
        (distances, rows), places = self.neighbours(features), features @ self.state["axes"]
        bandwidth = np.median(distances, axis=1, keepdims=True) + np.finfo(np.float32).eps
        weights = self.state["weights"][rows] * np.exp(-np.square(distances / bandwidth))
        # Seen from the window itself, the line's intercept is the estimate. It alone is not penalised.
        design = np.concatenate([np.ones((*rows.shape, 1)), self.state["places"][rows] - places[:, None]], -1)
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
