"""Measures between two sets of windows in the gate's features, which are blind to the phase of vibration."""

import numpy as np
from numpy.typing import ArrayLike

from augment.data.context import Kind, infer_kind
from augment.quality.distances.arguments import as_equal_sets
from augment.quality.distances.set_measures import frechet_distance, separability
from augment.quality.gate.features import Units


def frechet(A: ArrayLike, B: ArrayLike, *, kind: Kind | None = None) -> float:
    """Return the squared Fréchet distance between the features of real windows A and of others, B.

    It grows as sets shrink, so compare it only at equal sizes. `kind` is inferred from A by default.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).
    kind : Kind
        `vibration` or `process`, which sets the features.

    Examples
    --------
    >>> A = np.random.default_rng(0).normal(size=(40, 64))
    >>> bool(frechet(A[:20], A[20:]) < frechet(A[:20], 3 * A[20:] + 1))
    True
    """
    return frechet_distance(*_features(A, B, kind))


def classifier_score(A: ArrayLike, B: ArrayLike, *, kind: Kind | None = None, seed: int = 0) -> float:
    """Return how well a classifier tells A from B by their features: 0.5 is chance, and 1 is always.

    It is a cross-validated area under the ROC curve. Well below 0.5 suggests that B holds copies of A.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).
    kind : Kind
        `vibration` or `process`, which sets the features.
    seed : int
        The same seed gives the same result.

    Examples
    --------
    >>> A = np.random.default_rng(0).normal(size=(40, 64))
    >>> classifier_score(A[:20], A[20:] + 9, kind="process")
    1.0
    """
    return separability(*_features(A, B, kind), seed)


def _features(A: ArrayLike, B: ArrayLike, kind: Kind | None) -> tuple[np.ndarray, np.ndarray]:
    first, second = as_equal_sets(A, B, least=2)
    units = Units.fit([first], np.empty(0), kind or infer_kind(first, None))
    return units.see(first, np.zeros(len(first))).features, units.see(second, np.zeros(len(second))).features
