"""Process data as the GAN sees it: departures, in level and in shape, from each window's course."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from augment.generators.codecs.courses import ENOUGH_WINDOWS, Donor, separate
from augment.generators.codecs.encoding import Encoding
from augment.generators.codecs.relations import Relations
from augment.signal.spectra import centred, channel_spread, nonzero

# A few windows cannot show every strength of noise that a channel has, so new ones vary by this share more,
# and by less where there are more than this many real ones.
UNREST_JITTER, FEW_WINDOWS = 0.2, 10
# With fewer samples than this for each channel, a relation between channels is likely to be chance.
SAMPLES_PER_CHANNEL = 3


@dataclass(frozen=True)
class ProcessCodec:
    """What was measured of one cluster."""

    courses: np.ndarray  # (n, channels, length)
    level_spread: np.ndarray  # (channels, 1)
    unrest: np.ndarray  # (n + borrowed, channels, 1): how much each window moves about its course
    profile: np.ndarray  # (channels, length): where in the window the moves are
    held: np.ndarray  # (n, channels, length): the sample repeats the one before
    pinned: np.ndarray  # (channels, length): the value that every window has here, or NaN
    relations: Relations | None

    @classmethod
    def encode(cls, X: np.ndarray, donor: Donor | None) -> tuple[Self, Encoding]:
        X = X.astype(np.float64)
        parts = separate(X, donor)
        unrest = parts.moves.std(-1, keepdims=True)
        moves = centred(parts.moves) / nonzero(unrest)
        profile = np.sqrt((np.square(moves).sum(0) + 1) / (len(moves) + 1))
        level_spread = np.sqrt(np.square(parts.levels).mean(0))
        departures = centred(moves / profile) + parts.levels / nonzero(level_spread)
        held = np.diff(X, prepend=np.nan) == 0
        at_rest = (held | np.roll(held, -1, -1)).all(0) & (np.ptp(X, axis=0) == 0)
        pinned = np.where(at_rest, X[0], np.nan)
        relations = (
            Relations.find(X)
            if len(X) >= ENOUGH_WINDOWS or X[:, 0].size >= SAMPLES_PER_CHANNEL * X.shape[1]
            else None
        )
        codec = cls(parts.courses, level_spread, unrest, profile, held, pinned, relations)
        return codec, Encoding(codec._shapes(np.arange(len(moves)) % len(X)), departures.astype(np.float32))

    def guide(self, anchors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The shape of each anchor window's course."""
        return self._shapes(anchors)

    def decode(self, encoding: Encoding, anchors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Lay the departures on the anchors' courses, and hold values where their instruments did."""
        borrows = len(self.unrest) > len(self.courses)
        unrest = rng.choice(self.unrest, len(anchors)) if borrows else self.unrest[anchors]
        jitter = UNREST_JITTER * min(FEW_WINDOWS / len(self.courses), 1) ** 0.5
        moves = centred(encoding.departures) * self.profile
        moves *= unrest * rng.lognormal(0, jitter, unrest.shape) / nonzero(moves.std(-1, keepdims=True))
        levels = encoding.departures.mean(-1, keepdims=True) * self.level_spread
        last_change = np.maximum.accumulate(np.where(self.held[anchors], 0, np.arange(moves.shape[-1])), -1)
        X = np.take_along_axis(self.courses[anchors] + levels + moves, last_change, -1)
        X = self.relations.restore(X, anchors) if self.relations else X
        return np.where(np.isnan(self.pinned), np.take_along_axis(X, last_change, -1), self.pinned)

    def _shapes(self, anchors: np.ndarray) -> np.ndarray:
        shapes = centred(self.courses - self.courses[..., :1])
        shapes /= nonzero(np.hypot(channel_spread(shapes), self.unrest.mean(0)))
        return shapes.astype(np.float32)[anchors]
