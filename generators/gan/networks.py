"""Small networks, one per cluster, stacked so that a batched matrix product runs them all."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor, nn

GENERATOR_WIDTH = 32
CRITIC_WIDTH = 64
SMOOTHING_FRAMES = (3, 13)


class Stack(nn.Module):
    """Copies of a (clusters, inputs, outputs) matrix and a (clusters, 1, outputs) bias per layer."""

    def __init__(self, weights: Iterable[Tensor]) -> None:
        super().__init__()
        self.layers = nn.ParameterList(tensor.detach().clone() for tensor in weights)

    @classmethod
    def random(cls, sizes: list[int], rng: np.random.Generator) -> Self:
        weights = []
        for inputs, outputs in pairwise(sizes):
            matrix = rng.standard_normal((1, inputs, outputs), np.float32) / np.float32(inputs**0.5)
            weights += [torch.from_numpy(matrix), torch.zeros(1, 1, outputs)]
        return cls(weights)

    @classmethod
    def joined(cls, stacks: Sequence[Self]) -> Self:
        return cls(map(torch.cat, zip(*(stack.layers for stack in stacks), strict=True)))

    def run(self, values: Tensor) -> Tensor:
        weights = list(self.parameters())
        for k in range(0, len(weights), 2):
            values = nn.functional.leaky_relu(values, 0.2) if k else values
            values = torch.baddbmm(weights[k + 1], values, weights[k])
        return values


class Generators(Stack):
    @classmethod
    def new(cls, features: int, guides: int, rng: np.random.Generator) -> Self:
        """One generator, which starts by passing its noise through unchanged."""
        inputs = (1 + len(SMOOTHING_FRAMES)) * features + guides
        generator = cls.random([inputs, GENERATOR_WIDTH, GENERATOR_WIDTH, 2 * features], rng)
        nn.init.zeros_(generator.layers[-2])
        return generator

    def forward(self, inputs: Tensor) -> Tensor:
        """Scale and shift the noise frame by frame, so that one network serves any window length."""
        gain, shift = self.run(inputs.flatten(1, -2)).unflatten(1, inputs.shape[1:-1]).chunk(2, -1)
        return torch.addcmul(shift, inputs[..., : gain.shape[-1]], 1 + gain)

    @torch.no_grad()
    def shape_noise(self, which: int, noise: np.ndarray, guides: np.ndarray) -> np.ndarray:
        """Run one of the generators on (n, features, frames) noise."""
        generator = Generators(tensor[which, None] for tensor in self.layers)
        return generator(torch.from_numpy(generator_inputs(noise, guides))[None])[0].mT.numpy()


class Critics(Stack):
    def forward(self, patches: Tensor, guides: Tensor) -> Tensor:
        """Score (clusters, batch, frames, features) patches, given the guides that they follow."""
        return self.run(torch.cat([patches.flatten(2), guides.flatten(2)], -1))[..., 0]


def generator_inputs(noise: np.ndarray, guides: np.ndarray) -> np.ndarray:
    """Per frame: the noise, its averages over the frames around, and the guide. (n, frames, inputs)."""
    around = [ndimage.uniform_filter1d(noise, frames) for frames in SMOOTHING_FRAMES]
    return np.concatenate([noise, *around, guides], 1, dtype=np.float32).swapaxes(1, 2)


def guides_of(inputs: Tensor, features: int) -> Tensor:
    return inputs[..., (1 + len(SMOOTHING_FRAMES)) * features :]
