"""The maximum mean discrepancy (MMD) between two sets (Gretton et al. 2012)."""

import numpy as np
from numpy.typing import ArrayLike

from augment.core.errors import InputError
from augment.quality.distances.arguments import as_equal_sets

BANDWIDTH_SAMPLE = 512
BLOCK = 1024


def mmd(A: ArrayLike, B: ArrayLike, *, bandwidth: float | None = None) -> float:
    """Return the unbiased estimate of squared MMD under the kernel `exp(-||x - y||² / (2 bandwidth²))`.

    The sets may differ in size. The bandwidth defaults to the median distance between their windows. The
    estimate scatters around 0, on either side, when both come from one distribution.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).
    bandwidth : float
        The kernel's width.

    Examples
    --------
    >>> round(mmd([[0.0], [0.0]], [[9.0], [9.0]], bandwidth=1), 3)
    2.0
    """
    first, second = as_vectors(A, B)
    if bandwidth is None:
        bandwidth = median_distance(np.concatenate([first, second]))
    if bandwidth <= 0:
        raise InputError(f"bandwidth must be above 0, not {bandwidth}")
    n, m = len(first), len(second)
    within_first = (_kernel_sum(first, first, bandwidth) - n) / (n * (n - 1))
    within_second = (_kernel_sum(second, second, bandwidth) - m) / (m * (m - 1))
    return within_first + within_second - 2 * _kernel_sum(first, second, bandwidth) / (n * m)


def as_vectors(A: ArrayLike, B: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Flatten two sets of at least two windows, about a common centre so that dot products stay exact."""
    first, second = as_equal_sets(A, B, least=2)
    centre = first.mean(0, dtype=np.float64)
    return (first - centre).reshape(len(first), -1), (second - centre).reshape(len(second), -1)


def median_distance(vectors: np.ndarray) -> float:
    """The median distance between unequal rows, from an evenly spaced sample of them."""
    sample = vectors[:: -(-len(vectors) // BANDWIDTH_SAMPLE)]
    squared = squared_distances(sample, sample)[np.triu_indices(len(sample), 1)]
    apart = squared[squared > 1e-12 * squared.max()]
    return float(np.median(np.sqrt(apart))) if len(apart) else 1.0


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Squared Euclidean distances between the rows of two matrices."""
    distances = first @ second.T
    distances *= -2
    distances += np.vecdot(first, first)[:, None]
    distances += np.vecdot(second, second)
    return np.maximum(distances, 0, out=distances)


def gaussian_kernel(first: np.ndarray, second: np.ndarray, bandwidth: float) -> np.ndarray:
    """The kernel between the rows of two matrices."""
    return np.exp(squared_distances(first, second) / (-2 * bandwidth**2))


def split_mmd(gram: np.ndarray, in_first: np.ndarray) -> np.ndarray:
    """`mmd` for many ways to split one set in two, from its kernel matrix and a (splits, n) mask."""
    between_others = gram - np.diag(np.diag(gram))
    first, second = in_first.astype(float), 1.0 - in_first
    n, m = first.sum(1), second.sum(1)
    from_first = first @ between_others
    return (
        (from_first * first).sum(1) / (n * (n - 1))
        + (second @ between_others * second).sum(1) / (m * (m - 1))
        - 2 * (from_first * second).sum(1) / (n * m)
    )


def _kernel_sum(first: np.ndarray, second: np.ndarray, bandwidth: float) -> float:
    return sum(
        float(gaussian_kernel(first[i : i + BLOCK], second[j : j + BLOCK], bandwidth).sum())
        for i in range(0, len(first), BLOCK)
        for j in range(0, len(second), BLOCK)
    )
