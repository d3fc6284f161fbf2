"""Networks with one output, trained by the diagnosers' loop."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from augment.models.diagnosis.adaptation_losses import Term
from augment.models.diagnosis.loop import RATE, train
from augment.models.diagnosis.networks import HIDDEN, Network
from augment.models.regression.base import Labelled, Method, Task
from augment.models.regression.lags import lag_means
from augment.models.regression.methods import NEED_TARGET
from augment.nn.devices import choose_device, seeded

STEPS = 800
MEMORY, LAG_BLOCKS = 32, 13
GENTLER = 3  # Fine-tuning takes this many times fewer steps, at a rate as many times lower.


class Lstm(nn.Module):
    """Its last output, for the latest samples, and its mean one, for slow trends."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.cells = nn.LSTM(channels, MEMORY, batch_first=True)

    def forward(self, X: Tensor) -> Tensor:
        outputs = self.cells(X.transpose(1, 2))[0]
        return torch.cat([outputs[:, -1], outputs.mean(1)], 1)


class Perceptron(Method):
    """One hidden layer on rows of features."""

    def fit(self, task: Task) -> None:
        sets = task.seen_as(self.inputs)
        self.state["shape"] = sets[0].X.shape[1:]
        with seeded(task.rng):
            network = self.new_network()
            term = Term(self.name, HIDDEN, 1) if self.name in NEED_TARGET else None
        self.teach(network, sets, task, term)
        self.state["weights"] = network.arrays()

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.trained.layer(self.inputs(X))[:, 0].numpy()

    def inputs(self, X: np.ndarray) -> np.ndarray:
        return X[:, None]

    def extractor(self) -> nn.Module:
        return nn.Flatten()

    def teach(
        self, network: Network, sets: list[Labelled], task: Task, term: Term | None, gentler: int = 1
    ) -> None:
        steps = max((task.steps or STEPS) // gentler, 1)
        target = None if term is None or task.target is None else self.inputs(task.target)
        train(
            network,
            list(sets),
            task.rng,
            steps=steps,
            rate=RATE / gentler,
            target=target,
            term=term,
            on_step=lambda step: task.progress("Training" if gentler == 1 else "Adapting", step, steps),
        )

    def new_network(self) -> Network:
        return Network("process", self.state["shape"], 1, self.extractor()).to(choose_device(self.device))

    @cached_property
    def trained(self) -> Network:
        with seeded(np.random.default_rng(0)):
            network = self.new_network()
        network.inherit(self.state["weights"], [0], [0], {})
        return network


class Recurrent(Perceptron):
    """An LSTM over the lag means, with the loss term that the method's name stands for, if any."""

    def inputs(self, X: np.ndarray) -> np.ndarray:
        return lag_means(X, LAG_BLOCKS)

    def extractor(self) -> nn.Module:
        return Lstm(self.state["shape"][0])


class FineTune(Recurrent):
    """Train on the source, and then gently on the labelled target alone."""

    def teach(
        self, network: Network, sets: list[Labelled], task: Task, term: Term | None, gentler: int = GENTLER
    ) -> None:
        super().teach(network, sets[:1], task, term)
        super().teach(network, sets[1:], task, term, gentler)
