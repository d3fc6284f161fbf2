"""Small dense networks, one per cluster, stacked so that a batched matrix product runs them all."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from augment.generators.codecs.neighbourhoods import NEIGHBOURS

NOISE, WIDTH = 8, 64
LENGTH_GAIN = 4  # The length varies far less than the weights do.


class Stack(nn.Module):
    """Copies of a (clusters, inputs, outputs) matrix and a (clusters, 1, outputs) bias per layer."""

    def __init__(self, weights: Iterable[Tensor]) -> None:
        super().__init__()
        self.layers = nn.ParameterList(tensor.detach().clone() for tensor in weights)

    @classmethod
    def random(cls, inputs: int, outputs: int, rng: np.random.Generator) -> Self:
        weights = []
        for before, after in pairwise([inputs, WIDTH, WIDTH, outputs]):
            matrix = rng.standard_normal((1, before, after), np.float32) / np.float32(before**0.5)
            weights += [torch.from_numpy(matrix), torch.zeros(1, 1, after)]
        return cls(weights)

    @classmethod
    def joined(cls, stacks: Sequence[Self]) -> Self:
        return cls(map(torch.cat, zip(*(stack.layers for stack in stacks), strict=True)))

    def forward(self, values: Tensor, guides: Tensor, which: slice = slice(None)) -> Tensor:
        """The outputs of some networks for their (clusters, batch, ...) values and guides."""
        weights, values = [tensor[which] for tensor in self.parameters()], torch.cat([values, guides], -1)
        for k in range(0, len(weights), 2):
            values = nn.functional.leaky_relu(values, 0.2) if k else values
            values = torch.baddbmm(weights[k + 1], values, weights[k])
        return values


class Generators(Stack):
    """From Gaussian noise and guides to codes."""

    @classmethod
    def new(cls, guides: int, rng: np.random.Generator) -> Self:
        return cls.random(NOISE + guides, NEIGHBOURS, rng)

    @torch.no_grad()
    def codes(self, which: int, guides: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Run one of the generators on fresh noise."""
        noise = torch.from_numpy(rng.standard_normal((1, len(guides), NOISE), np.float32))
        return self(noise, torch.from_numpy(guides)[None], slice(which, which + 1))[0].numpy()


class Critics(Stack):
    """From codes and guides to scores."""

    @classmethod
    def new(cls, guides: int, rng: np.random.Generator) -> Self:
        return cls.random(NEIGHBOURS + 2 + guides, 1, rng)

    def forward(self, values: Tensor, guides: Tensor, which: slice = slice(None)) -> Tensor:
        """It also sees the anchor's weight, and the length of all the weights, which sets a blend's variance."""
        every = torch.cat([values, -values.sum(-1, keepdim=True)], -1)
        length = torch.linalg.vector_norm(every, dim=-1, keepdim=True) - NEIGHBOURS * (NEIGHBOURS + 1) ** -0.5
        return super().forward(torch.cat([every, LENGTH_GAIN * length], -1), guides, which)[..., 0]
