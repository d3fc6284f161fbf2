"""Dual-MGAN (Li et al. 2022): one network learns healthy windows against the output of two sets of GANs.

One set multiplies the few known faults. The other surrounds the healthy windows, and stands for faults never seen.
"""

import numpy as np
from scipy.special import expit
from torch import Tensor
from torch.nn.functional import softplus

from augment.data.windows import Windows
from augment.generators.latent.networks import (
    Objective,
    dense,
    from_arrays,
    gaussian_like,
    run,
    to_arrays,
    train,
)
from augment.generators.methods import CLUSTER_METHOD
from augment.models.detection.base import Task
from augment.models.detection.linear import Linear
from augment.models.detection.profiles import profiles_of
from augment.models.detection.training_set import topped_up

MADE = 512
WIDTH = 32
STEPS, RATE = 200, 1e-3
# The paper stops the healthy GANs before they fit. These do fit, so their windows are pushed out by such factors.
REACH = (1.5, 3.0)
NOISE = 1.0
LEAST_CHANCE = 1e-4


class DualMgan(Linear):
    """The score is the linear model's error, over the network's chance that such an error is healthy.

    So the network can only raise a score. Alone, it takes many faults that it was not shown for healthy.
    """

    @classmethod
    def prepare_faults(
        cls, faults: Windows, device: str, steps: int | None, rng: np.random.Generator
    ) -> Windows:
        return topped_up(faults, CLUSTER_METHOD, MADE, device, steps, rng)

    def fit(self, profiles: np.ndarray, task: Task) -> None:
        assert task.faults is not None
        super().fit(profiles, task)
        rng = task.rng
        made = topped_up(task.healthy, CLUSTER_METHOD, MADE, self.device, task.steps, rng)
        known, around = (
            self.residuals(profiles_of(self.preprocessor, self.state["profiles"], windows))
            for windows in (task.faults, made[made.is_synthetic])
        )
        sets = self.residuals(profiles), known, around * rng.uniform(*REACH, (len(around), 1, 1))
        rows = max(map(len, sets))
        data = [np.resize(rng.permutation(_evidence(own)), (rows, 2 * own[0].size)) for own in sets]
        network = dense([data[0].shape[1], WIDTH, 1], rng)

        def loss(*batches: Tensor) -> Tensor:
            healthy, faulty, strange = (network(own + NOISE * gaussian_like(own, rng)) for own in batches)
            return (softplus(healthy) + (softplus(-faulty) + softplus(-strange)) / 2).mean()

        train([Objective(network, loss)], data, rng, steps=task.steps or STEPS, device=self.device, rate=RATE)
        self.state["weights"] = to_arrays(detector=network)

    def errors(self, profiles: np.ndarray) -> np.ndarray:
        logits = run(from_arrays(self.state["weights"], "detector"), _evidence(self.residuals(profiles)))
        return super().errors(profiles) / np.maximum(expit(-logits), LEAST_CHANCE)


def _evidence(residuals: np.ndarray) -> np.ndarray:
    """A known fault has a direction. One never seen has only a size."""
    return np.concatenate([residuals, np.abs(residuals)], -1).reshape(len(residuals), -1)
