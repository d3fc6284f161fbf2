"""Networks with one output, trained as the diagnosers' are."""

from functools import cached_property, partial

import numpy as np
import torch
from torch import Tensor, nn

from augment.models.regression.base import Method, Task
from augment.models.regression.lags import lag_means
from augment.models.regression.methods import NEED_TARGET
from augment.nn.adaptation import AdaptationLoss
from augment.nn.devices import choose_device, seeded
from augment.nn.networks import HIDDEN, Network
from augment.nn.supervised import fit_network
from augment.nn.weights import restored, weights_of

MEMORY, LAG_BLOCKS = 32, 13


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
            adaptation = None
            if self.name in NEED_TARGET and task.target is not None:
                adaptation = AdaptationLoss(self.name, HIDDEN, 1), self.inputs(task.target)
        fit = partial(fit_network, network, rng=task.rng, progress=task.progress, steps=task.steps)
        if self.name == "fine-tune":  # on the labelled target alone, after the source
            fit(sets[:1])
            fit(sets[1:], fine_tuning=True)
        else:
            fit(sets, adaptation=adaptation)
        self.state["weights"] = weights_of(network)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.trained.layer(self.inputs(X))[:, 0].numpy()

    def inputs(self, X: np.ndarray) -> np.ndarray:
        return X[:, None]

    def extractor(self) -> nn.Module:
        return nn.Flatten()

    def new_network(self) -> Network:
        return Network("process", self.state["shape"], 1, self.extractor()).to(choose_device(self.device))

    @cached_property
    def trained(self) -> Network:
        with seeded(np.random.default_rng(0)):
            return restored(self.new_network(), self.state["weights"])


class Recurrent(Perceptron):
    """An LSTM over the lag means, with the adaptation that the method's name stands for, if any."""

    def inputs(self, X: np.ndarray) -> np.ndarray:
        return lag_means(X, LAG_BLOCKS)

    def extractor(self) -> nn.Module:
        return Lstm(self.state["shape"][0])
