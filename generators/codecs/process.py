"""Process data as the GAN sees it: residuals, in level and in shape, from each window's trajectory."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from augment.generators.codecs import Encoding
from augment.generators.codecs.relations import Relations
from augment.generators.codecs.trajectories import ENOUGH_WINDOWS, Donor, separate
from augment.signal.spectra import centred, channel_spread, nonzero

# A few windows cannot show every strength of noise that a channel has, so new ones vary by this share more,
# and by less where there are more than this many real ones.
SPREAD_JITTER, FEW_WINDOWS = 0.2, 10
# With fewer samples than this for each channel, a relation between channels is likely to be chance.
SAMPLES_PER_CHANNEL = 3


@dataclass(frozen=True)
class ProcessCodec:
    """What was measured of one cluster."""

    trajectories: np.ndarray  # (n, channels, length)
    level_spread: np.ndarray  # (channels, 1)
    spread: np.ndarray  # (n + borrowed, channels, 1): each window's residual spread
    profile: np.ndarray  # (channels, length): where in the window the moves are
    held: np.ndarray  # (n, channels, length): the sample repeats the one before
    pinned: np.ndarray  # (channels, length): the value that every window has here, or NaN
    relations: Relations | None

    @classmethod
    def encode(cls, X: np.ndarray, donor: Donor | None) -> tuple[Self, Encoding]:
        X = X.astype(np.float64)
        parts = separate(X, donor)
        spread = parts.moves.std(-1, keepdims=True)
        moves = centred(parts.moves) / nonzero(spread)
        profile = np.sqrt((np.square(moves).sum(0) + 1) / (len(moves) + 1))
        level_spread = np.sqrt(np.square(parts.levels).mean(0))
        residuals = centred(moves / profile) + parts.levels / nonzero(level_spread)
        held = np.diff(X, prepend=np.nan) == 0
        at_rest = (held | np.roll(held, -1, -1)).all(0) & (np.ptp(X, axis=0) == 0)
        pinned = np.where(at_rest, X[0], np.nan)
        enough = len(X) >= ENOUGH_WINDOWS or X[:, 0].size >= SAMPLES_PER_CHANNEL * X.shape[1]
        relations = Relations.find(X) if enough else None
        codec = cls(parts.trajectories, level_spread, spread, profile, held, pinned, relations)
        return codec, Encoding(codec._shapes(np.arange(len(moves)) % len(X)), residuals.astype(np.float32))

    def guide(self, anchors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The shape of each anchor window's trajectory."""
        return self._shapes(anchors)

    def decode(self, encoding: Encoding, anchors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Lay the residuals on the anchors' trajectories, and hold values where their instruments did."""
        borrows = len(self.spread) > len(self.trajectories)
        spread = rng.choice(self.spread, len(anchors)) if borrows else self.spread[anchors]
        jitter = SPREAD_JITTER * min(FEW_WINDOWS / len(self.trajectories), 1) ** 0.5
        moves = centred(encoding.residuals) * self.profile
        moves *= spread * rng.lognormal(0, jitter, spread.shape) / nonzero(moves.std(-1, keepdims=True))
        levels = encoding.residuals.mean(-1, keepdims=True) * self.level_spread
        last_change = np.maximum.accumulate(np.where(self.held[anchors], 0, np.arange(moves.shape[-1])), -1)
        X = np.take_along_axis(self.trajectories[anchors] + levels + moves, last_change, -1)
        X = self.relations.restore(X, anchors) if self.relations else X
        return np.where(np.isnan(self.pinned), np.take_along_axis(X, last_change, -1), self.pinned)

    def _shapes(self, anchors: np.ndarray) -> np.ndarray:
        shapes = centred(self.trajectories - self.trajectories[..., :1])
        shapes /= nonzero(np.hypot(channel_spread(shapes), self.spread.mean(0)))
        return shapes.astype(np.float32)[anchors]
