"""Compile hot loops, and spread them over the cores.

Kernels are serial and release the GIL. numba's own `parallel=True` would leave a thread pool behind that
kills forked DataLoader workers.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numba
import numpy as np

THREADS: int = numba.config.NUMBA_NUM_THREADS
# Starting threads costs about as much as this many simple operations.
WORTH_THREADS = 1_000_000

_this_thread = threading.local()


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function on first use, and cache it where some folder is writable."""
    options = {"nogil": True, "fastmath": {"nnan", "nsz", "contract", "reassoc"}, "error_model": "numpy"}
    options["no_cfunc_wrapper"] = (
        True  # Nothing calls a kernel by its address, and each wrapper takes time to compile.
    )
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)


@contextmanager
def thread_pool(items: Sized) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` for these items. Within a pool that already fills the cores, it starts no further threads."""
    if min(len(items), THREADS) < 2 or getattr(_this_thread, "crowded", False):
        yield map
        return
    crowded = len(items) >= THREADS
    pool = ThreadPoolExecutor(THREADS, initializer=setattr, initargs=(_this_thread, "crowded", crowded))
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


def in_threads[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map in order over a pool that ends with the call."""
    with thread_pool(items := list(items)) as mapped:
        return list(mapped(function, items))


def over_rows(function: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, cost: int) -> np.ndarray:
    """Apply a function to slices of `rows` and join the results. `cost` counts operations in all."""
    if cost < WORTH_THREADS or len(rows) < 2:
        return function(rows)
    return np.concatenate(in_threads(function, np.array_split(rows, min(len(rows), 4 * THREADS))))
