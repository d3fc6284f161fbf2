"""Keep each cluster's best generator, and tell when training has stopped paying."""

import torch
from torch import Tensor

from augment.generators.gan.networks import Generators, guides_of

DIRECTIONS = 32
PATIENCE = 4
MIN_GAIN = 0.01


class BestSoFar:
    """Scores generators by the sliced Wasserstein distance between their patches and real ones."""

    def __init__(self, generator: Generators, real: Tensor, inputs: Tensor) -> None:
        self._inputs, self._guides = inputs, guides_of(inputs, real.shape[-1]).flatten(2)
        # Along random directions everything looks Gaussian. Along real patches, impacts stand out.
        directions = torch.cat([real.flatten(2), self._guides], -1)[:, :DIRECTIONS]
        self._directions = torch.nn.functional.normalize(directions, dim=-1)
        self._real = self._slices(real)
        self.generator = Generators(generator.layers).requires_grad_(False)
        self.distances = self._distances(generator)
        self._history = [float(self.distances.mean())]

    def offer(self, generator: Generators) -> None:
        """Take its weights for every cluster in which they are the best yet."""
        distances = self._distances(generator)
        better = distances < self.distances
        for best, new in zip(self.generator.layers, generator.layers, strict=True):
            best.copy_(new.where(better[:, None, None], best))
        self.distances = torch.where(better, distances, self.distances)
        self._history.append(float(self.distances.mean()))

    @property
    def stalled(self) -> bool:
        history = self._history
        return len(history) > PATIENCE and history[-1] >= (1 - MIN_GAIN) * history[-1 - PATIENCE]

    def _distances(self, generator: Generators) -> Tensor:
        return (self._slices(generator(self._inputs)) - self._real).square().mean((1, 2)).sqrt()

    def _slices(self, patches: Tensor) -> Tensor:
        return (self._directions @ torch.cat([patches.flatten(2), self._guides], -1).mT).sort(-1).values
