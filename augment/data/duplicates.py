"""Find the windows that repeat others, as when a recording is given twice."""

import hashlib
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from augment.data.storage import batches

# A window in which fewer of the samples change, such as that of a valve or a stopped machine, can recur by chance.
VARIED_SHARE = 0.25

_known: WeakKeyDictionary[Any, np.ndarray] = WeakKeyDictionary()


def originals(data: Any) -> np.ndarray:
    """For each window of a `Windows`, the first row with the same samples. That is mostly its own."""
    if data not in _known:
        first: dict[bytes, int] = {}
        rows = np.arange(len(data.X))
        for batch in batches(data.X):
            X = np.ascontiguousarray(data.X[batch], np.float32)  # A copy may have been saved less precisely.
            varied = (np.diff(X) != 0).any(1).mean(-1) >= VARIED_SHARE
            for row in np.flatnonzero(varied):
                rows[batch.start + row] = first.setdefault(
                    hashlib.sha256(X[row].data).digest(), batch.start + row
                )
        _known[data] = rows
    return _known[data]


def joined_by_copies(data: Any, values: np.ndarray) -> np.ndarray:
    """A number for each window's value, shared by values of which one mostly repeats the other's windows."""
    codes = np.unique(values, return_inverse=True)[1]
    sizes, joined = np.bincount(codes), np.arange(codes.max() + 1)
    pairs, counts = np.unique(np.c_[codes, codes[originals(data)]], axis=0, return_counts=True)
    for one, other in pairs[(pairs[:, 0] != pairs[:, 1]) & (2 * counts >= sizes[pairs].min(1))]:
        joined[joined == joined[one]] = joined[other]
    return joined[codes]
