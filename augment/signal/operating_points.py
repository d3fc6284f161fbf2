"""The operating points of a healthy process, against which a fault is measured."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from array_api_compat import array_namespace

from augment.signal.arrays import Array, is_flat, like
from augment.signal.spectra import centred, channel_spread

NEIGHBOURS = 8
# Healthy windows further apart than this many usual gaps are at different operating points.
MAX_GAPS = 4.0
# A channel is a set point if it stays exactly flat in this share of the healthy windows.
FLAT_SHARE = 0.8


@dataclass(frozen=True)
class OperatingPoints:
    """One for each healthy window."""

    levels: np.ndarray  # (m, channels)
    baselines: np.ndarray  # (m, channels, length): the mean of the window and its neighbours
    weights: np.ndarray  # (channels,): 1 over the healthy spread
    set_points: np.ndarray  # (channels, 1) mask
    mean: np.ndarray  # (channels, length)

    @classmethod
    def fit(cls, healthy: np.ndarray) -> Self:
        healthy = healthy.astype(np.float64)
        levels, spread = healthy.mean(-1), channel_spread(healthy)[:, 0]
        weights = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
        gaps = np.abs(levels[:, None] - levels) @ weights
        ordered = np.sort(gaps)[:, :NEIGHBOURS]
        near = gaps <= np.minimum(ordered[:, -1:], MAX_GAPS * np.median(ordered[:, :2].max(1)))
        set_points = is_flat(healthy).mean(0) >= FLAT_SHARE
        means = np.tensordot(near / near.sum(1, keepdims=True), healthy, 1)
        baselines = np.where(set_points, np.median(healthy, -1, keepdims=True), means)
        return cls(levels, baselines, weights, set_points, healthy.mean(0))

    def nearest(self, X: Array) -> Array:
        """The healthy window at each window's operating point. Summing absolute gaps lets a few channels be faulty."""
        xp = array_namespace(X)
        return xp.argmin(
            xp.abs(xp.mean(X, axis=-1)[:, None] - like(self.levels, X)) @ like(self.weights, X), axis=1
        )

    def baseline_of(self, X: Array) -> Array:
        return like(self.baselines, X)[self.nearest(X)]

    def moved(self, X: Array, target: Array, origin: Array) -> Array:
        """The windows on other baselines. A channel that a fault has pinned stays there."""
        return array_namespace(X).where(is_flat(X) & ~like(self.set_points, X), X, X - origin + target)

    def scaled(self, X: Array, factor: Array, baseline: Array) -> Array:
        """The windows with their residuals scaled. Set points and pinned channels stay."""
        fixed = like(self.set_points, X) | is_flat(X)
        return array_namespace(X).where(fixed, X, X + (X - baseline) * (factor - 1))

    def destinations(self, rows: np.ndarray) -> np.ndarray:
        """The baselines of these healthy windows, each at its own window's level."""
        chosen = self.baselines[rows]
        return np.where(self.set_points, chosen, centred(chosen) + self.levels[rows, :, None])
