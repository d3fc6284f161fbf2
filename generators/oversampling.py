"""Generators that blend neighbouring windows of a class."""

import logging
from dataclasses import replace
from typing import NoReturn

import numpy as np
from scipy import fft
from sklearn.neighbors import NearestNeighbors

from augment.core.errors import InputError
from augment.data.context import Label
from augment.generators.barycentre import barycentre
from augment.generators.base import Conditions, Generator
from augment.generators.samples import Samples, join
from augment.generators.transforms.amplitude import Noise
from augment.quality.gate.features import Units
from augment.signal.arrays import at_samples, dc_and_ac, rms, to_unit_rms
from augment.signal.spectra import channel_spread, nonzero

BORDER_NEIGHBOURS = 10
WARPING_BAND = 8

log = logging.getLogger("augment")
NEIGHBOURS = 5


class Smote(Generator):
    """Interpolate between a window and a near neighbour (Chawla et al. 2002).

    Vibration is paired in a view that is blind to phase, and the pair is then aligned, since windows of
    unrelated phase would cancel.

    >>> from augment.data.context import Context
    >>> X = np.array([[[0, 0, 0, 0]], [[2, 2, 2, 4]]])
    >>> made = Smote().fit(X, np.zeros(2), Context("process")).sample({0: 5}, np.random.default_rng(0))
    >>> bool((made.X[..., 3] == 2 * made.X[..., 0]).all())
    True
    """

    def prepare(self, rng: np.random.Generator) -> None:
        self.aligns = self.options.align and self.context.kind == "vibration"
        classes = [self.X[self.y == label] for label in np.unique(self.y)]
        seen = Units.fit(classes, self.rpm, self.context.kind).see(self.X, self.rpm)
        features = seen.features if self.aligns else seen.X.reshape(len(seen), -1).astype(np.float64)
        self.neighbourhoods, even = {}, []
        for (label, number), rows in self.groups().items():
            rows = rows if len(rows) > 1 else np.flatnonzero(self.y == label)
            if len(rows) > 1:
                weights = self.weights_of(features, rows)
                if not weights.any():
                    even.append(str(label))
                    weights = np.ones(len(rows))
                around = np.c_[rows, rows[nearest(features[rows])[0]]]
                self.neighbourhoods[label, number] = around, weights / weights.sum()
        if even:
            log.warning(
                f"No window of {', '.join(dict.fromkeys(even))} lies on a border with another class, so "
                f"{self.options.method} gives them even weights, as SMOTE does."
            )

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        pairs, share = nearer_first(self._draw_parents(label, count, 1, rng), rng.random(count))
        first, second = self.X[pairs[:, 0]], self.X[pairs[:, 1]]
        return self.children(self._blend(first, second, share[:, None, None]), pairs, {"blend": share})

    def as_recorded(self, X: np.ndarray) -> np.ndarray:
        # Where every channel is whole, the numbers are a converter's counts, and rounding would only add noise.
        return X if self.instruments.whole.all() else super().as_recorded(X)

    def weights_of(self, features: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """How often each of one cluster's windows starts a blend."""
        return np.ones(len(rows))

    def _draw_parents(self, label: Label, count: int, others: int, rng: np.random.Generator) -> np.ndarray:
        """Rows of a window and so many of its neighbours."""
        parts = []
        for key, n in self.shares(label, count, rng).items():
            if key not in self.neighbourhoods:
                refuse_lone_window(label, self.options.method)
            around, probabilities = self.neighbourhoods[key]
            places = np.c_[np.zeros(n, int), rng.integers(1, around.shape[1], (n, others))]
            parts.append(np.take_along_axis(rng.choice(around, n, p=probabilities), places, 1))
        return rng.permutation(np.concatenate(parts))

    def _blend(self, first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
        if not self.aligns:
            return first + share.astype(first.dtype) * (second - first)
        level, ac = dc_and_ac(first + share * (aligned(second, first) - first))
        size = (1 - share) * rms(dc_and_ac(first)[1]) + share * rms(dc_and_ac(second)[1])
        return level + size * to_unit_rms(ac)


class BorderlineSmote(Smote):
    """SMOTE from the windows that have other classes for half their neighbours (Han et al. 2005)."""

    def weights_of(self, features: np.ndarray, rows: np.ndarray) -> np.ndarray:
        foreign = foreign_share(features[rows], features[self.y != self.y[rows[0]]], BORDER_NEIGHBOURS)
        return (foreign >= 0.5) & (foreign < 1)  # A window with only other classes around it is noise.


class Adasyn(Smote):
    """SMOTE in proportion to how many of a window's neighbours are of other classes (He et al. 2008)."""

    def weights_of(self, features: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return foreign_share(features[rows], features[self.y != self.y[rows[0]]], NEIGHBOURS)


class SmoteWithNoise(Smote):
    """Half the windows by SMOTE, and half by adding Gaussian noise to real ones (Martins et al. 2023)."""

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        blends = super().draw(label, count, rng, conditions)
        rows = blends.parents[count // 2 :, :1]
        noisy = self.transform(self.children(self.X[rows[:, 0]], rows), Noise(), rng)
        noisy = replace(noisy, X=self.instruments.report(noisy.X))
        return join([blends.take(np.arange(count // 2)), noisy]).take(rng.permutation(count))


class BarycentreAveraging(Smote):
    """The weighted DTW barycentre of a window and two near neighbours (Forestier et al. 2017)."""

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        parents = self._draw_parents(label, count, 2, rng)
        weights = -np.sort(-rng.dirichlet(np.ones(3), count))
        X = np.array([self._average(self.X[rows], own) for rows, own in zip(parents, weights, strict=True)])
        return self.children(X, parents, {"blend": 1 - weights[:, 0]})

    def _average(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        X = aligned(X, X[:1]) if self.aligns else X
        origin, unit = X[0, :, :1].astype(float), nonzero(channel_spread(X))
        band = min(X.shape[-1] // 10 + 1, WARPING_BAND)
        return origin + unit * barycentre((X - origin) / unit, weights, band)


def nearest(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of each point's nearest others, and the distances to them."""
    return NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(points) - 1)).fit(points).kneighbors()[::-1]


def foreign_share(own: np.ndarray, others: np.ndarray, count: int) -> np.ndarray:
    """How many of each own point's neighbours are others. It has fewer than its class has points, or all would."""
    search = NearestNeighbors(n_neighbors=min(count + 1, len(own))).fit(np.concatenate([own, others]))
    return (search.kneighbors(own, return_distance=False)[:, 1:] >= len(own)).mean(1)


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
