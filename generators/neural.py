"""What the generators with networks share."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from torch import nn

from augment.core.progress import Progress
from augment.generators.base import Generator, Key
from augment.generators.codecs.neighbourhoods import GUIDES, Examples, Sampler
from augment.generators.surrogates import Surrogates
from augment.nn.dense import fit_dense
from augment.nn.training import Losses
from augment.nn.weights import restored


class NeuralGenerator(Generator):
    """`learn` returns the weights of a network like `build`'s, and `draw` finds them in `network`."""

    usual_steps: int

    def fit(self, *data: Any, **options: Any) -> Self:
        super().fit(*data, **options)
        self.network: Any = restored(self.build(np.random.default_rng(0)), self.weights).requires_grad_(False)
        return self

    @abstractmethod
    def build(self, rng: np.random.Generator) -> nn.Module:
        """The untrained network. It holds only what sampling needs."""

    @property
    def steps(self) -> int:
        return self.options.steps or self.usual_steps

    def balanced_rows(self) -> np.ndarray:
        """Rare classes are the point, so each is shown equally often."""
        members = [np.flatnonzero(self.y == label) for label in self.labels]
        return np.concatenate([np.resize(own, max(map(len, members))) for own in members])

    def train(
        self,
        networks: Sequence[nn.Module],
        losses: Callable[..., Losses],
        data: Sequence[np.ndarray],
        rng: np.random.Generator,
        progress: Progress,
        stage: str = "Training",
    ) -> None:
        """Train dense networks as the options ask."""
        steps, device = self.steps, self.options.device
        fit_dense(networks, losses, data, rng, steps, device, on_step=lambda n: progress(stage, n, steps))


class SharedNetwork(Surrogates, NeuralGenerator):
    """One network writes the codes of all clusters, and is told which it is writing for."""

    @property
    def conditions(self) -> int:
        return GUIDES + len(self.codecs)

    def given(self, key: Key, guides: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """All that the network is told."""
        which = np.tile([key == other for other in self.codecs], (len(guides), 1))
        return np.concatenate([guides, which], 1, dtype=np.float32)

    def pool(self, rng: np.random.Generator) -> Examples:
        """Every cluster's examples, with all that is given as their guides."""
        clusters = self.examples(rng).items()
        told = [own._replace(guides=self.given(key, own.guides, own.anchors)) for key, own in clusters]
        return Examples.mixed(told, rng)

    @abstractmethod
    def codes(self, given: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Run the network on fresh noise."""

    def sampler(self, key: Key, rng: np.random.Generator) -> Sampler:
        return lambda guides, anchors: self.codes(self.given(key, guides, anchors), rng)
