"""The Kolmogorov-Smirnov statistic between the amplitudes of all pairs of windows."""

import numpy as np
from numpy.typing import ArrayLike

from quality.compiled import kernel, over_rows
from quality.distances.arguments import as_sets


def ks(A: ArrayLike, B: ArrayLike) -> np.ndarray:
    """Return the (len(A), len(B)) matrix of two-sample K-S statistics, averaged over channels.

    There is no p-value: samples within a window are correlated, so the textbook one would be wrong.

    >>> ks([[1, 2, 3, 4]], [[4, 3, 2, 1], [3, 4, 5, 6]])
    array([[0. , 0.5]])
    """
    first, second = (np.sort(np.ascontiguousarray(X)) for X in as_sets(A, B))
    return over_rows(lambda rows: _all_pairs(rows, second), first, 2 * len(first) * second.size)


@kernel
def _all_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    channels = first.shape[1]
    result = np.zeros((len(first), len(second)))
    for a in range(len(first)):
        for b in range(len(second)):
            for c in range(channels):
                x, y = first[a, c], second[b, c]
                result[a, b] += _raise_to_widest_lead(y, x, _raise_to_widest_lead(x, y, 0))
    return result / (channels * first.shape[2] * second.shape[2])


@kernel
def _raise_to_widest_lead(x: np.ndarray, y: np.ndarray, lead: int) -> int:
    """How far x's distribution function gets above y's, in steps of 1 / (n m). Both are sorted.

    Only the one value of y that would widen the lead is looked at, so the branch is nearly always the
    same, unlike that of a merge.
    """
    n, m = len(x), len(y)
    per_step = 1.0 / n
    for i in range(lead // m, n):
        j = int(((i + 1) * m - lead - 0.5) * per_step)
        if y[np.uint64(j)] > x[i]:
            while j > 0 and y[j - 1] > x[i]:
                j -= 1
            lead = (i + 1) * m - j * n
    return lead
