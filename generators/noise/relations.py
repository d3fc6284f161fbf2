"""Combinations of channels that real windows hardly move along, such as a valve less the level that it follows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from augment.signal.spectra import centred, channel_spread, nonzero

SLACK = 1.1
TIGHT = 0.8


@dataclass(frozen=True)
class Relations:
    unit: np.ndarray  # (channels, 1)
    directions: np.ndarray  # (relations, channels), orthonormal
    spreads: np.ndarray  # (n, relations, 1): how far each real window moves along each

    @classmethod
    def find(cls, X: np.ndarray) -> Self:
        n, channels, length = X.shape
        unit = nonzero(channel_spread(centred(X)))
        moves = centred(X) / unit
        variances, axes = np.linalg.eigh((moves @ moves.swapaxes(1, 2)).mean(0) / length)
        # Unrelated channels show variances down to this by chance (Marchenko and Pastur 1967).
        chance = max(1 - np.sqrt(channels / (n * (length - 1))), 0) ** 2
        directions = axes.T[variances < TIGHT * chance]
        return cls(unit, directions, (directions @ moves).std(-1, keepdims=True))

    def restore(self, X: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """Shrink each window's movement along the directions to about its anchor's."""
        along = self.directions @ (centred(X) / self.unit)
        excess = np.maximum(1 - SLACK * self.spreads[anchors] / nonzero(along.std(-1, keepdims=True)), 0)
        return X - self.unit * (self.directions.T @ (excess * along))
