"""One cluster's trajectories, and the noise in level and in shape that varies around them."""

import numpy as np
from scipy import fft

from augment.generators.noise.relations import Relations
from augment.generators.noise.trajectories import ENOUGH_WINDOWS, Donor, separate
from augment.signal.spectra import centred, nonzero

# A few windows cannot show every strength of noise that a channel has, so new ones vary by this share more,
# and by less where there are more than this many real ones.
SPREAD_JITTER, FEW_WINDOWS = 0.2, 10
# With fewer samples than this for each channel, a relation between channels is likely to be chance.
SAMPLES_PER_CHANNEL = 3
MIN_BATCH, BATCH_VALUES = 12, 2**16


class NoiseModel:
    def __init__(self, X: np.ndarray, donor: Donor | None) -> None:
        X = X.astype(np.float64)
        parts = separate(X, donor)
        self.trajectories, self.spread = parts.trajectories, parts.moves.std(-1, keepdims=True)
        moves = centred(parts.moves) / nonzero(self.spread)
        self.profile = np.sqrt((np.square(moves).sum(0) + 1) / (len(moves) + 1))  # where the moves are
        self.level_spread = np.sqrt(np.square(parts.levels).mean(0))
        residuals = (centred(moves / self.profile) + parts.levels / nonzero(self.level_spread)).astype("f4")
        self.scale = residuals.std((0, 2))[:, None]
        self.colour = _colour_of(residuals / nonzero(self.scale))
        self.held = np.diff(X, prepend=np.nan) == 0
        at_rest = (self.held | np.roll(self.held, -1, -1)).all(0) & (np.ptp(X, axis=0) == 0)
        self.pinned = np.where(at_rest, X[0], np.nan)
        enough = len(X) >= ENOUGH_WINDOWS or X[:, 0].size >= SAMPLES_PER_CHANNEL * X.shape[1]
        self.relations = Relations.find(X) if enough else None

    def draw(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Return new windows, and for each the anchor: the real one that gives it its trajectory."""
        anchors = np.resize(rng.permutation(len(self.trajectories)), max(count, MIN_BATCH))
        batches = max(len(anchors) // max(MIN_BATCH, BATCH_VALUES // self.colour[0].size), 1)
        parts = [self.around(batch, rng) for batch in np.array_split(anchors, batches)]
        return np.concatenate(parts)[:count], anchors[:count]

    def around(self, anchors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Lay noise on the anchors' trajectories, and hold values where their instruments did."""
        residuals = _coloured(self.colour, len(anchors), rng) * self.scale
        borrows = len(self.spread) > len(self.trajectories)
        spread = rng.choice(self.spread, len(anchors)) if borrows else self.spread[anchors]
        jitter = SPREAD_JITTER * min(FEW_WINDOWS / len(self.trajectories), 1) ** 0.5
        moves = centred(residuals) * self.profile
        moves *= spread * rng.lognormal(0, jitter, spread.shape) / nonzero(moves.std(-1, keepdims=True))
        levels = residuals.mean(-1, keepdims=True) * self.level_spread
        X = with_holds(self.trajectories[anchors] + levels + moves, self.held[anchors])
        X = self.relations.restore(X, anchors) if self.relations else X
        return np.where(np.isnan(self.pinned), with_holds(X, self.held[anchors]), self.pinned)


def with_holds(X: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Repeat the sample before, wherever `held` is set."""
    return np.take_along_axis(X, np.maximum.accumulate(np.where(held, 0, np.arange(X.shape[-1])), -1), -1)


def _colour_of(series: np.ndarray) -> np.ndarray:
    """The spectra and cross-spectra of (n, channels, length) series, as at most one row per channel."""
    # Unlike the Fourier transform, the cosine transform does not turn a trend into a jump at the ends.
    terms = fft.dct(series, norm="ortho").transpose(2, 0, 1)
    factors = np.asarray(np.linalg.qr(terms, "r")).transpose(1, 2, 0)
    return factors * np.float32(len(factors) / len(series)) ** 0.5


def _coloured(colour: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each term is a fresh blend of the rows. Channels share the blend, which keeps their relations."""
    n, _, terms = colour.shape
    by_term = np.ascontiguousarray(colour.transpose(2, 0, 1)) / np.float32(n**0.5)
    blended = rng.standard_normal((terms, count, n), np.float32) @ by_term
    return fft.idct(np.ascontiguousarray(blended.transpose(1, 2, 0)), norm="ortho")
