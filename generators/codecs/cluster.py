"""What was measured of one cluster, and how new windows are drawn from it."""

from collections.abc import Callable

import numpy as np

from augment.data.context import Kind
from augment.generators.codecs import Encoding
from augment.generators.codecs.noise import colour_of, coloured
from augment.generators.codecs.process import ProcessCodec
from augment.generators.codecs.trajectories import Donor
from augment.generators.codecs.vibration import VibrationCodec
from augment.signal.spectra import nonzero

# Decoding matches statistics across a batch, so it needs some windows, and works best within the cache.
MIN_BATCH = 12
BATCH_VALUES = 2**16

Shaper = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # noise, guides, anchors to residuals


class ClusterModel:
    codec: VibrationCodec | ProcessCodec

    def __init__(self, X: np.ndarray, kind: Kind, donor: Donor | None) -> None:
        encoded = VibrationCodec.encode(X) if kind == "vibration" else ProcessCodec.encode(X, donor)
        self.codec, (guides, residuals) = encoded
        self._size, self._scale = len(X), residuals.std((0, 2))[:, None]
        self.encoding = Encoding(guides, residuals / nonzero(self._scale))
        self.colour = colour_of(self.encoding.residuals)

    def draw(self, count: int, rng: np.random.Generator, shaper: Shaper) -> tuple[np.ndarray, np.ndarray]:
        """Return new windows, and for each the anchor: the real one that gives it its speed or its trajectory."""
        anchors = np.resize(rng.permutation(self._size), max(count, MIN_BATCH))
        batches = max(len(anchors) // max(MIN_BATCH, BATCH_VALUES // self.colour[0].size), 1)
        parts = [self._draw_batch(batch, rng, shaper) for batch in np.array_split(anchors, batches)]
        return np.concatenate(parts)[:count], anchors[:count]

    def _draw_batch(self, anchors: np.ndarray, rng: np.random.Generator, shaper: Shaper) -> np.ndarray:
        guides, noise = self.codec.guide(anchors, rng), coloured(self.colour, len(anchors), rng)
        noise = np.pad(noise, ((0, 0), (0, 0), (guides.shape[-1] - noise.shape[-1], 0)), "symmetric")
        return self.codec.decode(Encoding(guides, shaper(noise, guides, anchors) * self._scale), anchors, rng)
