"""Check and prepare the two sets of windows that every distance takes."""

import numpy as np
from numpy.typing import ArrayLike

from augment.core.errors import InputError


def as_sets(A: ArrayLike, B: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return both sets as (n, channels, length) arrays of one floating type."""
    first, second = _as_set(A), _as_set(B)
    if first.shape[1] != second.shape[1]:
        raise InputError(
            f"the sets have {first.shape[1]} and {second.shape[1]} channels; "
            "both must be shaped (n, channels, length)"
        )
    dtype = np.result_type(first, second, np.float32)
    return first.astype(dtype, copy=False), second.astype(dtype, copy=False)


def as_equal_sets(A: ArrayLike, B: ArrayLike, least: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """`as_sets`, for measures that need windows of one length, and `least` of them in each set."""
    first, second = as_sets(A, B)
    if first.shape[2] != second.shape[2] or min(len(first), len(second)) < least:
        raise InputError(
            f"each set needs {least} or more windows, all of one length, not {first.shape} and {second.shape}"
        )
    return first, second


def as_unit_frames(A: ArrayLike, B: ArrayLike) -> tuple[np.ndarray, np.ndarray, float]:
    """Return both sets as float32 (n, length, channels) near unit size, and the unit.

    A common offset and unit leave distances as they are, and let float32 serve data of any magnitude.
    """
    first, second = as_sets(A, B)
    origin = second[:1, :, :1]
    first, second = first - origin, second - origin
    unit = float(max(first.max(), -first.min(), second.max(), -second.min())) or 1.0
    first, second = (np.ascontiguousarray((X / unit).swapaxes(1, 2), np.float32) for X in (first, second))
    return first, second, unit


def in_lanes(X: np.ndarray, lanes: int) -> np.ndarray:
    """Pad to whole blocks of windows, and make the window within its block the last axis."""
    padded = np.concatenate([X, np.zeros((-len(X) % lanes, *X.shape[1:]), X.dtype)])
    return np.ascontiguousarray(np.moveaxis(padded.reshape(-1, lanes, *X.shape[1:]), 1, -1))


def _as_set(windows: ArrayLike) -> np.ndarray:
    X = np.asarray(windows)
    if X.ndim not in (2, 3) or X.size == 0:
        raise InputError(f"expected windows shaped (n, channels, length) or (n, length), not {X.shape}")
    if not np.isfinite(X).all():
        raise InputError("the windows hold NaN or infinite values; remove or fill them first")
    return X[:, None] if X.ndim == 2 else X
