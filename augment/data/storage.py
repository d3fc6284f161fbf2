"""Arrays of windows that may be larger than memory."""

import math
import mmap
import os
import shutil
import tempfile
from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from augment.core.errors import InputError

IN_MEMORY_BYTES = 2**28
BATCH_VALUES = 2**21


def allocate(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """An empty array. A large one lives in a temporary file that goes when the array does."""
    if (size := require_room(shape, dtype)) <= IN_MEMORY_BYTES:
        return np.empty(shape, dtype)
    with tempfile.TemporaryFile() as file:
        # A disk that fills up under a sparse map would kill the process.
        if hasattr(os, "posix_fallocate"):
            os.posix_fallocate(file.fileno(), 0, size)
        return np.memmap(file, dtype, "w+", shape=shape)


def require_room(shape: tuple[int, ...], dtype: DTypeLike) -> int:
    """Return an array's bytes, or refuse it if the temporary folder could not hold them."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size > IN_MEMORY_BYTES and size > (free := shutil.disk_usage(tempfile.gettempdir()).free):
        raise InputError(
            f"{shape[0]:,} windows need {size / 1e9:,.1f} GB, and {tempfile.gettempdir()} has "
            f"{free / 1e9:,.1f} GB free; ask for fewer, or point TMPDIR at a larger disk"
        )
    return size


def require_memory(size: int) -> None:
    """Refuse a file that would take `size` bytes to read, if there are not that many."""
    if size > IN_MEMORY_BYTES:
        import psutil

        if size > (free := psutil.virtual_memory().available):
            raise InputError(
                f"needs {size / 1e9:,.1f} GB of memory to read, and {free / 1e9:,.1f} GB is free; split it, "
                "or save it as .npy or uncompressed .npz, which stay on disk"
            )


def release(array: np.ndarray) -> None:
    """Hand a disk-backed array's pages back to the system, which would otherwise count them as in use."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    # Changes to a copy-on-write map exist only in its pages.
    shared = isinstance(array, np.memmap) and array.mode != "c"
    if shared and isinstance(array.base, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        array.base.madvise(mmap.MADV_DONTNEED)


def batches(X: np.ndarray, count: int | None = None) -> Iterator[slice]:
    """Slices over `count` windows like those of X (all of them by default), each small enough to work on."""
    count = len(X) if count is None else count
    size = max(BATCH_VALUES // math.prod(X.shape[1:]), 1)
    for start in range(0, count, size):
        yield slice(start, min(start + size, count))
        release(X)


def even_chunks(count: int, most: int) -> list[int]:
    """The fewest nearly equal parts of `count` that are each at most `most`."""
    chunks = -(-count // most)
    return [(count + k) // chunks for k in range(chunks)]


def copy_rows(source: np.ndarray, rows: np.ndarray, target: np.ndarray | None = None) -> np.ndarray:
    """Copy `source[rows]` a batch at a time, to the start of `target` or to a new array."""
    target = allocate((len(rows), *source.shape[1:]), source.dtype) if target is None else target
    for batch in batches(source, len(rows)):
        target[batch] = source[rows[batch]]
        release(target)
    return target


def frozen(array: np.ndarray) -> np.ndarray:
    """Mark an array that nothing else refers to as read-only, so that `Windows` need not copy it."""
    array.flags.writeable = False
    return array
