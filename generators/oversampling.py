"""Generators that blend neighbouring windows of a class."""

import logging
from dataclasses import replace
from typing import NoReturn

import numpy as np
from imblearn import over_sampling
from imblearn.base import BaseSampler
from scipy import fft

from generators.barycentre import barycentre
from generators.base import Conditions, Generator
from generators.samples import Samples, join
from generators.transforms.amplitude import Noise
from quality.arrays import at_samples, level_and_swing, rms, to_unit_rms
from quality.context import Label
from quality.errors import InputError
from quality.gate.sight import Units
from quality.views import channel_spread, nonzero

NEIGHBOURS = 5
PAIRS_PER_WINDOW = 32
# Small enough to move no neighbour, and large enough for float64 to keep.
TAG = 1e-9
WARPING_BAND = 8
# tslearn holds a full matrix of sample pairs.
LONGEST_AVERAGED = 4096

log = logging.getLogger("augment")


class Smote(Generator):
    """Interpolate between a window and a near neighbour (Chawla et al. 2002).

    imbalanced-learn chooses the pairs. For vibration it does so in a view that is blind to phase, and the
    pair is then aligned, since windows of unrelated phase would cancel.

    >>> from quality.context import Context
    >>> X = np.array([[[0, 0, 0, 0]], [[2, 2, 2, 4]]])
    >>> made = Smote().fit(X, np.zeros(2), Context("process")).sample({0: 5}, np.random.default_rng(0))
    >>> bool((made.X[..., 3] == 2 * made.X[..., 0]).all())
    True
    """

    def prepare(self, rng: np.random.Generator) -> None:
        self.aligns = self.options.align and self.context.kind == "vibration"
        seen = Units.fit([self.X[self.y == c] for c in np.unique(self.y)], self.rpm, self.context.kind).see(
            self.X, self.rpm
        )
        features = seen.features if self.aligns else seen.X.reshape(len(seen), -1).astype(np.float64)
        self.pairs, even = {}, []
        for (label, number), rows in self.groups().items():
            rows = rows if len(rows) > 1 else np.flatnonzero(self.y == label)
            if len(rows) > 1:
                own, others, seed = features[rows], features[self.y != label], int(rng.integers(2**31))
                pairs = _pairs_by(self._sampler(len(own)), own, others, seed)
                if not len(pairs):
                    even.append(str(label))
                    pairs = _pairs_by(Smote._sampler(self, len(own)), own, others, seed)
                self.pairs[label, number] = rows[pairs]
        if even:
            log.warning(
                f"No window of {', '.join(dict.fromkeys(even))} lies on a border with another class, so "
                f"{self.options.method} gives them even weights, as SMOTE does."
            )

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        pairs, share = nearer_first(self._draw_pairs(label, count, rng), rng.random(count))
        first, second = self.X[pairs[:, 0]], self.X[pairs[:, 1]]
        return self.children(self._blend(first, second, share[:, None, None]), pairs, {"blend": share})

    def as_recorded(self, X: np.ndarray) -> np.ndarray:
        # Where every channel is whole, the numbers are a converter's counts, and rounding would only add noise.
        return X if self.instruments.whole.all() else super().as_recorded(X)

    def _sampler(self, size: int) -> BaseSampler:
        return over_sampling.SMOTE(k_neighbors=min(NEIGHBOURS, size - 1))

    def _draw_pairs(self, label: Label, count: int, rng: np.random.Generator) -> np.ndarray:
        shares = self.shares(label, count, rng)
        if not shares.keys() <= self.pairs.keys():
            refuse_lone_window(label, self.options.method)
        return rng.permutation(np.concatenate([rng.choice(self.pairs[key], n) for key, n in shares.items()]))

    def _blend(self, first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
        if not self.aligns:
            return first + share * (second - first)
        level, swing = level_and_swing(first + share * (aligned(second, first) - first))
        loudness = (1 - share) * rms(level_and_swing(first)[1]) + share * rms(level_and_swing(second)[1])
        return level + loudness * to_unit_rms(swing)


class BorderlineSmote(Smote):
    """SMOTE from the windows that have other classes for half their neighbours (Han et al. 2005)."""

    def _sampler(self, size: int) -> BaseSampler:
        # With more neighbours than the class has windows, every one of them would seem to be on a border.
        return over_sampling.BorderlineSMOTE(
            k_neighbors=min(NEIGHBOURS, size - 1), m_neighbors=min(10, size - 1)
        )


class Adasyn(Smote):
    """SMOTE in proportion to how many of a window's neighbours are of other classes (He et al. 2008)."""

    def _sampler(self, size: int) -> BaseSampler:
        return over_sampling.ADASYN(n_neighbors=min(NEIGHBOURS, size - 1))


class SmoteWithNoise(Smote):
    """Half the windows by SMOTE, and half by adding Gaussian noise to real ones (Martins et al. 2023)."""

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        blends = super().draw(label, count, rng, conditions)
        kin = blends.parents[count // 2 :, :1]
        noisy = self.transform(self.children(self.X[kin[:, 0]], kin), Noise(), rng)
        noisy = replace(noisy, X=self.instruments.report(noisy.X))
        return join([blends.take(np.arange(count // 2)), noisy]).take(rng.permutation(count))


class BarycentreAveraging(Smote):
    """The weighted DTW barycentre of a window and two near neighbours (Forestier et al. 2017)."""

    def prepare(self, rng: np.random.Generator) -> None:
        if self.X.shape[-1] > LONGEST_AVERAGED:
            raise InputError(
                f"dba takes windows of up to {LONGEST_AVERAGED} samples; lower --window, or use smote"
            )
        super().prepare(rng)

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        pairs, pool = self._draw_pairs(label, count, rng), np.concatenate(list(self.pairs.values()))
        parents = np.c_[pairs, [rng.choice(pool[(pool == row).any(1)].ravel()) for row in pairs[:, 0]]]
        weights = -np.sort(-rng.dirichlet(np.ones(3), count))
        X = np.array([self._average(self.X[kin], own) for kin, own in zip(parents, weights, strict=True)])
        return self.children(X, parents, {"blend": 1 - weights[:, 0]})

    def _average(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        X = aligned(X, X[:1]) if self.aligns else X
        origin, unit = X[0, :, :1].astype(float), nonzero(channel_spread(X))
        return origin + unit * barycentre(
            (X - origin) / unit, weights, min(X.shape[-1] // 10 + 1, WARPING_BAND)
        )


def nearer_first(pairs: np.ndarray, share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same blends, told from the nearer end of each pair, which is the closest kin."""
    return np.where(share[:, None] > 0.5, pairs[:, ::-1], pairs), np.minimum(share, 1 - share)


def refuse_lone_window(label: Label, method: str) -> NoReturn:
    raise InputError(
        f"class {label} has one window, and {method} blends two; use the default method, "
        "or a transform such as noise"
    )


def aligned(X: np.ndarray, to: np.ndarray) -> np.ndarray:
    """Rotate each window to where it correlates best with its partner."""
    mine, theirs = (fft.rfft(to_unit_rms(level_and_swing(own)[1])) for own in (X, to))
    lags = fft.irfft((mine * theirs.conj()).sum(1), X.shape[-1]).argmax(-1)
    return at_samples(X, (np.arange(X.shape[-1]) + lags[:, None]) % X.shape[-1])


def _pairs_by(sampler: BaseSampler, own: np.ndarray, others: np.ndarray, seed: int) -> np.ndarray:
    """The (pairs, 2) rows of `own` that a sampler blends, or none if it finds no border.

    Samplers return no parents, so each window carries a tiny tag in a column of its own.
    """
    far = 3 * np.abs(own).max() + np.ones((1, own.shape[1]))  # Samplers refuse a single class.
    features = np.concatenate([own, others, far])
    # Distances are the same in the span of the windows, which is often far smaller.
    features = np.transpose(np.linalg.qr(features.T, "r")) if len(features) < features.shape[1] else features
    tagged = np.c_[TAG * np.eye(len(features), len(own)), features]
    sampler.set_params(sampling_strategy={True: (PAIRS_PER_WINDOW + 1) * len(own)}, random_state=seed)
    try:
        blends = sampler.fit_resample(tagged, np.arange(len(tagged)) < len(own))[0][len(tagged) :]
    except RuntimeError:  # ADASYN's way of saying that no neighbour is of another class
        return np.empty((0, 2), int)
    return np.argsort(-blends[:, : len(own)])[:, :2]
