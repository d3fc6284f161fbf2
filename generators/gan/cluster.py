"""One cluster's generator: what was measured of its windows, and the network trained on them."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import torch

from generators.gan.codec import Encoding
from generators.gan.networks import generate, generator_inputs
from generators.gan.noise import colour_of, coloured
from generators.gan.process import ProcessCodec
from generators.gan.vibration import VibrationCodec
from quality.context import Kind, Label
from quality.views import nonzero

# Decoding matches statistics across a batch, so it needs some windows, and works best within the cache.
MIN_BATCH = 12
BATCH_VALUES = 2**16


@dataclass(frozen=True)
class ClusterModel:
    label: Label
    number: int
    size: int  # the cluster's real windows
    members: np.ndarray  # the rows of those that the codec holds
    codec: VibrationCodec | ProcessCodec
    colour: np.ndarray  # of the real departures, in units of `scale`
    scale: np.ndarray  # (features, 1)
    weights: list[np.ndarray] = field(default_factory=list)

    @classmethod
    def measure(
        cls,
        X: np.ndarray,
        kind: Kind,
        *,
        label: Label,
        number: int,
        size: int,
        members: np.ndarray,
        donor: np.ndarray | None,
    ) -> tuple[Self, Encoding]:
        """Return the model without weights, and the series that will train them."""
        codec: VibrationCodec | ProcessCodec
        if kind == "vibration":
            codec, encoding = VibrationCodec.encode(X[members])
        else:
            codec, encoding = ProcessCodec.encode(X[members], None if donor is None else X[donor])
        scale = encoding.departures.std((0, 2))[:, None]
        departures = encoding.departures / nonzero(scale)
        model = cls(label, number, size, members, codec, colour_of(departures), scale)
        return model, Encoding(encoding.guides, departures)

    def draw(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Return new windows, and for each the member that it takes its pace or its course from."""
        anchors = np.resize(rng.permutation(len(self.members)), max(count, MIN_BATCH))
        batches = max(len(anchors) // max(MIN_BATCH, BATCH_VALUES // self.colour[0].size), 1)
        X = np.concatenate([self._draw_batch(batch, rng) for batch in np.array_split(anchors, batches)])
        return X[:count], anchors[:count]

    def _draw_batch(self, anchors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        guides = self.codec.guide(anchors, rng)
        noise = coloured(self.colour, len(anchors), rng)
        noise = np.pad(noise, ((0, 0), (0, 0), (guides.shape[-1] - noise.shape[-1], 0)), "symmetric")
        weights = [torch.tensor(matrix[None]) for matrix in self.weights]
        departures = generate(weights, torch.from_numpy(generator_inputs(noise, guides))[None])[0].mT.numpy()
        return self.codec.decode(Encoding(guides, departures * self.scale), anchors, rng)
