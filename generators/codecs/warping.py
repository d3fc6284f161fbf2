"""Align cycles by dynamic time warping, where timing is what sets them apart."""

import warnings

import numpy as np
from scipy import ndimage

from augment.signal.arrays import at_samples
from augment.signal.spectra import pooled

POINTS = 512
BAND_SHARE, SPREAD_SHARE = 1 / 8, 1 / 16
# Warping fits any noise a little. It must leave less than this share of the squared difference.
MOST_LEFT = 0.3


def aligned_times(anchors: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The (n, length) samples at which each of the other windows shows what its anchor does."""
    with warnings.catch_warnings(action="ignore"):  # of file formats that are not used here
        from tslearn.metrics import dtw_accumulated_matrix, subsequence_path

    now, points = np.arange(anchors.shape[-1]), min(anchors.shape[-1], POINTS)
    times = np.empty((len(anchors), len(now)), int)
    # `dtw_path` does the same, but compiles its masks for five seconds in every process.
    band = np.abs(now[:points, None] - now[:points]) <= max(int(BAND_SHARE * points), 1)
    for row, (first, second) in enumerate(zip(pooled(anchors, POINTS), pooled(others, POINTS), strict=True)):
        here, there = np.transpose(
            subsequence_path(dtw_accumulated_matrix(first.T, second.T, band), points - 1)
        )
        delays = np.bincount(here, there - here) / np.bincount(here) * len(now) / points
        times[row] = np.rint(now + np.interp(now, np.linspace(0, now[-1], points), delays)).clip(0, now[-1])
    before, after = (np.square(own - anchors).sum((1, 2)) for own in (others, at_samples(others, times)))
    return np.where((after < MOST_LEFT * before)[:, None], times, now)


def spread_from_events(delays: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """Smooth (n, k, length) delays. One is known only where its anchor moves, as any path fits a flat stretch."""
    events = np.square(np.gradient(anchors, axis=-1)).sum(1, keepdims=True) + 1e-9
    width = SPREAD_SHARE * delays.shape[-1]
    return ndimage.gaussian_filter1d(delays * events, width) / ndimage.gaussian_filter1d(events, width)
