"""A dense denoising autoencoder, for healthy states that lie along curves."""

import numpy as np
from torch import Tensor

from augment.models.detection.base import Scorer, Task
from augment.nn.dense import Dense, fit_dense, gaussian_like
from augment.nn.training import Losses
from augment.nn.weights import restored, weights_of

WIDTH, CODE = 64, 8
STEPS = 300
NOISE = 1.0


class Autoencoder(Scorer):
    def fit(self, profiles: np.ndarray, task: Task) -> None:
        F, rng = profiles.reshape(len(profiles), -1), task.rng
        network = _network(F.shape[1], rng)

        def losses(clean: Tensor) -> Losses:
            yield network, (network(clean + NOISE * gaussian_like(clean, rng)) - clean).square().mean()

        fit_dense([network], losses, [F], rng, task.steps or STEPS, self.device)
        self.state["weights"] = weights_of(network)

    def errors(self, profiles: np.ndarray) -> np.ndarray:
        F = profiles.reshape(len(profiles), -1)
        network = restored(_network(F.shape[1], np.random.default_rng(0)), self.state["weights"])
        return np.square(profiles - network.predict(F).reshape(profiles.shape)).mean(-1)


def _network(size: int, rng: np.random.Generator) -> Dense:
    return Dense([size, WIDTH, CODE, WIDTH, size], rng)
