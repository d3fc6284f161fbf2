"""A quantile regression forest (Meinshausen 2006), in which each leaf keeps a histogram of its values."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from augment.models.base import State
from augment.models.diagnosis.learners import nodes_of, probabilities

TREES, MOST_LEAVES, BINS = 100, 128, 64


def fit_quantile_forest(
    F: np.ndarray, values: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> State:
    """Values must not be negative. Splits and bins follow their square root, so small ones are told apart best."""
    roots = np.sqrt(values)
    forest = ExtraTreesRegressor(
        TREES,
        min_samples_leaf=5,
        max_features=0.5,
        max_leaf_nodes=MOST_LEAVES,
        random_state=rng.integers(2**31),
    ).fit(F, roots, weights)
    centres = np.linspace(roots.min(), roots.max(), BINS)
    histograms = forest.decision_path(F)[0].T @ (
        np.eye(BINS)[np.abs(roots[:, None] - centres).argmin(1)] * weights[:, None]
    )
    votes = np.rint(255 * histograms / histograms.sum(1, keepdims=True)).astype(np.uint8)
    return nodes_of(forest)[0] | {"votes": votes, "centres": np.square(centres)}


def quantiles(forest: State, F: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """(n, shares) values."""
    below = probabilities(forest, np.ascontiguousarray(F)).cumsum(1)
    return np.stack([forest["centres"][(below < share).sum(1)] for share in shares], 1)
