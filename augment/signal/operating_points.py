"""The operating points of a healthy process, against which a fault is measured."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from array_api_compat import array_namespace

from augment.signal.arrays import Array, is_flat, like
from augment.signal.spectra import centred, channel_spread

NEIGHBOURS = 8
# Healthy windows further apart than this many usual gaps are at different operating points.
REACH = 4.0
# A channel is a set point if it stays exactly flat in this share of the healthy windows.
FLAT_SHARE = 0.8


@dataclass(frozen=True)
class OperatingPoints:
    """One for each healthy window."""

    levels: np.ndarray  # (m, channels)
    baselines: (
        np.ndarray
    )  # (m, channels, length): the mean of the window and its neighbours, which has less noise
    weights: np.ndarray  # (channels,): 1 over the healthy spread
    set_points: np.ndarray  # (channels, 1) mask

    @classmethod
    def fit(cls, healthy: np.ndarray) -> Self:
        healthy = healthy.astype(np.float64)
        levels, spread = healthy.mean(-1), channel_spread(healthy)[:, 0]
        weights = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
        gaps = np.abs(levels[:, None] - levels) @ weights
        ordered = np.sort(gaps)[:, :NEIGHBOURS]
        near = gaps <= np.minimum(ordered[:, -1:], REACH * np.median(ordered[:, :2].max(1)))
        set_points = is_flat(healthy).mean(0) >= FLAT_SHARE
        means = np.tensordot(near / near.sum(1, keepdims=True), healthy, 1)
        return cls(
            levels, np.where(set_points, np.median(healthy, -1, keepdims=True), means), weights, set_points
        )

    def baseline_of(self, X: Array) -> Array:
        """The baseline nearest to each window. Summing absolute gaps lets a few channels be faulty."""
        xp = array_namespace(X)
        gaps = xp.abs(xp.mean(X, axis=-1)[:, None] - like(self.levels, X)) @ like(self.weights, X)
        return like(self.baselines, X)[xp.argmin(gaps, axis=1)]

    def moved(self, X: Array, target: Array) -> Array:
        """The windows on these baselines in place of their own. A channel that a fault has pinned stays there."""
        return array_namespace(X).where(
            is_flat(X) & ~like(self.set_points, X), X, X - self.baseline_of(X) + target
        )

    def destinations(self, rows: np.ndarray) -> np.ndarray:
        """The baselines of these healthy windows, each at its own window's level."""
        chosen = self.baselines[rows]
        return np.where(self.set_points, chosen, centred(chosen) + self.levels[rows, :, None])
