"""Range checks: whether each channel's level and RMS could come from the sensors that a model learned from.

The limits are wide. Another load or speed can change RMS tenfold, and must still be judged.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import linear_sum_assignment

from augment.data.stopped import movement
from augment.data.storage import batches
from augment.data.windows import Windows
from augment.models import reasons
from augment.models.preprocessing import Preprocessor

# A signal is out of range if it is this many times off the usual one, and also off the most extreme one.
OFF_USUAL, OFF_EXTREME = 100, 10
# A steady level is always this many times the channel's RMS, and never doubles. Such a level scales with its unit.
STEADY = 10
OTHER_UNIT, OTHER_MACHINE = 30, 10
# How much better, in natural logs a channel, another order must fit.
ORDER_MARGIN = 1.2
RMS_FLOOR = 0.03  # in units of a channel's spread


@dataclass(frozen=True)
class Ranges:
    """Of the training windows, by channel. `level` and `rms` hold the least and the most. RMS is of the AC part."""

    level: np.ndarray
    rms: np.ndarray
    mean_rms: np.ndarray
    spread: np.ndarray
    continuous: np.ndarray  # whether a channel's samples seldom repeat, as they do from a coarse sensor

    @classmethod
    def fit(cls, preprocessor: Preprocessor, sets: list[Windows]) -> Self:
        parts = (preprocessor.in_order(own[batch]) for own in sets for batch in batches(own.X))
        found = [(X.mean(-1, dtype=np.float64), movement(X), (np.diff(X) != 0).mean(-1)) for X in parts]
        level, rms, changing = map(np.concatenate, zip(*found, strict=True))
        spread = np.hypot(level.std(0), rms.mean(0)) + 1e-3 * np.abs(level).mean(0)
        continuous = changing.min(0) > 0.8
        levels, sizes = (np.array([own.min(0), own.max(0)]) for own in (level, rms))
        return cls(levels, sizes, rms.mean(0), spread, continuous)

    @classmethod
    def guessed(cls, preprocessor: Preprocessor) -> Self:
        """From the healthy mean and spread alone, which is all that a file of version 1 holds."""
        origin, unit = preprocessor.origin[:, 0], preprocessor.unit[:, 0]
        rms = np.outer((0.1, 30) if preprocessor.kind == "vibration" else (0, 3), unit)
        return cls(origin + np.outer((-3, 3), unit), rms, unit, unit, np.zeros(len(unit), bool))

    def reasons_for(self, preprocessor: Preprocessor, windows: Windows) -> np.ndarray:
        """Each window's first failure, or an empty string."""
        failed = (self.failures(preprocessor, windows[batch]) for batch in batches(windows.X))
        return np.concatenate(list(map(reasons.first_reason, failed)))

    def failures(self, preprocessor: Preprocessor, windows: Windows) -> dict[str, np.ndarray]:
        """A mask of the windows for each reason, the most telling first."""
        X = preprocessor.in_order(windows)
        level, rms = X.mean(-1, dtype=np.float64), movement(X)
        faint = rms < np.minimum(self.mean_rms / OFF_USUAL, self.rms[0] / OFF_EXTREME)
        if preprocessor.kind == "vibration":
            loud = rms > np.maximum(OFF_USUAL * preprocessor.unit[:, 0], OFF_EXTREME * self.rms[1])
            return {reasons.NO_SIGNAL: faint.any(1), reasons.OTHER_UNITS: loud.any(1)}
        size, most = np.hypot(level, rms), np.hypot(np.abs(self.level).max(0), self.rms[1])
        least = np.abs(self.level).min(0) * (self.level.prod(0) > 0)
        steady, moving = (least > STEADY * self.mean_rms) & (most < 2 * least), self.rms[0] > 0

        def off_level(factor: float) -> np.ndarray:
            return steady & ((size > factor * most) | (size < least / factor))

        usual = np.hypot(preprocessor.origin, preprocessor.unit)[:, 0]
        large = size > np.maximum(OFF_USUAL * usual, OFF_EXTREME * most)
        lost = off_level(OTHER_UNIT) & (size < least) & (np.abs(level) <= 3 * rms)
        # A valve may rest at an end of its travel, but nothing that always moved rests in between.
        frozen = self.continuous & (rms == 0) & (self.level[0] < level) & (level < self.level[1])
        silent = (faint[:, moving].all(1) & moving.any()) | (~size.any(1) & least.any())
        rescaled = (off_level(OTHER_UNIT) & ~lost).any(1)
        named = preprocessor.channels is not None and windows.channels is not None
        return {
            reasons.CHANNEL_ORDER: ~silent & (False if named else self._fit_another_order(level, rms)),
            reasons.NO_SIGNAL: (silent & ~rescaled) | (lost | frozen).any(1),
            reasons.OTHER_UNITS: rescaled | (large.mean(1) >= 0.5),
            reasons.UNFAMILIAR_MACHINE: off_level(OTHER_MACHINE).mean(1) > 0.5,
        }

    def _fit_another_order(self, levels: np.ndarray, rms: np.ndarray) -> np.ndarray:
        """Whether some channels are far from their own ranges, and close to each other's."""
        floor, found = RMS_FLOOR * self.spread + 1e-30, np.zeros(len(levels), bool)

        def misfit(level: np.ndarray, own_rms: np.ndarray) -> np.ndarray:
            by_rms = _excess(np.log(own_rms + floor), np.log(self.rms + floor))
            return np.log1p(_excess(level, self.level) / (self.spread + 1e-30)) + by_rms

        for row in np.flatnonzero(misfit(levels, rms).max(1) > ORDER_MARGIN):
            costs = misfit(levels[row, :, None], rms[row, :, None])
            given, best = linear_sum_assignment(costs)
            gains = (costs[given, given] - 2 * costs[given, best])[given != best]
            found[row] = len(gains) and gains.mean() > ORDER_MARGIN
        return found


def _excess(values: np.ndarray, limits: np.ndarray) -> np.ndarray:
    return np.abs(values - np.clip(values, *limits))
