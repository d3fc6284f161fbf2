"""The Kolmogorov-Smirnov statistic between the amplitudes of all pairs of windows."""

import numpy as np
from numpy.typing import ArrayLike

from augment.core.parallel import kernel, over_rows
from augment.quality.distances.arguments import as_sets, in_lanes

LANES = 8


def ks(A: ArrayLike, B: ArrayLike) -> np.ndarray:
    """Return the (len(A), len(B)) matrix of two-sample K-S statistics, averaged over channels.

    There is no p-value: samples within a window are correlated, so the textbook one would be wrong.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).

    Examples
    --------
    >>> ks([[1, 2, 3, 4]], [[4, 3, 2, 1], [3, 4, 5, 6]])
    array([[0. , 0.5]])
    """
    first, second = as_sets(A, B)
    if first.shape[2] != second.shape[2]:
        from scipy.stats import ks_2samp

        return np.array([ks_2samp(x, second, axis=-1, method="asymp").statistic.mean(-1) for x in first])
    if len(first) > len(second) < LANES:
        return ks(second, first).T
    first, blocks = np.sort(np.ascontiguousarray(first)), in_lanes(np.sort(second), LANES)
    leads = over_rows(lambda rows: _summed_leads(rows, blocks), first, 2 * len(first) * blocks.size)
    return leads.reshape(len(first), -1)[:, : len(second)] / first[0].size


@kernel
def _summed_leads(windows: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """How many samples either sorted window ever leads the other by.

    A sample can widen a lead by one at most, and a single comparison tells whether it does. Unlike a merge
    that needs no branch, and the pairs of a block keep the processor busy while each waits for its last step.
    """
    result = np.zeros((len(windows), len(blocks), LANES))
    ahead, behind = np.empty(LANES, np.uint64), np.empty(LANES, np.uint64)
    for b in range(len(blocks)):
        for w in range(len(windows)):
            for c in range(windows.shape[1]):
                x, y = windows[w, c], blocks[b, c]
                ahead[:], behind[:] = 0, 0
                for i in range(np.uint64(len(x))):
                    for lane in range(LANES):
                        ahead[lane] += np.uint64(y[i - ahead[lane], lane] > x[i])
                        behind[lane] += np.uint64(x[i - behind[lane]] > y[i, lane])
                for lane in range(LANES):
                    result[w, b, lane] += max(ahead[lane], behind[lane])
    return result
