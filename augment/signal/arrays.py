"""Steps that work alike on numpy arrays and on torch tensors, on any device."""

from functools import lru_cache
from typing import Any

import numpy as np
from array_api_compat import array_namespace, device
from scipy import fft

Array = Any


def like(values: np.ndarray, X: Array) -> Array:
    """`values` in the library of X, on its device, and in its precision if they are fractions."""
    dtype = X.dtype if values.dtype.kind == "f" else None
    return array_namespace(X).asarray(values, dtype=dtype, device=device(X))


def rfft(X: Array, n: int | None = None) -> Array:
    """scipy's is several times as fast as numpy's in single precision."""
    return (fft if isinstance(X, np.ndarray) else array_namespace(X).fft).rfft(X, n=n)


def irfft(X: Array, n: int) -> Array:
    return (fft if isinstance(X, np.ndarray) else array_namespace(X).fft).irfft(X, n=n)


def dc_and_ac(X: Array) -> tuple[Array, Array]:
    """Each channel's mean, and the rest. The rest is exactly 0 in a constant channel."""
    start = X[..., :1]
    moves = X - start
    mean = array_namespace(X).mean(moves, axis=-1, keepdims=True)
    moves -= mean
    return start + mean, moves


def is_flat(X: Array) -> Array:
    return array_namespace(X).all(X[..., :1] == X, axis=-1, keepdims=True)


def rms(X: Array) -> Array:
    xp = array_namespace(X)
    return xp.sqrt(xp.vecdot(X, X)[..., None] / X.shape[-1])


def to_unit_rms(X: Array) -> Array:
    size = rms(X)
    return X / array_namespace(X).where(size > 0, size, 1.0)


def at_samples(X: Array, samples: Array) -> Array:
    """Every channel of each window at that window's (n, count) sample numbers."""
    xp, (n, channels, length) = array_namespace(X), X.shape
    starts = xp.reshape(xp.arange(n * channels, device=device(X)) * length, (n, channels, 1))
    # numpy and torch both take from the flattened array, which is quicker than any indexing.
    return X.take(starts + samples[:, None, :])


def at_times(X: Array, times: Array) -> Array:
    """`at_samples`, between the samples too. Times beyond either end are reflected."""
    xp, last = array_namespace(X), X.shape[-1] - 1
    times = xp.abs(last - xp.abs(last - xp.abs(times)))
    whole = xp.floor(times)
    before, steps = xp.astype(whole, xp.int32), xp.concat([X[..., 1:], X[..., -1:]], axis=-1) - X
    return at_samples(X, before) + at_samples(steps, before) * (times - whole)[:, None, :]


def smooth_curves(weights: Array, length: int) -> Array:
    """Sums of the slowest cosines. Standard normal (..., terms) weights give curves of unit variance."""
    return weights @ like(_cosines(weights.shape[-1], length), weights)


@lru_cache(8)
def _cosines(terms: int, length: int) -> np.ndarray:
    cosines = np.cos(np.pi * np.arange(1, terms + 1)[:, None] * np.linspace(0, 1, length))
    return (cosines * (2 / terms) ** 0.5).astype(np.float32)
