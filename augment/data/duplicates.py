"""Find the windows that repeat others, as when a recording is given twice."""

import hashlib
import logging
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from augment.data.storage import batches

# A window in which fewer of the samples change, such as that of a valve or a stopped machine, can recur by chance.
VARIED_SHARE = 0.25

log = logging.getLogger("augment")
_known: WeakKeyDictionary[Any, np.ndarray] = WeakKeyDictionary()


def originals(data: Any) -> np.ndarray:
    """For each window of a `Windows`, the first row with the same samples. That is mostly its own."""
    if data not in _known:
        first: dict[bytes, int] = {}
        rows = np.arange(len(data.X))
        for batch in batches(data.X):
            X = data.X[batch]
            varied = (np.diff(X) != 0).any(1).mean(-1) >= VARIED_SHARE
            for row in np.flatnonzero(varied):
                rows[batch.start + row] = first.setdefault(_digest(X[row]), batch.start + row)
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


def warn_of_outside_windows(generator: object, held: np.ndarray, X: np.ndarray) -> None:
    """`held` are the real windows within a saved generator, and `X` is the data that it is to top up."""
    present = {_digest(window) for batch in batches(X) for window in X[batch]}
    if outside := sum(_digest(window) not in present for window in held):
        log.warning(
            f"{generator}: {outside:,} of its {len(held):,} real windows are not in the data, and new windows "
            "will resemble them. If they are in your test set, that is a leak: split first, then fit the generator."
        )


def _digest(window: np.ndarray) -> bytes:
    """A copy may have been saved less precisely."""
    return hashlib.sha256(window.astype(np.float32).tobytes()).digest()
