"""A real signal, the anchor, and its aligned real neighbours: the basis on which a network writes a new one.

Ten windows are too few to learn a waveform from, and noise under a learned envelope is easily told from real
impacts. So the waveforms are measured, and the networks learn which blends of them pass for real.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from augment.signal.arrays import to_unit_rms
from augment.signal.spectra import amplitudes, centred, log_spectrum, nonzero, pooled

NEIGHBOURS = 7
GUIDES = 4 * NEIGHBOURS
# A code is the neighbours' weights, about an equal share and in a unit that gives them a variance near 1.
EQUAL_SHARE, CODE_UNIT = 1 / (NEIGHBOURS + 1), NEIGHBOURS**-0.5
CANDIDATES, KEPT = 64, 8
ENCODED_ANCHORS, ENCODED_VALUES, BATCH_VALUES = 64, 2**18, 2**19
BANDS = QUANTILES = 16
CURVE_POINTS = 8
# A new signal differs from every real one by this share of the anchor's difference from its nearest neighbour.
NOVELTY = 0.3
# A neighbour further off than this many times the usual nearest one is in another state.
REACH = 1.5
MIXED_ROWS = 2**14

# From (n, GUIDES) guides, and the rows of their anchor windows, to new (n, NEIGHBOURS) codes.
Sampler = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Examples(NamedTuple):
    """What a network learns from. Each row has a code of one real signal."""

    codes: np.ndarray  # (n, NEIGHBOURS)
    guides: np.ndarray  # (n, GUIDES)
    curves: np.ndarray  # (n, NEIGHBOURS, CURVE_POINTS): the gaps where they differ most, for TRH
    anchors: np.ndarray  # (n,)

    def take(self, rows: np.ndarray) -> Examples:
        return Examples(*(values[rows] for values in self))

    @classmethod
    def mixed(cls, clusters: Sequence[Examples], rng: np.random.Generator) -> Examples:
        """An equal share of every cluster's, for one network."""
        share = min(max(len(own.codes) for own in clusters), -(-MIXED_ROWS // len(clusters)))
        parts = [own.take(np.resize(rng.permutation(len(own.codes)), share)) for own in clusters]
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Neighbourhoods:
    """(n, channels, length) anchors, and the (n, NEIGHBOURS, channels, length) gaps to their neighbours."""

    def __init__(self, anchors: np.ndarray, gaps: np.ndarray, least_mismatch: float = 0.0) -> None:
        self.anchors, self.gaps = anchors.astype(np.float32), gaps.astype(np.float32, copy=False)
        self._least_mismatch = max(least_mismatch, 1e-9)
        self.guides = np.concatenate(
            [self._guides(rows) for rows in self._batches(np.arange(len(anchors)), NEIGHBOURS)]
        )

    def weights(self, sampler: Sampler, rows: np.ndarray, windows: np.ndarray) -> np.ndarray:
        """The sampler's (rows, NEIGHBOURS) weights. `windows` are those that the rows' anchors come from."""
        return EQUAL_SHARE + CODE_UNIT * sampler(self.guides[rows], windows)

    def blends(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The (rows, k, channels, length) signals that (rows, k, NEIGHBOURS) weights make."""
        moves = weights @ self.gaps[rows].reshape(len(rows), NEIGHBOURS, -1)
        return self.anchors[rows, None] + moves.reshape(*moves.shape[:2], *self.anchors.shape[1:])

    def examples(self, windows: np.ndarray, rng: np.random.Generator) -> Examples:
        """Encode the anchors, by analysis by synthesis. A few are encoded several times, and of many, a sample.

        An anchor's codes are those of the random blends that best match its statistics, without being a copy.
        """
        count = np.clip(ENCODED_VALUES // self.anchors[0].size, KEPT, max(len(windows), ENCODED_ANCHORS))
        rows = np.resize(rng.permutation(len(windows)), count)
        batches = self._batches(rows, CANDIDATES)
        members = np.concatenate([_statistics(self._members(batch)) for batch in batches])
        unit = nonzero(np.sqrt(np.square(members[:, 1:] - members[:, :1]).mean((0, 1))))
        weights = np.concatenate([self._encode(batch, unit, rng) for batch in batches])
        codes, each = (weights.reshape(-1, NEIGHBOURS) - EQUAL_SHARE) / CODE_UNIT, rows.repeat(KEPT)
        return Examples(codes, self.guides[each], self._curves(rows).repeat(KEPT, 0), windows[each])

    def _encode(self, rows: np.ndarray, unit: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        weights, real = candidates(len(rows), rng), shapes(self._members(rows))
        blends = self.blends(rows, weights)
        errors = np.abs((_statistics(blends) - _statistics(self.anchors[rows, None])) / unit).mean(-1)
        least = np.maximum(NOVELTY * mismatch(real[:, :1], real[:, 1:]).min(-1), self._least_mismatch)
        novelty = np.minimum(mismatch(shapes(blends), real).min(-1) / least, 1)
        return np.take_along_axis(weights, np.lexsort([errors, -novelty])[:, :KEPT, None], 1)

    def _guides(self, rows: np.ndarray) -> np.ndarray:
        """Per neighbour: how far off it is, how far it lies with the others, its RMS and its peak."""
        flat, ac = self.gaps[rows].reshape(len(rows), NEIGHBOURS, -1), centred(self._members(rows))
        sizes, directions = np.linalg.norm(flat, axis=-1), to_unit_rms(flat)
        rms, peak = (np.log(nonzero(own)) for own in (ac.std((2, 3)), np.abs(ac).max((2, 3))))
        parts = (
            np.log(sizes / nonzero(sizes.mean(1, keepdims=True)) + 0.01),
            np.matvec(directions, directions.mean(1)) / flat.shape[-1] - 0.5,
            rms[:, 1:] - rms[:, :1],
            peak[:, 1:] - peak[:, :1],
        )
        return np.tanh(3 * np.concatenate(parts, 1, dtype=np.float32))

    def _curves(self, rows: np.ndarray) -> np.ndarray:
        gaps, length = self.gaps[rows], self.gaps.shape[-1]
        channel, time = np.divmod(gaps.var(1).reshape(len(rows), -1).argmax(1), length)
        times = np.clip(time[:, None] + np.arange(CURVE_POINTS) - CURVE_POINTS // 2, 0, length - 1)
        curves = gaps[np.arange(len(rows))[:, None], :, channel[:, None], times].mT
        return CODE_UNIT * curves / nonzero(np.sqrt(np.square(curves).mean((1, 2), keepdims=True)))

    def _members(self, rows: np.ndarray) -> np.ndarray:
        """Each anchor, then its neighbours."""
        return self.anchors[rows, None] + np.pad(self.gaps[rows], ((0, 0), (1, 0), (0, 0), (0, 0)))

    def _batches(self, rows: np.ndarray, signals_each: int) -> list[np.ndarray]:
        size = max(BATCH_VALUES // (signals_each * self.anchors[0].size), 1)
        return np.split(rows, range(size, len(rows), size))


def within_reach(gaps: np.ndarray) -> np.ndarray:
    """Shorten the gaps to far neighbours, which come last. A blend of two states would be neither."""
    sizes = np.sqrt(np.square(gaps).sum((2, 3), keepdims=True))
    return gaps * np.minimum(REACH * np.median(sizes[:, 0]) / nonzero(sizes), 1)


def gaussian_codes(count: int, rng: np.random.Generator) -> np.ndarray:
    """Codes of Gaussian signals with the mean and the covariance of their neighbourhoods."""
    return centred(rng.standard_normal((count, NEIGHBOURS + 1), np.float32))[:, 1:]


def shapes(X: np.ndarray) -> np.ndarray:
    """(..., channels, length) signals as vectors of length 1, in which every moving channel weighs the same."""
    flat = to_unit_rms(centred(X - X[..., :1])).reshape(*X.shape[:-2], -1)
    return to_unit_rms(flat) / flat.shape[-1] ** 0.5


def mismatch(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """1 less the correlation of each pair of `shapes`."""
    return 1 - first @ second.mT


def candidates(count: int, rng: np.random.Generator) -> np.ndarray:
    """Weights that sum to 1 with the anchor's, as do their squares: they keep both the mean and the variance."""
    size = count, CANDIDATES, NEIGHBOURS + 1
    used = rng.random(size) < rng.uniform(0.3, 1, (*size[:2], 1))
    used[..., 0] = True
    np.put_along_axis(used, 1 + rng.random(size)[..., 1:].argsort()[..., :2], True, -1)
    draws, number = rng.standard_normal(size), used.sum(-1, keepdims=True)
    draws[..., 0] += rng.uniform(0, 3, size[:2])
    draws = used * (draws - (used * draws).sum(-1, keepdims=True) / number)
    weights = used / number + draws * np.sqrt(1 - 1 / number) / np.linalg.norm(draws, axis=-1, keepdims=True)
    return weights[..., 1:].astype(np.float32)


def _statistics(X: np.ndarray) -> np.ndarray:
    """Each channel's level, amplitude distribution and coarse spectrum. They are blind to phase."""
    parts = X.mean(-1, keepdims=True), pooled(amplitudes(X), QUANTILES), log_spectrum(X, BANDS)
    return np.concatenate(parts, -1).reshape(*X.shape[:-2], -1)
