"""A dense denoising autoencoder, for healthy states that lie along curves."""

import numpy as np
from torch import Tensor

from augment.generators.latent.networks import (
    Objective,
    dense,
    from_arrays,
    gaussian_like,
    run,
    to_arrays,
    train,
)
from augment.models.detection.base import Scorer, Task

WIDTH, CODE = 64, 8
STEPS = 300
NOISE = 1.0


class Autoencoder(Scorer):
    def fit(self, profiles: np.ndarray, task: Task) -> None:
        F, rng = profiles.reshape(len(profiles), -1), task.rng
        network = dense([F.shape[1], WIDTH, CODE, WIDTH, F.shape[1]], rng)

        def loss(clean: Tensor) -> Tensor:
            return (network(clean + NOISE * gaussian_like(clean, rng)) - clean).square().mean()

        train([Objective(network, loss)], [F], rng, steps=task.steps or STEPS, device=self.device)
        self.state["weights"] = to_arrays(autoencoder=network)

    def errors(self, profiles: np.ndarray) -> np.ndarray:
        rebuilt = run(from_arrays(self.state["weights"], "autoencoder"), profiles.reshape(len(profiles), -1))
        return np.square(profiles - rebuilt.reshape(profiles.shape)).mean(-1)
