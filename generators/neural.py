"""What the generators with networks share."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from torch import nn

from augment.core.progress import Progress
from augment.generators.base import Generator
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
