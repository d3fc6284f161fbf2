"""Compile hot loops, and spread them over the cores.

Kernels are serial and release the GIL. numba's own `parallel=True` would leave a thread pool behind that
kills forked DataLoader workers.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numba
import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS: int = numba.config.NUMBA_NUM_THREADS
# Starting threads costs about as much as this many simple operations.
WORTH_THREADS = 1_000_000


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function on first use, and cache it where some folder is writable."""
    options = {"nogil": True, "fastmath": {"nnan", "nsz", "contract", "reassoc"}, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map in order over a pool that ends with the call."""
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(function, items))


def over_rows(function: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, cost: int) -> np.ndarray:
    """Apply a function to slices of `rows` and join the results. `cost` counts operations in all."""
    if cost < WORTH_THREADS or len(rows) < 2:
        return function(rows)
    return np.concatenate(in_threads(function, np.array_split(rows, min(len(rows), 4 * THREADS))))
