"""DTW barycentre averaging (Petitjean et al. 2011). Its memory and time grow with the band, not the square."""

import numpy as np

from augment.core.parallel import kernel

ROUNDS = 3
UNREACHABLE = 1e300


def barycentre(X: np.ndarray, weights: np.ndarray, band: int) -> np.ndarray:
    """The (channels, length) weighted average of windows, on the timing of the one that weighs most."""
    series = np.ascontiguousarray(X.swapaxes(1, 2), np.float64)
    centre = series[weights.argmax()]
    for _ in range(ROUNDS):
        sums, shares = np.zeros_like(centre), np.zeros((len(centre), 1))
        for own, weight in zip(series, weights, strict=True):
            _add_along_path(centre, own, band, float(weight), sums, shares)
        centre = sums / shares
    return centre.T


@kernel
def _add_along_path(
    centre: np.ndarray, series: np.ndarray, band: int, weight: float, sums: np.ndarray, shares: np.ndarray
) -> None:
    """Add each sample of `series` to every moment of `centre` that the cheapest warping path pairs it with."""
    length, channels = centre.shape
    # The cost of reaching (i, j) is at [i + 1, j - i + band + 1], within a border that no path can enter.
    costs = np.full((length + 1, 2 * band + 3), UNREACHABLE)
    costs[0, band + 1] = 0
    for i in range(length):
        for j in range(max(i - band, 0), min(i + band + 1, length)):
            gap, k = 0.0, j - i + band + 1
            for c in range(channels):
                gap += (centre[i, c] - series[j, c]) ** 2
            costs[i + 1, k] = gap + min(costs[i, k], costs[i, k + 1], costs[i + 1, k - 1])
    i, k = length - 1, band + 1
    while i >= 0:
        shares[i, 0] += weight
        for c in range(channels):
            sums[i, c] += weight * series[i + k - band - 1, c]
        both, back, across = costs[i, k], costs[i, k + 1], costs[i + 1, k - 1]
        if both <= min(back, across):
            i -= 1
        elif back <= across:
            i, k = i - 1, k + 1
        else:
            k -= 1
