"""What the real data shows that each channel's instrument can report."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from augment.signal.arrays import dc_and_ac, rms, to_unit_rms
from augment.signal.spectra import centred

# An extreme value that recurs in this share of the samples is a rail, not a coincidence.
RAIL_SHARE = 0.01
# It takes this many samples to believe that a channel is never negative, or only whole numbers.
EVIDENCE = 50
# Channels that follow each other less than this are in order only because their levels are far apart.
MIN_CORRELATION = 0.5
MAX_SORTING_ROUNDS = 8
NEAREST_ABOVE = 4
STANDARD_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Instruments:
    """Per channel: its rails (0 for a channel that is never negative), and whether it counts in integers."""

    lowest: np.ndarray  # (channels, 1)
    highest: np.ndarray
    whole: np.ndarray
    orders: np.ndarray  # (pairs, 2): a channel, and one that it never exceeds, as a minimum and a mean

    @classmethod
    def fit(cls, X: np.ndarray) -> Self:
        def over_samples(test: np.ndarray) -> np.ndarray:
            return test.mean((0, 2))[:, None]

        low, high = X.min((0, 2))[:, None], X.max((0, 2))[:, None]
        samples = X.shape[0] * X.shape[2]
        known = samples >= EVIDENCE
        recurring = max(RAIL_SHARE, 4 / samples)
        lowest = np.where(over_samples(low == X) > recurring, low, np.where(known & (low >= 0), 0, -np.inf))
        highest = np.where(
            over_samples(high == X) > recurring, high, np.where(known & (high <= 0), 0, np.inf)
        )
        return cls(lowest, highest, known & (over_samples(np.rint(X) == X) == 1), _orders(X))

    def report(self, X: np.ndarray) -> np.ndarray:
        """The windows as these instruments would have recorded them."""
        # Rails that are samples of the real windows are exact in any precision that holds those.
        rails = (own.astype(X.dtype) for own in (self.lowest, self.highest))
        X = np.clip(np.where(self.whole, np.rint(X), X) if self.whole.any() else X, *rails)
        for _ in range(MAX_SORTING_ROUNDS):
            if not self._out_of_order(X).any():
                break
            for pair in self.orders:
                X[:, pair] = np.sort(X[:, pair], 1)
        return X

    def broken_by(self, X: np.ndarray) -> dict[str, np.ndarray]:
        """For each habit of the real channels, the windows that break it."""
        negative, positive = (X.min(-1) < 0) & (self.lowest.T >= 0), (X.max(-1) > 0) & (self.highest.T <= 0)
        counts = X[:, self.whole[:, 0]]
        return {
            "sign": (negative | positive).any(1),
            "integer": (np.rint(counts) != counts).any((1, 2)),
            "order": self._out_of_order(X),
        }

    def _out_of_order(self, X: np.ndarray) -> np.ndarray:
        return np.any([np.zeros(len(X), bool), *((X[:, a] > X[:, b]).any(1) for a, b in self.orders)], 0)


def standardised_channels(X: np.ndarray) -> np.ndarray:
    """The (channels, 1) mask of those that have the same mean and RMS in every window."""
    level, ac = dc_and_ac(X.astype(np.float64))
    return np.maximum(np.ptp(level, axis=0), np.ptp(rms(ac), axis=0)) < STANDARD_TOLERANCE * rms(ac).min(0)


def _orders(X: np.ndarray) -> np.ndarray:
    """For each channel, the nearest that follow it, share part of its range, and are never below it."""
    samples = X.swapaxes(0, 1).reshape(X.shape[1], -1)
    if samples.shape[1] < EVIDENCE or len(X) < 3:
        return np.empty((0, 2), int)
    levels, lowest = samples.mean(1), samples.min(1)
    unit, pairs = to_unit_rms(centred(samples.astype(np.float64))), []
    for low, own in enumerate(samples):
        above = np.flatnonzero((levels > levels[low]) & (lowest >= lowest[low]) & (lowest < own.max()))
        above = above[(samples[above, :EVIDENCE] >= own[:EVIDENCE]).all(1)]
        above = above[(samples[above] >= own).all(1) & (unit[above] @ unit[low] > MIN_CORRELATION * len(own))]
        pairs += [(low, high) for high in above[levels[above].argsort()[:NEAREST_ABOVE]]]
    return np.array(pairs, int).reshape(-1, 2)
