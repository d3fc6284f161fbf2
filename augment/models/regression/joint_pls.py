"""Joint-Y partial least squares (García Muñoz et al. 2005), with an MMD term between the plants' scores."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from augment.models.regression.base import Labelled, Method, Task, blocked_folds
from augment.models.regression.lags import lag_features
from augment.models.regression.shallow import MOST_ROWS, thinned
from augment.signal.spectra import nonzero

MOST_COMPONENTS = 12
MMD_WEIGHTS = (0.0, 1.0, 10.0)


class Components(NamedTuple):
    """Of one plant. The scores of different components are orthogonal."""

    axes: np.ndarray  # (components, inputs), from centred inputs to scores
    squares: np.ndarray  # the sums of squared scores
    products: np.ndarray  # the sums of scores times values


class JointYPls(Method):
    """Each plant has its own inputs and weights. Only the loadings of the value are shared.

    The number of components and the MMD's weight are those that best predict held-out blocks of the target.
    """

    def fit(self, task: Task) -> None:
        source, target = thinned(task.seen_as(lambda X: lag_features(X).astype(float)))
        inputs = (
            target.X
            if task.target is None
            else lag_features(task.target[:: -(-len(task.target) // MOST_ROWS)])
        )
        lines = partial(target_lines, components(source), len(source.value), inputs)
        errors = sum(
            np.square(lines(rest[0]) @ np.c_[held.X, np.ones(len(held.X))].T - held.value).sum(1)
            for rest, held in blocked_folds([target])
        )
        self.state["line"] = lines(target)[np.argmin(errors)]

    def predict(self, X: np.ndarray) -> np.ndarray:
        return lag_features(X) @ self.state["line"][:-1] + self.state["line"][-1]


def target_lines(source: Components, count: int, inputs: np.ndarray, target: Labelled) -> np.ndarray:
    """Slopes and an intercept, for each weight of the MMD and each number of components."""
    origin, slopes = target.X.mean(0), []
    for weight in MMD_WEIGHTS:
        own = components(target, partial(aligned, inputs - origin, source.squares / count, weight))
        loadings = (source.products + own.products) / nonzero(source.squares + own.squares)
        slopes.append(np.cumsum(loadings[:, None] * own.axes, 0))
    return np.c_[np.vstack(slopes), target.value.mean() - np.vstack(slopes) @ origin]


def components(
    plant: Labelled, adjust: Callable[[int, np.ndarray, np.ndarray], np.ndarray] | None = None
) -> Components:
    """NIPALS. `adjust` may change each component's weights, given the map from the inputs to what is left of them."""
    rest, value = plant.X - plant.X.mean(0), plant.value - plant.value.mean()
    to_rest, found = np.eye(rest.shape[1]), []
    for number in range(MOST_COMPONENTS):
        size = np.linalg.norm(weights := rest.T @ value)
        weights *= 1 / size if size > 1e-9 * len(value) else 0  # The inputs may have nothing more to tell.
        weights = adjust(number, weights, to_rest) if adjust else weights
        scores, axis = rest @ weights, to_rest @ weights
        found.append((axis, scores @ scores, scores @ value))
        loadings = scores @ rest / nonzero(scores @ scores)
        rest, to_rest = rest - np.outer(scores, loadings), to_rest - np.outer(axis, loadings)
    return Components(*map(np.array, zip(*found, strict=True)))


def aligned(
    inputs: np.ndarray,
    mean_squares: np.ndarray,
    weight: float,
    number: int,
    weights: np.ndarray,
    to_rest: np.ndarray,
) -> np.ndarray:
    """Bring the scores of all the target's `inputs` towards the source's in mean and in mean square.

    Those two gaps make up the MMD under a quadratic kernel. The first turns the weights, and the second scales them.
    """
    gap = inputs.mean(0) @ to_rest / nonzero(np.sqrt(np.vecdot(inputs, inputs).mean() / inputs.shape[1]))
    weights = weights - weight * gap * (gap @ weights) / (1 + weight * gap @ gap)
    ratio = mean_squares[number] / nonzero(np.square(inputs @ (to_rest @ weights)).mean())
    return weights * ratio ** (weight / (1 + weight) / 2)
