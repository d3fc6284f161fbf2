"""What the real data shows that each channel's instrument can report."""

from dataclasses import dataclass
from typing import Self

import numpy as np

# An extreme value that recurs in this share of the samples is a rail, not a coincidence.
RAIL_SHARE = 0.01
# It takes this many samples to believe that a channel is never negative, or only whole numbers.
EVIDENCE = 50


@dataclass(frozen=True)
class Instruments:
    """Per channel: its rails (0 for a channel that is never negative), and whether it counts in integers."""

    lowest: np.ndarray  # (channels, 1)
    highest: np.ndarray
    whole: np.ndarray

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
        return cls(lowest, highest, known & (over_samples(np.rint(X) == X) == 1))

    def report(self, X: np.ndarray) -> np.ndarray:
        """The windows as these instruments would have recorded them."""
        return np.clip(
            np.where(self.whole, np.rint(X), X) if self.whole.any() else X, self.lowest, self.highest
        )
