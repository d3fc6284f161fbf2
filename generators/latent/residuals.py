"""Generators whose network writes all of a window's residuals, a short patch at a time, from codes."""

from abc import abstractmethod
from typing import Any

import numpy as np

from augment.core.progress import Progress
from augment.generators.base import Weights
from augment.generators.codecs.cluster import Shaper
from augment.generators.codecs.noise import colour_of, coloured
from augment.generators.gan.patches import PATCH_VALUES
from augment.generators.neural import NeuralGenerator
from augment.generators.surrogates import Key, Surrogates
from augment.nn.weights import weights_of

POOL_PATCHES = 8192
WIDTH = 128

# Real patches as flat rows, and what is given with each: its guides, then a one-hot code of its cluster.
Pool = list[np.ndarray]


class PatchGenerator(NeuralGenerator, Surrogates):
    """One network serves all clusters and any window length. A subclass trains it, encodes and decodes.

    Independent codes would make each patch a stranger to the next, and a window would lose its level and its
    slow variation. So new codes are Gaussian with the spectra that the cluster's real codes have along a window.
    """

    def prepare(self, rng: np.random.Generator) -> None:
        super().prepare(rng)
        guides, residuals = next(iter(self.models.values())).encoding
        _, self.features, frames = residuals.shape
        self.patch_frames = int(np.clip(PATCH_VALUES // self.features, 1, max(frames // 4, 1)))
        self.size = self.features * self.patch_frames
        self.conditions = guides.shape[1] * self.patch_frames + len(self.models)

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        parts = []
        for key, model in self.models.items():
            n, _, frames = model.encoding.residuals.shape
            size = (-(-POOL_PATCHES // len(self.models)), 1)
            rows, starts = rng.integers(n, size=size), rng.integers(frames - self.patch_frames + 1, size=size)
            times = starts + np.arange(self.patch_frames)
            guides, residuals = (series[rows, :, times].swapaxes(1, 2) for series in model.encoding)
            parts.append((self._patches(residuals)[:, 0], self._given(guides, key)[:, 0]))
        network, pool = self.build(rng), [np.concatenate(own) for own in zip(*parts, strict=True)]
        self.fit_patches(network, pool, rng, progress)
        return weights_of(network)

    @property
    def width(self) -> int:
        return max(WIDTH, 2 * self.size)

    @abstractmethod
    def fit_patches(self, network: Any, pool: Pool, rng: np.random.Generator, progress: Progress) -> None:
        """Train the network that `build` made."""

    @abstractmethod
    def encode(self, patches: np.ndarray, given: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The codes of (..., values) real patches."""

    @abstractmethod
    def decode(self, codes: np.ndarray, given: np.ndarray) -> np.ndarray:
        """The patches that (..., values) codes stand for."""

    def shaper(self, key: Key, rng: np.random.Generator) -> Shaper:
        guides, residuals = self.models[key].encoding
        known = self.encode(self._patches(residuals), self._given(guides, key), rng).swapaxes(1, 2)
        centre = known.mean((0, 2))[:, None]
        colour = colour_of(known - centre)

        def write(noise: np.ndarray, guides: np.ndarray, anchors: np.ndarray) -> np.ndarray:
            given = self._given(guides, key)
            codes = _extended(centre + coloured(colour, len(given), rng), given.shape[1])
            frames = self.decode(codes.swapaxes(1, 2), given).reshape(len(given), -1, self.features)
            return frames[:, : guides.shape[-1]].swapaxes(1, 2)

        return write

    def _patches(self, series: np.ndarray) -> np.ndarray:
        """Cut (n, features, frames) series into (n, patches, values)."""
        count = -(-series.shape[-1] // self.patch_frames)
        return _extended(series, count * self.patch_frames).swapaxes(1, 2).reshape(len(series), count, -1)

    def _given(self, guides: np.ndarray, key: Key) -> np.ndarray:
        patches = self._patches(guides)
        which = np.tile([key == other for other in self.models], (*patches.shape[:2], 1))
        return np.concatenate([patches, which], -1, dtype=np.float32)


def _extended(series: np.ndarray, length: int) -> np.ndarray:
    return np.pad(series, ((0, 0), (0, 0), (0, length - series.shape[-1])), "symmetric")
