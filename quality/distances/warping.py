"""Dynamic time warping between all pairs of windows."""

import numpy as np
from numpy.typing import ArrayLike

from augment.core.errors import InputError
from augment.core.parallel import kernel, over_rows
from augment.quality.distances.arguments import as_unit_frames, in_lanes

# One pair's cells depend on each other, but those of different pairs do not, so pairs fill the SIMD lanes.
LANES = 64
UNREACHABLE = np.float32(1e30)


def dtw(A: ArrayLike, B: ArrayLike, *, band: int | None = None) -> np.ndarray:
    """Return the (len(A), len(B)) matrix of DTW distances, as tslearn defines them.

    All channels share one path. `band` is the Sakoe-Chiba radius in samples; without it any path is allowed.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).
    band : int
        The most samples by which a path may leave the diagonal.

    Examples
    --------
    >>> dtw([[0, 1, 2, 2]], [[0, 0, 1, 2], [0, 1, 2, 5]], band=1).round(3)
    array([[0., 3.]])
    """
    if band is not None and band < 0:
        raise InputError(f"band must be 0 samples or more, not {band}")
    first, second, unit = as_unit_frames(A, B)
    radius = max(first.shape[1], second.shape[1]) if band is None else int(band)
    if len(first) > len(second):
        return unit * _all_pairs(second, first, radius).T
    return unit * _all_pairs(first, second, radius)


def _all_pairs(few: np.ndarray, many: np.ndarray, radius: int) -> np.ndarray:
    blocks = in_lanes(many, LANES)
    cost = len(few) * blocks.size * min(2 * radius + 1, few.shape[1]) // 8
    squared = over_rows(lambda rows: _squared_dtw(rows, blocks, radius), few, cost)
    return np.sqrt(squared.reshape(len(few), -1)[:, : len(many)], dtype=np.float64)


@kernel
def _squared_dtw(windows: np.ndarray, blocks: np.ndarray, radius: int) -> np.ndarray:
    n, m, channels = windows.shape[1], blocks.shape[1], windows.shape[2]
    behind, ahead = radius + max(n - m, 0), radius + max(m - n, 0)
    result = np.empty((len(windows), len(blocks), LANES), np.float32)
    row = np.empty((m + 1, LANES), np.float32)
    diagonal, left, cost = (
        np.empty(LANES, np.float32),
        np.empty(LANES, np.float32),
        np.zeros(LANES, np.float32),
    )
    for b in range(len(blocks)):
        block = blocks[b]
        for w in range(len(windows)):
            row[:] = UNREACHABLE
            row[0] = 0
            for i in range(n):
                start = max(0, i - behind)
                for lane in range(LANES):
                    diagonal[lane], left[lane] = row[start, lane], UNREACHABLE
                    row[start, lane] = UNREACHABLE
                first_channel = windows[w, i, 0]
                for j in range(np.uint64(start), np.uint64(min(m, i + ahead + 1))):
                    if channels > 1:
                        cost[:] = 0
                        for c in range(1, channels):
                            value = windows[w, i, c]
                            for lane in range(LANES):
                                gap = value - block[j, c, lane]
                                cost[lane] += gap * gap
                    cell = j + np.uint64(1)
                    for lane in range(LANES):
                        gap = first_channel - block[j, 0, lane]
                        above = row[cell, lane]
                        best = gap * gap + cost[lane] + min(above, diagonal[lane], left[lane])
                        diagonal[lane], left[lane], row[cell, lane] = above, best, best
            for lane in range(LANES):
                result[w, b, lane] = row[m, lane]
    return result
