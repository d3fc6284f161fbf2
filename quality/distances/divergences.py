"""Divergences between the amplitudes or spectra of all pairs of windows, averaged over channels."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats
from scipy.spatial import distance

from augment.core.errors import InputError
from augment.quality.distances.arguments import as_equal_sets, as_sets
from augment.signal.spectra import POWER_FLOOR, power_spectrum

BREGMAN_TERMS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "itakura-saito": lambda p, q: p / q - np.log(p / q) - 1,
    "i-divergence": special.kl_div,
    "squared-euclidean": lambda p, q: np.square(p - q),
}


def kullback_leibler(A: ArrayLike, B: ArrayLike, *, bins: int = 32) -> np.ndarray:
    """Return the (len(A), len(B)) matrix of KL(a || b) between amplitude histograms, in nats.

    The bins span both sets. Each starts with half a sample, which keeps the result finite.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).
    bins : int
        How many bins the histograms have.

    Examples
    --------
    >>> A = np.random.default_rng(0).normal(size=(40, 64))
    >>> bool(kullback_leibler(A, A)[0, 0] < kullback_leibler(A, A + 3)[0, 0])
    True
    """
    return _all_pairs(lambda p, q: stats.entropy(p, q, axis=-1), *_histograms(A, B, bins, 0.5))


def jensen_shannon(A: ArrayLike, B: ArrayLike, *, bins: int = 32) -> np.ndarray:
    """Return the matrix of Jensen-Shannon divergences between amplitude histograms, from 0 to ln 2.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).
    bins : int
        How many bins the histograms have.

    Examples
    --------
    >>> jensen_shannon([[0, 0]], [[0, 0], [1, 1]]).round(3)
    array([[0.   , 0.693]])
    """
    return _all_pairs(lambda p, q: distance.jensenshannon(p, q, axis=-1) ** 2, *_histograms(A, B, bins, 0))


def wasserstein(A: ArrayLike, B: ArrayLike) -> np.ndarray:
    """Return the matrix of earth mover's distances between amplitudes, in the units of the data.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).

    Examples
    --------
    >>> wasserstein([[0, 1]], [[2, 3]])
    array([[2.]])
    """
    first, second = as_sets(A, B)
    if first.shape[2] != second.shape[2]:
        return _all_pairs(np.vectorize(stats.wasserstein_distance, signature="(n),(m)->()"), first, second)
    # Between equally many samples, the cheapest plan pairs them in order.
    ordered = (np.sort(X).reshape(len(X), -1) for X in (first, second))
    return distance.cdist(*ordered, "cityblock") / first[0].size


def bregman(A: ArrayLike, B: ArrayLike, *, divergence: str = "itakura-saito") -> np.ndarray:
    """Return the matrix of a Bregman divergence between power spectra, as a mean over frequencies.

    `divergence` is `itakura-saito`, `i-divergence` or `squared-euclidean`.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).
    divergence : str
        Which divergence.

    Examples
    --------
    >>> A = np.random.default_rng(0).normal(size=(40, 64))
    >>> bool(bregman(A, A)[0, 0] < bregman(A, 3 * A)[0, 0])
    True
    """
    if divergence not in BREGMAN_TERMS:
        raise InputError(f"there is no divergence '{divergence}'; choose from {', '.join(BREGMAN_TERMS)}")
    spectra = (power_spectrum(X.astype(np.float64)) for X in as_equal_sets(A, B))
    first, second = (power + POWER_FLOOR * power.mean(-1, keepdims=True) + 1e-100 for power in spectra)
    return _all_pairs(lambda p, q: BREGMAN_TERMS[divergence](p, q).mean(-1), first, second)


def _histograms(A: ArrayLike, B: ArrayLike, bins: int, start: float) -> list[np.ndarray]:
    sets = as_sets(A, B)
    low = np.minimum(*(X.min((0, 2)) for X in sets))[:, None].astype(np.float64)
    span = np.maximum(*(X.max((0, 2)) for X in sets))[:, None] - low
    slots = (np.minimum((X - low) * (bins / np.where(span > 0, span, 1)), bins - 1).astype(int) for X in sets)
    return [np.apply_along_axis(np.bincount, -1, own, minlength=bins) + start for own in slots]


def _all_pairs(per_channel: Callable[..., np.ndarray], first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.array([per_channel(window[None], second).mean(-1) for window in first])
