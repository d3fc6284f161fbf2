"""Process windows and cycles, each a blend of the nearest real windows."""

from copy import copy

import numpy as np
from scipy import ndimage

from augment.data.schema import NO_PARENT
from augment.generators.clustering import SHAPE_POINTS, shape_matters
from augment.generators.codecs.neighbourhoods import (
    NEIGHBOURS,
    Examples,
    Neighbourhoods,
    Sampler,
    mismatch,
    shapes,
    within_reach,
)
from augment.generators.codecs.readings import Readings
from augment.generators.codecs.warping import BAND_SHARE, aligned_times, spread_from_events
from augment.generators.noise.generator import retimed
from augment.generators.noise.model import NoiseModel
from augment.generators.noise.trajectories import Donor
from augment.quality.distances import dtw
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.quality.gate.copies import MIN_CORRELATION, Originals
from augment.signal.arrays import at_samples
from augment.signal.spectra import channel_spread, nonzero, pooled

# At no shift does a new window come nearer a real one than this share of the closest real pair's mismatch.
CLOSEST_SHARE = 0.55
REDRAWS, GROWTH = 8, 1.05
# A small cluster is repeated to so many windows, or values, each with noisy neighbours of its own.
SET_WINDOWS, SET_VALUES = 64, 2**17
# Fewer windows than this have too few blends as wholes, so their noise gets a code of its own in each piece.
FEW_WINDOWS, PIECES, SMOOTHING = 16, 8, 4


class ProcessCodec:
    """One cluster. Where windows differ in timing, neighbours are aligned first, and their delays blend too."""

    def __init__(
        self, X: np.ndarray, spare: np.ndarray, donor: Donor | None, rng: np.random.Generator
    ) -> None:
        """A small cluster of cycles finds its neighbours among the `spare` windows of its class too."""
        self.X, self.readings = X.astype(np.float64), Readings(X)
        n, pool = len(X), np.r_[self.X, spare]
        if n > NEIGHBOURS or not shape_matters(pooled(_scaled(pool), SHAPE_POINTS)):
            pool = self.X
        self.unit, scaled = nonzero(channel_spread(pool)), _scaled(pool)
        self.originals = Originals(np.r_[self.X, spare])
        if len(pool) > NEIGHBOURS:
            self.windows, (gaps, delays) = np.arange(n), _nearest(scaled, n)
        else:
            # Too few for that: neighbours are the windows under fresh noise, in several sets for variety.
            sets = min(SET_WINDOWS // n, SET_VALUES // X.size + 1)
            self.windows, noise = np.tile(np.arange(n), sets), NoiseModel(X, donor)
            others = np.stack([noise.around(self.windows, rng) for _ in range(NEIGHBOURS)], 1)
            gaps = (others - self.X[self.windows, None]) / self.unit
            delays = np.zeros_like(gaps[:, :, 0])
        own = shapes(scaled[:n])
        closest = (mismatch(own, own) + 2 * np.eye(n)).min() if n > 1 else 0
        least = min(CLOSEST_SHARE * closest, 1 - MIN_CORRELATION)
        self.near, self.guarded = Neighbourhoods(scaled[self.windows], gaps, least), copy(self.originals)
        self.guarded.limit = 1 - least
        self.delays = spread_from_events(delays, self.near.anchors)

    def examples(self, rng: np.random.Generator) -> Examples:
        return self.near.examples(self.windows, rng)

    def calibrate(self, sampler: Sampler, rng: np.random.Generator) -> None:
        """Process windows have no running statistics."""

    def draw(self, anchors: np.ndarray, sampler: Sampler, rng: np.random.Generator) -> np.ndarray:
        """A window that is nearly a real one is drawn again, a little further out."""
        rows = anchors + len(self.X) * rng.integers(len(self.windows) // len(self.X), size=len(anchors))
        X = self._written(rows, sampler, 1)
        copies = np.flatnonzero(self._too_near(X))
        for size in GROWTH ** np.arange(REDRAWS):
            if len(copies):
                again = self._written(rows[copies], sampler, size)
                failed = self._too_near(again)
                X[copies[~failed]], copies = again[~failed], copies[failed]
        # Moving events suits cycles whose timing varies. For other windows it is a last resort.
        return self.readings.rounded(retimed(X, self.guarded if self.delays.any() else self.originals, rng))

    def _too_near(self, X: np.ndarray) -> np.ndarray:
        return self.guarded.copied_by(X, np.full((len(X), 1), NO_PARENT))

    def _written(self, rows: np.ndarray, sampler: Sampler, size: float) -> np.ndarray:
        anchors, now, each = self.windows[rows], np.arange(self.X.shape[-1]), np.tile(rows, 1 + PIECES)
        every = size * self.near.weights(sampler, each, self.windows[each])
        weights, *pieces = np.split(every, 1 + PIECES)
        moves = np.einsum("nk,nkct->nct", weights, gaps := self.near.gaps[rows])
        if len(self.X) < FEW_WINDOWS:
            noise = gaps - ndimage.gaussian_filter1d(gaps, SMOOTHING)
            moves += np.einsum("tnk,nkct->nct", (pieces - weights)[now * PIECES // len(now)], noise)
        X = self.readings.held(self.X[anchors] + self.unit * moves, anchors)
        if self.delays.any():
            moved = np.sort(now + np.vecmat(weights, self.delays[rows]))
            # Whole samples, as interpolation would round off a step or a spike.
            X = at_samples(X, np.rint([np.interp(now, own, now) for own in moved]).astype(int))
        return self.readings.rounded(X)


def _scaled(X: np.ndarray) -> np.ndarray:
    return ((X - X[:1, :, :1]) / nonzero(channel_spread(X))).astype(np.float32)


def _nearest(X: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For the first `count` windows: the gaps to their aligned neighbours, and by how much those are delayed."""
    coarse, flat, now = pooled(X, SHAPE_POINTS), X.reshape(len(X), -1), np.arange(X.shape[-1])
    if warps := shape_matters(coarse):
        distances = dtw(coarse[:count], coarse, band=int(BAND_SHARE * coarse.shape[-1]) + 1)
    else:
        distances = squared_distances(flat[:count], flat)
    np.fill_diagonal(distances, np.inf)
    gaps, delays = [], []
    for rows in distances.argsort(1, kind="stable").T[:NEIGHBOURS]:
        times = aligned_times(X[:count], X[rows]) if warps else np.tile(now, (count, 1))
        gaps.append(at_samples(X[rows], times) - X[:count])
        delays.append(times - now)
    return within_reach(np.stack(gaps, 1)), np.stack(delays, 1, dtype=np.float32)
