"""The time-regularised Hausdorff (TRH) distance, after Li et al. 2021. The formula is this project's own."""

import numpy as np
from numpy.typing import ArrayLike

from augment.core.errors import InputError
from augment.core.parallel import kernel, over_rows
from augment.quality.distances.arguments import as_unit_frames

NEARBY, BLOCK = 8, 128
FAR = np.float32(1e30)


def trh(A: ArrayLike, B: ArrayLike, *, time_weight: float = 1.0) -> np.ndarray:
    """Return the (len(A), len(B)) matrix of TRH distances.

    Matching sample i of n with sample j of m costs `||x_i - y_j|| + time_weight * |i/n - j/m|`. The distance
    is the dearest of each sample's cheapest match, both ways. `time_weight` is in the units of the data, and
    0 gives the Hausdorff distance.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).
    time_weight : float
        The cost of matching the first sample with the last.

    Examples
    --------
    >>> trh([[0, 4, 0, 0]], [[0, 0, 4, 0]], time_weight=2).round(3)
    array([[0.5]])
    """
    if time_weight < 0:
        raise InputError(f"time_weight must be 0 or more, not {time_weight}")
    return trh_to_nearest(A, B, time_weight, usable=True, count=None)


def trh_to_nearest(
    A: ArrayLike, B: ArrayLike, time_weight: float, *, usable: np.ndarray | bool, count: int | None
) -> np.ndarray:
    """`trh`, but a pair that is not among the `count` nearest `usable` ones of its row may be left at infinity."""
    first, second, unit = as_unit_frames(A, B)
    weight, wanted = np.float32(time_weight / unit), np.broadcast_to(usable, (len(first), len(second)))

    def of_rows(rows: np.ndarray) -> np.ndarray:
        result, nearest = np.full((len(rows), len(second)), np.inf), np.full((len(rows), count or 0), FAR)
        _all_pairs(first[rows], second, weight, wanted[rows], nearest, result)
        return result

    return unit * over_rows(of_rows, np.arange(len(first)), 8 * len(first) * second.size)


@kernel
def _all_pairs(
    first: np.ndarray,
    second: np.ndarray,
    weight: np.float32,
    wanted: np.ndarray,
    nearest: np.ndarray,
    result: np.ndarray,
) -> None:
    """Fill `result`, and keep each row's least distances in `nearest`, in order."""
    for a in range(len(first)):
        bar = FAR
        for b in range(len(second)):
            # One bad sample shows that a pair is over the bar, which is far quicker than finding the worst.
            if not wanted[a, b] or (bar < FAR and _both_ways(first[a], second[b], weight, bar, bar) > bar):
                continue
            result[a, b] = found = _both_ways(first[a], second[b], weight, np.float32(0), FAR)
            for k in range(nearest.shape[1]):
                bar, found = min(nearest[a, k], found), max(nearest[a, k], found)
                nearest[a, k] = bar


@kernel
def _both_ways(
    x: np.ndarray, y: np.ndarray, weight: np.float32, worst: np.float32, enough: np.float32
) -> np.float32:
    """The distance, or `worst` if that is more. The search ends early once it has passed `enough`."""
    for _ in range(2):
        if x.shape[1] == 1 and len(x) == len(y) >= BLOCK // 2:
            worst = _raise_by_blocks(x.ravel(), y.ravel(), weight, worst, enough)
        else:
            worst = np.float32(_raise_to_worst_match(x, y, weight, np.float64(worst), enough))
        if worst > enough:
            break
        x, y = y, x
    return worst


@kernel
def _raise_to_worst_match(
    x: np.ndarray, y: np.ndarray, weight: np.float32, worst: float, enough: np.float32
) -> float:
    """Search outward from the same moment, and stop once a sample can no longer be the worst."""
    n, m = len(x), len(y)
    per_step, ratio = weight / m, m / n
    for i in range(n):
        moment = i * ratio
        earlier = int(moment)
        later = earlier + 1
        best = _gap(x, i, y, earlier) + per_step * (moment - earlier)
        earlier -= 1
        while best > worst:
            delay, advance = per_step * (moment - earlier), per_step * (later - moment)
            look_back, look_ahead = earlier >= 0 and delay < best, later < m and advance < best
            if look_back:
                best = min(best, _gap(x, i, y, earlier) + delay)
            if look_ahead:
                best = min(best, _gap(x, i, y, later) + advance)
            if not (look_back or look_ahead):
                worst = best
            earlier, later = earlier - 1, later + 1
        if worst > enough:
            break
    return worst


@kernel
def _raise_by_blocks(
    x: np.ndarray, y: np.ndarray, weight: np.float32, worst: np.float32, enough: np.float32
) -> np.float32:
    """The same for one channel and one length, in loops that vector instructions can run."""
    n = len(x)
    per_step, nearby = np.float32(weight / n), np.full(n, FAR)
    for shift in range(-NEARBY, NEARBY + 1):
        delay, ahead, behind = (
            per_step * np.float32(abs(shift)),
            np.uint64(max(shift, 0)),
            np.uint64(max(-shift, 0)),
        )
        for t in range(np.uint64(n - abs(shift))):
            nearby[t + behind] = min(nearby[t + behind], abs(x[t + behind] - y[t + ahead]) + delay)
    for i in range(n):
        best, value, width = nearby[i], x[i], BLOCK
        while best > worst:
            start = max(min(i - width // 2, n - width), 0)
            # Costs are positive, so their bits order as integers do, whose minimum the compiler vectorises.
            least, lag = np.float32(best).view(np.int32), np.int32(start - i)
            for t in range(min(width, n)):
                cost = abs(value - y[np.uint64(start + t)]) + per_step * abs(np.float32(np.int32(lag + t)))
                least = min(least, np.float32(cost).view(np.int32))
            best = np.int32(least).view(np.float32)
            if width >= n or per_step * (width // 2) >= best:
                worst = max(worst, best)
            width *= 4
        if worst > enough:
            break
    return worst


@kernel
def _gap(x: np.ndarray, i: int, y: np.ndarray, j: int) -> float:
    if x.shape[1] == 1:
        return abs(x[i, 0] - y[j, 0])
    total = np.float32(0)
    for c in range(x.shape[1]):
        total += (x[i, c] - y[j, c]) ** 2
    return np.sqrt(total)
