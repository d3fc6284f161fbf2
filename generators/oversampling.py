"""What the generators that blend neighbouring windows share, and DTW barycentre averaging."""

from typing import NoReturn

import numpy as np
from scipy import fft
from sklearn.neighbors import NearestNeighbors

from augment.core.errors import InputError
from augment.data.context import Label
from augment.generators.barycentre import barycentre
from augment.generators.base import Conditions, Generator
from augment.generators.samples import Samples
from augment.quality.gate.features import Units
from augment.signal.arrays import at_samples, dc_and_ac, to_unit_rms
from augment.signal.spectra import channel_spread, nonzero

NEIGHBOURS = 5
WARPING_BAND = 8


class Blending(Generator):
    """Vibration is paired in a view that is blind to phase, and then aligned, since unrelated phases would cancel."""

    def prepare(self, rng: np.random.Generator) -> None:
        self.aligns = self.options.align and self.context.kind == "vibration"
        classes = [self.X[self.y == label] for label in np.unique(self.y)]
        seen = Units.fit(classes, self.rpm, self.context.kind).see(self.X, self.rpm)
        self.features = seen.features if self.aligns else seen.X.reshape(len(seen), -1)
        # A lone window's cluster is its whole class.
        self.members = {
            key: rows if len(rows) > 1 else np.flatnonzero(self.y == key[0])
            for key, rows in self.groups().items()
        }

    def shares(self, label: Label, count: int, rng: np.random.Generator) -> dict[tuple[Label, int], int]:
        if (self.y == label).sum() < 2:
            refuse_lone_window(label, self.options.method)
        return super().shares(label, count, rng)

    def as_recorded(self, X: np.ndarray) -> np.ndarray:
        # Where every channel is whole, the numbers are a converter's counts, and rounding would only add noise.
        return X if self.instruments.whole.all() else super().as_recorded(X)


class BarycentreAveraging(Blending):
    """The weighted DTW barycentre of a window and two near neighbours (Forestier et al. 2017)."""

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        parts = [
            self._triples(self.members[key], n, rng) for key, n in self.shares(label, count, rng).items()
        ]
        parents, weights = rng.permutation(np.concatenate(parts)), -np.sort(-rng.dirichlet(np.ones(3), count))
        X = np.array([self._average(self.X[rows], own) for rows, own in zip(parents, weights, strict=True)])
        return self.children(X, parents, {"blend": 1 - weights[:, 0]})

    def _triples(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        neighbours, first = nearest(self.features[rows])[0], rng.integers(len(rows), size=(count, 1))
        return rows[np.c_[first, neighbours[first, rng.integers(neighbours.shape[1], size=(count, 2))]]]

    def _average(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        X = aligned(X, X[:1]) if self.aligns else X
        origin, unit = X[0, :, :1].astype(float), nonzero(channel_spread(X))
        band = min(X.shape[-1] // 10 + 1, WARPING_BAND)
        return origin + unit * barycentre((X - origin) / unit, weights, band)


def nearest(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of each point's nearest others, and the distances to them."""
    return NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(points) - 1)).fit(points).kneighbors()[::-1]


def neighbouring_pairs(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The (count, 2) rows of a random point, and of one of its nearest neighbours."""
    starts, neighbours = rng.integers(len(points), size=count), nearest(points)[0]
    return np.c_[starts, neighbours[starts, rng.integers(neighbours.shape[1], size=count)]]


def nearer_first(pairs: np.ndarray, share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same blends, told from the nearer end of each pair, which is the closest parent."""
    return np.where(share[:, None] > 0.5, pairs[:, ::-1], pairs), np.minimum(share, 1 - share)


def refuse_lone_window(label: Label, method: str) -> NoReturn:
    advice = "use the default method, or a transform such as noise"
    raise InputError(f"class {label} has one window, and {method} blends two; {advice}")


def aligned(X: np.ndarray, to: np.ndarray) -> np.ndarray:
    """Rotate each window to where it correlates best with its partner."""
    mine, theirs = (fft.rfft(to_unit_rms(dc_and_ac(own)[1])) for own in (X, to))
    lags = fft.irfft((mine * theirs.conj()).sum(1), X.shape[-1]).argmax(-1)
    return at_samples(X, (np.arange(X.shape[-1]) + lags[:, None]) % X.shape[-1])
