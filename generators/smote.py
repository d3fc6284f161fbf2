"""imbalanced-learn's oversamplers, on windows.

A sampler chooses the pairs and their shares in a small view of the windows. Each row of that view carries a tiny
one-hot tag, which is interpolated along with it, and so tells the parents and their weights afterwards.
"""

import logging
from dataclasses import replace

import numpy as np
from imblearn import over_sampling
from imblearn.over_sampling.base import BaseOverSampler
from sklearn.base import clone
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neighbors import NearestNeighbors

from augment.core.errors import InputError
from augment.data.context import Label
from augment.generators.base import Conditions
from augment.generators.oversampling import NEIGHBOURS, Blending, aligned
from augment.generators.samples import Samples, join
from augment.generators.transforms.amplitude import Noise
from augment.signal.arrays import dc_and_ac, rms, to_unit_rms

BORDER_NEIGHBOURS = 10
TAG = 1e-12  # too small to change which rows are neighbours
NOT_INTERPOLATING = (over_sampling.RandomOverSampler, over_sampling.SMOTEN, over_sampling.SMOTENC)

log = logging.getLogger("augment")


class Smote(Blending):
    """Interpolate between a window and a near neighbour (Chawla et al. 2002).

    >>> from augment.data.context import Context
    >>> X = np.array([[[0, 0, 0, 0]], [[2, 2, 2, 4]]])
    >>> made = Smote().fit(X, np.zeros(2), Context("process")).sample({0: 5}, np.random.default_rng(0))
    >>> bool((made.X[..., 3] == 2 * made.X[..., 0]).all())
    True
    """

    def sampler(self, windows: int) -> BaseOverSampler:
        """The sampler for a cluster of so many windows."""
        return _plain(windows)

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        parts = [self._from(self.members[key], n, rng) for key, n in self.shares(label, count, rng).items()]
        return parts[0] if len(parts) == 1 else join(parts).take(rng.permutation(count))

    def _from(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> Samples:
        sampler = self.sampler(len(rows))
        around = rows if type(sampler) is over_sampling.SMOTE else np.r_[rows, self._rivals(rows)]
        tagged = np.c_[_compact(self.features[around]), TAG * np.eye(len(around))]
        weights = self._resampled(sampler, tagged, len(rows), count, rng)[:, -len(around) :] / TAG
        # The first parent is the nearer of the class's own windows.
        first = weights[:, : len(rows)].argmax(1)
        weights[np.arange(count), first] = 0
        second = np.abs(weights).argmax(1)
        pairs, share = around[np.c_[first, second]], weights[np.arange(count), second]
        X = self._blend(self.X[pairs[:, 0]], self.X[pairs[:, 1]], share[:, None, None])
        return self.children(X, pairs, {"blend": share})

    def _resampled(
        self, sampler: BaseOverSampler, F: np.ndarray, own: int, count: int, rng: np.random.Generator
    ) -> np.ndarray:
        """`count` new rows of the class that has the first `own`."""
        try:
            made = new_rows(sampler, F, own, count, rng)
        except RuntimeError:  # ADASYN's way to say that there is no border
            made = F[:0]
        if len(made):
            return made
        log.warning(
            f"A class borders on no other, so {self.options.method} gives its windows even weights, as SMOTE does."
        )
        return new_rows(_plain(own), F, own, count, rng)

    def _rivals(self, rows: np.ndarray) -> np.ndarray:
        """The windows of other classes that can be among these ones' neighbours."""
        others = np.flatnonzero(self.y != self.y[rows[0]])
        if len(others) <= BORDER_NEIGHBOURS:
            return others
        search = NearestNeighbors(n_neighbors=BORDER_NEIGHBOURS).fit(self.features[others])
        return others[np.unique(search.kneighbors(self.features[rows], return_distance=False))]

    def _blend(self, first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
        if not self.aligns:
            return first + share.astype(first.dtype) * (second - first)
        level, ac = dc_and_ac(first + share * (aligned(second, first) - first))
        size = (1 - share) * rms(dc_and_ac(first)[1]) + share * rms(dc_and_ac(second)[1])
        return level + size * to_unit_rms(ac)


class BorderlineSmote(Smote):
    """SMOTE from the windows that have other classes for half their neighbours (Han et al. 2005)."""

    def sampler(self, windows: int) -> BaseOverSampler:
        return over_sampling.BorderlineSMOTE(
            k_neighbors=min(NEIGHBOURS, windows - 1), m_neighbors=min(BORDER_NEIGHBOURS, windows - 1)
        )


class Adasyn(Smote):
    """SMOTE in proportion to how many of a window's neighbours are of other classes (He et al. 2008)."""

    def sampler(self, windows: int) -> BaseOverSampler:
        return over_sampling.ADASYN(n_neighbors=min(NEIGHBOURS, windows - 1))


class SmoteWithNoise(Smote):
    """Half the windows by SMOTE, and half by adding Gaussian noise to real ones (Martins et al. 2023)."""

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        blends = super().draw(label, count, rng, conditions)
        rows = blends.parents[count // 2 :, :1]
        noisy = self.transform(self.children(self.X[rows[:, 0]], rows), Noise(), rng)
        noisy = replace(noisy, X=self.instruments.report(noisy.X))
        return join([blends.take(np.arange(count // 2)), noisy]).take(rng.permutation(count))


class OwnSampler(Smote):
    """The user's oversampler, with its own settings. One that does not interpolate gets the samples themselves."""

    def sampler(self, windows: int) -> BaseOverSampler:
        if not isinstance(self.options.sampler, BaseOverSampler):
            raise InputError(
                f"--method is a name or one of imbalanced-learn's oversamplers, not {self.options.method}"
            )
        return clone(self.options.sampler)

    def _from(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> Samples:
        if not isinstance(self.options.sampler, NOT_INTERPOLATING):
            return super()._from(rows, count, rng)
        flat = self.X[rows].reshape(len(rows), -1)
        made = self._resampled(self.sampler(len(rows)), flat, len(rows), count, rng)
        parents = rows[pairwise_distances_argmin(made, flat), None]
        return self.children(made.reshape(count, *self.X.shape[1:]), parents)

    def _resampled(
        self, sampler: BaseOverSampler, F: np.ndarray, own: int, count: int, rng: np.random.Generator
    ) -> np.ndarray:
        try:
            return super()._resampled(sampler, F, own, count, rng)
        except ValueError as error:
            raise InputError(f"{self.options.method} cannot oversample {own} windows: {error}") from error


def new_rows(
    sampler: BaseOverSampler, F: np.ndarray, own: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """`count` rows, or none if the sampler makes none."""
    if own == len(F):  # Samplers refuse a single class, so a distant row stands for a second.
        F = np.r_[F, F[:1] + 10 * np.ptp(F) + 1]
    # ADASYN rounds each window's share, and so may fall short by up to half a row for each.
    sampler.set_params(sampling_strategy={1: 2 * own + count}, random_state=int(rng.integers(2**32)))
    made = sampler.fit_resample(F, (np.arange(len(F)) < own).astype(int))[0][len(F) :]
    return made[rng.permutation(len(made))[:count]]


def _plain(windows: int) -> BaseOverSampler:
    return over_sampling.SMOTE(k_neighbors=min(NEIGHBOURS, windows - 1))


def _compact(F: np.ndarray) -> np.ndarray:
    """Rows at the same distances from each other, with no more columns than there are rows."""
    F = F - F.mean(0, dtype=np.float64)
    if F.shape[1] <= len(F):
        return F
    values, vectors = np.linalg.eigh(F @ F.T)
    return vectors * np.sqrt(values.clip(0))
