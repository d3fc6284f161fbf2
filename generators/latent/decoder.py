"""Generators whose dense network decodes standard normal noise into the weights of a blend."""

from abc import abstractmethod
from typing import Any

import numpy as np

from augment.core.progress import Progress
from augment.generators.base import Weights
from augment.generators.codecs.neighbourhoods import NEIGHBOURS
from augment.generators.neural import SharedNetwork
from augment.nn.weights import weights_of

SIZE, WIDTH = NEIGHBOURS, 96

Pool = list[np.ndarray]  # Real codes, and what is given with each.


class NoiseDecoder(SharedNetwork):
    """A subclass builds its network, trains it, and decodes."""

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        network, examples = self.build(rng), self.pool(rng)
        self.fit_codes(network, [examples.codes, examples.guides], rng, progress)
        return weights_of(network)

    def codes(self, given: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.decode(rng.standard_normal((len(given), SIZE), np.float32), given)

    @abstractmethod
    def fit_codes(self, network: Any, pool: Pool, rng: np.random.Generator, progress: Progress) -> None:
        """Train the network that `build` made."""

    @abstractmethod
    def decode(self, noise: np.ndarray, given: np.ndarray) -> np.ndarray:
        """The codes that this noise stands for."""
