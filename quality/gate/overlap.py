"""Find windows that share samples. They resemble each other more than real windows usually do."""

import numpy as np

from augment.core.parallel import kernel, over_rows

# Less shared than this hardly moves a distance, and short runs can match by chance.
MIN_SHARE = 1 / 8


def overlaps(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """The (len(A), len(B)) mask of pairs in which one window starts within the other, or equals it."""
    first, second = np.ascontiguousarray(A, np.float32), np.ascontiguousarray(B, np.float32)
    shifts = A.shape[-1] - max(int(MIN_SHARE * A.shape[-1]), 2) + 1
    return over_rows(lambda rows: _all_pairs(rows, second, shifts), first, len(A) * len(B) * shifts)


@kernel
def _all_pairs(first: np.ndarray, second: np.ndarray, shifts: int) -> np.ndarray:
    result = np.empty((len(first), len(second)), np.bool_)
    for a in range(len(first)):
        for b in range(len(second)):
            result[a, b] = _starts_within(first[a], second[b], shifts) or _starts_within(
                second[b], first[a], shifts
            )
    return result


@kernel
def _starts_within(x: np.ndarray, y: np.ndarray, shifts: int) -> bool:
    channels, length = x.shape
    # Nearly all pairs end here, in a loop that vector instructions can run.
    openings = 0
    for shift in range(np.uint64(shifts)):
        openings += (x[0, 0] == y[0, shift]) & (x[0, 1] == y[0, shift + np.uint64(1)])
    if not openings:
        return False
    for shift in range(shifts):
        if x[0, 0] != y[0, shift]:
            continue
        matched, varied = 0, shift == 0
        while matched < channels * (length - shift):
            t, c = divmod(matched, channels)
            if x[c, t] != y[c, t + shift]:
                break
            matched, varied = matched + 1, varied or x[c, t] != x[c, 0]
        else:
            # Cycles that start and end at rest match without having been cut from one stretch.
            if varied:
                return True
    return False
