"""Blends of channels that real windows hardly move along, such as a valve less the level that it follows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from augment.signal.spectra import centred, channel_spread, nonzero

SLACK = 1.1
TIGHT = 0.8


@dataclass(frozen=True)
class Relations:
    spread: np.ndarray  # (channels, 1)
    blends: np.ndarray  # (relations, channels), orthonormal
    play: np.ndarray  # (n, relations, 1): how far each real window moves along each

    @classmethod
    def find(cls, X: np.ndarray) -> Self:
        n, channels, length = X.shape
        spread = nonzero(channel_spread(centred(X)))
        moves = centred(X) / spread
        variances, axes = np.linalg.eigh((moves @ moves.swapaxes(1, 2)).mean(0) / length)
        # Unrelated channels show variances down to this by chance (Marchenko and Pastur 1967).
        chance = max(1 - np.sqrt(channels / (n * (length - 1))), 0) ** 2
        blends = axes.T[variances < TIGHT * chance]
        return cls(spread, blends, (blends @ moves).std(-1, keepdims=True))

    def restore(self, X: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """Shrink each window's movement along the blends to about its anchor's."""
        along = self.blends @ (centred(X) / self.spread)
        excess = np.maximum(1 - SLACK * self.play[anchors] / nonzero(along.std(-1, keepdims=True)), 0)
        return X - self.spread * (self.blends.T @ (excess * along))
