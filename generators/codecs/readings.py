"""Habits of process data that a blend would lose: held samples, coarse steps, and standardised windows."""

import numpy as np

from augment.data.instruments import standardised_channels
from augment.generators.noise.model import with_holds
from augment.signal.arrays import dc_and_ac, rms, to_unit_rms

# The share of values seen only once is the chance that the next one is new (Good 1953).
MAX_NEW_VALUES = 0.05


class Readings:
    """What one cluster's real windows show of how they were recorded."""

    def __init__(self, X: np.ndarray) -> None:
        self._held, self._steps = np.diff(X, prepend=np.nan) == 0, {}
        for channel, own in enumerate(X.swapaxes(0, 1)):
            values, counts = np.unique(own[~self._held[:, channel]], return_counts=True)
            if len(values) > 1 and (counts == 1).sum() < MAX_NEW_VALUES * counts.sum():
                self._steps[channel] = values.astype(np.float64)
                # A coarse channel repeats itself by chance, and rounding does that again.
                self._held[:, channel] = False
        level, ac = dc_and_ac(X.astype(np.float64))
        self._standardised = standardised_channels(X) & (len(X) > 1)
        self._level, self._rms = level.mean(0), rms(ac).mean(0)

    def held(self, X: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """Hold each value for as long as the anchor's instrument did."""
        return with_holds(X, self._held[anchors])

    def rounded(self, X: np.ndarray) -> np.ndarray:
        """Round coarse channels to their steps, and standardise those that always are."""
        for channel, values in self._steps.items():
            seen = values[np.searchsorted((values[1:] + values[:-1]) / 2, X[:, channel])]
            step = np.median(np.diff(values))
            X[:, channel] = seen + step * np.rint((X[:, channel] - seen) / step)
        return np.where(self._standardised, self._level + self._rms * to_unit_rms(dc_and_ac(X)[1]), X)
