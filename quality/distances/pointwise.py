"""Distances that compare windows sample by sample, over all channels. They depend on phase."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import pairwise

from augment.quality.distances.arguments import as_equal_sets
from augment.signal.spectra import centred, nonzero


def euclidean(A: ArrayLike, B: ArrayLike) -> np.ndarray:
    """Return the (len(A), len(B)) matrix of Euclidean distances.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).

    Examples
    --------
    >>> euclidean([[0, 0]], [[3, 4]])
    array([[5.]])
    """
    first, second = as_equal_sets(A, B)
    origin = first.mean(0, dtype=np.float64)  # A large common level would cost the dot products their digits.
    return pairwise.euclidean_distances(_flat(first - origin), _flat(second - origin))


def cosine(A: ArrayLike, B: ArrayLike) -> np.ndarray:
    """Return the matrix of cosine similarities: 1 for equal shapes, and 0 for a window of zeros.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).

    Examples
    --------
    >>> cosine([[1, 0]], [[2, 0], [0, 1]])
    array([[1., 0.]])
    """
    first, second = as_equal_sets(A, B)
    return pairwise.cosine_similarity(_flat(first), _flat(second))


def pearson(A: ArrayLike, B: ArrayLike) -> np.ndarray:
    """Return the matrix of Pearson correlations, averaged over channels. A flat channel counts as 0.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).

    Examples
    --------
    >>> pearson([[1, 2, 3]], [[2, 4, 6], [3, 2, 1]]).round(3)
    array([[ 1., -1.]])
    """
    first, second = (centred(X - X[..., :1].astype(float)) for X in as_equal_sets(A, B))
    first, second = (X / nonzero(np.linalg.norm(X, axis=-1, keepdims=True)) for X in (first, second))
    return _flat(first) @ _flat(second).T / first.shape[1]


def _flat(X: np.ndarray) -> np.ndarray:
    return X.reshape(len(X), -1).astype(np.float64, copy=False)
