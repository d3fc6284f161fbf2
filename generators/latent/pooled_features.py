"""Generators that work on one short vector per window, and carry a change in it back to the real window.

A code cannot hold a waveform's phase or a sensor's noise, and a window decoded without them would be a blur.
"""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from augment.data.context import Label
from augment.generators.base import Conditions, Generator
from augment.generators.oversampling import NEIGHBOURS, nearest, refuse_lone_window
from augment.generators.samples import Samples, join
from augment.generators.transforms.vibration import PhaseShift
from augment.quality.gate.features import Units
from augment.signal.arrays import dc_and_ac
from augment.signal.spectra import log_spectrum, pooled

POINTS = 32
SPARSE_SHARE = 0.25
# The usual length of a move, as a share of the distance to a neighbour.
STEP_SHARE = 0.35


class Moves(NamedTuple):
    parents: np.ndarray  # (n, k) rows; the first is the window that moves
    steps: np.ndarray  # (n, values): the change in its features
    share: np.ndarray  # (n,): how far that is, as a share of the way to a neighbour


class PooledFeatureGenerator(Generator):
    """The features are each channel's pooled log spectrum for vibration, or pooled samples for process data."""

    def prepare(self, rng: np.random.Generator) -> None:
        classes = [self.X[self.y == label] for label in np.unique(self.y)]
        self.units = Units.fit(classes, self.rpm, self.context.kind)
        X = self.units.see(self.X, self.rpm).X.astype(np.float64)
        # Both are compressed, so that one violent fault does not dwarf the others.
        vibration = self.context.kind == "vibration"
        features = pooled(log_spectrum(X), POINTS) if vibration else np.arcsinh(pooled(X, POINTS))
        self.features = features.reshape(len(X), -1)

    @abstractmethod
    def moves(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> Moves:
        """Choose `count` changes to the windows of one cluster, which has two or more."""

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        groups, whole, parts = self.groups(), np.flatnonzero(self.y == label), []
        if len(whole) < 2:
            refuse_lone_window(label, self.options.method)
        for key, n in self.shares(label, count, rng).items():
            rows = groups[key] if len(groups[key]) > 1 else whole
            parents, steps, share = self.moves(rows, n, rng)
            parts.append(self.children(self._moved(parents[:, 0], steps, rows), parents, {"blend": share}))
        made = join(parts).take(rng.permutation(count))
        # A spectrum says nothing of phase, so any will do.
        return self.transform(made, PhaseShift(), rng) if self.context.kind == "vibration" else made

    def _moved(self, movers: np.ndarray, steps: np.ndarray, cluster: np.ndarray) -> np.ndarray:
        X, length = self.X[movers], self.X.shape[-1]
        start, steps = (values.reshape(*X.shape[:2], -1) for values in (self.features[movers], steps))
        if self.context.kind == "vibration":
            level, ac = dc_and_ac(X)
            spectrum = fft.rfft(ac)
            return level + fft.irfft(spectrum * np.exp(_spread(steps, spectrum.shape[-1]) / 2), length)
        change = self.units.unit * _spread(np.sinh(start + steps) - np.sinh(start), length)
        # What is the same in the whole cluster, such as a set point, stays.
        return X + change * (np.ptp(self.X[cluster], axis=0) > 0)


class SparseFilling(PooledFeatureGenerator):
    """After Zhu et al. 2022. Around each outlier lies a Gaussian cloud, shaped by the gaps to its neighbours."""

    def moves(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> Moves:
        features = self.features[rows]
        neighbours, distances = nearest(features)
        outliers = rng.choice(highest(distances.mean(1), SPARSE_SHARE), count)
        around = neighbours[outliers]
        weights = rng.normal(0, STEP_SHARE / around.shape[1] ** 0.5, around.shape)
        steps = np.einsum("nk,nkv->nv", weights, features[around] - features[outliers, None])
        return Moves(rows[np.c_[outliers, around]], steps, np.linalg.norm(weights, axis=1))


def highest(scores: np.ndarray, share: float) -> np.ndarray:
    """The rows of this top share of the scores. A small set gives a handful, or all would have one parent."""
    return np.argsort(-scores, kind="stable")[: max(round(share * len(scores)), NEIGHBOURS)]


def _spread(values: np.ndarray, size: int) -> np.ndarray:
    """Undo `pooled`, by straight lines between the middles of its runs."""
    return ndimage.zoom(values, (1, 1, size / values.shape[-1]), order=1, mode="nearest", grid_mode=True)
