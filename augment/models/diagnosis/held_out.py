"""Folds of the training windows, in which a synthetic window stays with its parent."""

from typing import NamedTuple, Self

import numpy as np

from augment.data.schema import NO_PARENT
from augment.data.windows import Windows
from augment.models.diagnosis.base import Labelled

FOLDS = 3
# A class's real windows count as evidence up to this number, since those of one recording are much alike.
MOST_EVIDENCE = 10


class HeldOut(NamedTuple):
    """A row per labelled window."""

    y: np.ndarray
    real: np.ndarray
    fold: np.ndarray

    @classmethod
    def of(cls, sets: list[Labelled]) -> Self:
        real = np.concatenate([~own.windows.is_synthetic for own in sets])
        return cls(
            np.concatenate([own.y for own in sets]), real, np.concatenate([_folds(*own) for own in sets])
        )

    @property
    def testable(self) -> np.ndarray:
        """The windows whose class is also in another fold."""
        present = np.zeros((self.y.max() + 1, FOLDS), bool)
        present[self.y, self.fold] = True
        return present.sum(1)[self.y] > 1

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """For these windows, weights whose sum is about the number of independent ones among them.

        Classes count alike. So do a class's real windows, and its synthetic ones, which stand for other conditions.
        """
        y, real = self.y[rows], self.real[rows]
        _, part, sizes = np.unique(2 * y + real, return_inverse=True, return_counts=True)
        weights = 1 / sizes[part]
        weights /= np.bincount(y, weights)[y] * len(np.unique(y))
        return weights * max(np.minimum(np.bincount(y[real]), MOST_EVIDENCE).sum(), len(np.unique(y)))


def _folds(windows: Windows, y: np.ndarray) -> np.ndarray:
    """A class with enough groups is split by group, and any other into stretches of its recordings."""
    fold, real = np.arange(len(y)) % FOLDS, ~windows.is_synthetic
    known = [own for own in (windows.start, windows.recording, windows.group) if own is not None]
    for k in np.unique(y[real]):
        rows = np.flatnonzero(real & (y == k))
        rows = rows[np.lexsort([rows, *(own[rows] for own in known)])]
        groups = np.unique(rows * 0 if windows.group is None else windows.group[rows], return_inverse=True)[1]
        fold[rows] = (
            k + (groups if groups.max() + 1 >= FOLDS else np.arange(len(rows)) * FOLDS // len(rows))
        ) % FOLDS
    if windows.parents is not None and windows.parents.size:
        children = ~real & (windows.parents[:, 0] != NO_PARENT)
        fold[children] = fold[windows.parents[children, 0]]
    return fold
