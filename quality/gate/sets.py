"""Verdicts on a class's set as a whole. Windows that each pass can still all be the same few."""

from typing import NamedTuple

import numpy as np

from augment.quality.distances.mean_discrepancy import (
    gaussian_kernel,
    median_distance,
    mmd,
    split_mmd,
    squared_distances,
)

HANDFUL = 5
SPLITS = 400
REAL_SHARE_PASSED = 0.99
# Below this the estimate's own bias and the kernel's choice matter more than the sets.
MIN_MMD_LIMIT = 0.05
# A set has collapsed if its windows are this much closer to each other than real ones are.
MIN_VARIETY = 0.5


class SetVerdict(NamedTuple):
    mmd: float
    real_mmd: float
    mmd_limit: float
    variety: float  # the distance between neighbouring windows, over that among as many real ones

    @property
    def reason(self) -> str:
        """Why the set is refused, or an empty string."""
        if self.variety < MIN_VARIETY:
            return "collapse"
        return "MMD" if self.mmd > self.mmd_limit else ""


def judge_set(new: np.ndarray, real: np.ndarray, apart: np.ndarray) -> SetVerdict:
    """Compare two sets of features. `apart` masks the pairs of real windows that share no samples.

    The MMD may be as large as that between a handful of real windows and the rest. A test of significance
    would refuse every generator once there is enough real data.
    """
    if min(len(new), len(real)) < 2:
        return SetVerdict(np.nan, np.nan, np.nan, np.nan)
    bandwidth = median_distance(real)
    chance = _handful_mmd(real, min(HANDFUL, len(new), len(real) // 2), bandwidth)
    limit = max(float(np.quantile(chance, REAL_SHARE_PASSED)), MIN_MMD_LIMIT)
    measured = mmd(new, real, bandwidth=bandwidth)
    return SetVerdict(measured, float(np.abs(chance).mean()), limit, _variety(new, real, apart))


def _handful_mmd(real: np.ndarray, size: int, bandwidth: float) -> np.ndarray:
    if size < 2:
        # Three windows cannot be split in two pairs. This is the MMD of a set one bandwidth off centre.
        return np.array([2 * np.exp(-0.5) - 2 * np.exp(-1)])
    handfuls = np.random.default_rng(0).permuted(np.tile(np.arange(len(real)) < size, (SPLITS, 1)), axis=1)
    return split_mmd(gaussian_kernel(real, real, bandwidth), handfuls)


def _variety(new: np.ndarray, real: np.ndarray, apart: np.ndarray) -> float:
    def usual_gap(first: np.ndarray, second: np.ndarray, usable: np.ndarray | bool) -> float:
        return float(np.median(np.sqrt(np.where(usable, squared_distances(first, second), np.inf).min(1))))

    size = min(len(new), len(real))
    new, real = new[:: len(new) // size][:size], real[:size]
    # A few real windows may each be in a state of its own, and then their gaps show no variety within one.
    expected = min(usual_gap(real, real, apart[:size, :size]), usual_gap(new, real, True))
    return usual_gap(new, new, ~np.eye(size, dtype=bool)) / expected if expected > 0 else np.nan
