"""Measures between two sets as wholes. Each window counts as one vector."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import KernelCenterer
from sklearn.svm import SVC

from augment.core.errors import InputError
from augment.quality.distances.mean_discrepancy import as_vectors, gaussian_kernel, median_distance, split_mmd
from augment.signal.spectra import centred, nonzero

# These measures hold a kernel matrix of this many rows: 0.8 GB.
MOST_WINDOWS = 10_000


class PermutationTest(NamedTuple):
    statistic: float
    pvalue: float


def mmd_test(A: ArrayLike, B: ArrayLike, *, permutations: int = 999, seed: int = 0) -> PermutationTest:
    """Return `mmd(A, B)`, and how often shuffling the windows between the sets gives as much.

    The p-value assumes independent windows, so it is too small for ones that overlap.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).
    permutations : int
        How many times to shuffle.
    seed : int
        The same seed gives the same result.

    Examples
    --------
    >>> A = np.random.default_rng(0).normal(size=(40, 64))
    >>> bool(mmd_test(A[:20], A[20:] + 1).pvalue < 0.01)
    True
    """
    first, second = as_vectors(A, B)
    in_first = np.tile(np.arange(len(first) + len(second)) < len(first), (permutations + 1, 1))
    in_first[1:] = np.random.default_rng(seed).permuted(in_first[1:], axis=1)
    values = split_mmd(_gram(np.concatenate([first, second])), in_first)
    return PermutationTest(float(values[0]), float(np.mean(values >= values[0] - 1e-12)))


def cmd(A: ArrayLike, B: ArrayLike, *, moments: int = 5) -> float:
    """Return the central moment discrepancy (Zellinger et al. 2017). Each coordinate is scaled to span 1.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).
    moments : int
        The highest order.

    Examples
    --------
    >>> A = np.random.default_rng(0).normal(size=(40, 64))
    >>> bool(cmd(A[:20], A[20:]) < cmd(A[:20], 3 * A[20:] + 1))
    True
    """
    first, second = as_vectors(A, B)
    span = nonzero(np.ptp(np.concatenate([first, second]), axis=0))

    def describe(X: np.ndarray) -> np.ndarray:
        deviations = centred(X.T / span[:, None])
        return np.array([X.mean(0) / span, *((deviations**k).mean(1) for k in range(2, moments + 1))])

    return float(np.linalg.norm(describe(first) - describe(second), axis=1).sum())


def hsic(A: ArrayLike, B: ArrayLike) -> float:
    """Return the Hilbert-Schmidt independence criterion (Gretton et al. 2005) of windows paired by row.

    It is near 0 when A[i] says nothing of B[i]. Each set has a Gaussian kernel at its median distance.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).

    Examples
    --------
    >>> A = np.random.default_rng(0).normal(size=(40, 64))
    >>> bool(hsic(A, A) > hsic(A, A[::-1]))
    True
    """
    first, second = (as_vectors(X, X)[0] for X in (A, B))
    if len(first) != len(second):
        raise InputError(
            f"HSIC pairs windows by row, so give equally many, not {len(first)} and {len(second)}"
        )
    return float((KernelCenterer().fit_transform(_gram(first)) * _gram(second)).sum() / (len(first) - 1) ** 2)


def frechet_distance(first: np.ndarray, second: np.ndarray) -> float:
    """The squared Fréchet distance between Gaussians fitted to two (n, features) sets."""
    # Factors in place of covariances stay exact with fewer windows than features.
    a, b = (np.linalg.qr(X - X.mean(0), "r") / np.sqrt(len(X) - 1) for X in (first, second))
    spreads = np.square(a).sum() + np.square(b).sum() - 2 * np.linalg.norm(a @ b.T, "nuc")
    return float(np.square(first.mean(0) - second.mean(0)).sum() + max(spreads, 0))


def separability(first: np.ndarray, second: np.ndarray, seed: int) -> float:
    """The cross-validated area under the ROC curve of a support vector machine that tells the sets apart."""
    both = np.concatenate([first, second])
    side = np.arange(len(both)) < len(first)
    folds = StratifiedKFold(min(4, len(first), len(second)), shuffle=True, random_state=seed)
    gram, areas = _gram(both), []
    # On sets this small, `cross_val_score` spends most of its time checking arguments.
    for train, test in folds.split(side, side):
        judge = SVC(kernel="precomputed", class_weight="balanced").fit(
            gram[np.ix_(train, train)], side[train]
        )
        scores = gram[np.ix_(test, train[judge.support_])] @ judge.dual_coef_[0]
        areas.append(np.sign(scores[side[test], None] - scores[~side[test]]).mean() / 2 + 0.5)
    return float(np.mean(areas))


def _gram(vectors: np.ndarray) -> np.ndarray:
    if len(vectors) > MOST_WINDOWS:
        raise InputError(
            f"this measure takes {MOST_WINDOWS:,} windows at most, not {len(vectors):,}; draw a sample"
        )
    return gaussian_kernel(vectors, vectors, median_distance(vectors))
