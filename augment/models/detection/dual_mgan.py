"""Dual-MGAN (Li et al. 2022): one network learns healthy windows against the output of two sets of GANs.

One set multiplies the few known faults. The other surrounds the healthy windows, and stands for faults never seen.
"""

import numpy as np
from scipy.special import expit
from torch import Tensor
from torch.nn.functional import softplus

from augment.data.windows import Windows
from augment.generators.methods import CLUSTER_METHOD
from augment.models.detection.base import Task
from augment.models.detection.linear import Linear
from augment.models.detection.profiles import profiles_of
from augment.models.detection.training_set import topped_up
from augment.nn.dense import Dense, fit_dense, gaussian_like
from augment.nn.training import Losses
from augment.nn.weights import restored, weights_of

MADE = 512
WIDTH = 32
STEPS, LEARNING_RATE = 200, 1e-3
# The paper stops the healthy GANs before they fit. These do fit, so their windows are pushed out by such factors.
OUTLIER_FACTORS = (1.5, 3.0)
NOISE = 1.0
MIN_PROBABILITY = 1e-4


class DualMgan(Linear):
    """The score is the linear model's error, over the network's probability that such an error is healthy.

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
        sets = self.residuals(profiles), known, around * rng.uniform(*OUTLIER_FACTORS, (len(around), 1, 1))
        rows = max(map(len, sets))
        data = [np.resize(rng.permutation(_evidence(own)), (rows, 2 * own[0].size)) for own in sets]
        network = Dense([data[0].shape[1], WIDTH, 1], rng)

        def losses(*batches: Tensor) -> Losses:
            healthy, faulty, outlying = (network(own + NOISE * gaussian_like(own, rng)) for own in batches)
            yield network, (softplus(healthy) + (softplus(-faulty) + softplus(-outlying)) / 2).mean()

        fit_dense([network], losses, data, rng, task.steps or STEPS, self.device, LEARNING_RATE)
        self.state["weights"] = weights_of(network)

    def errors(self, profiles: np.ndarray) -> np.ndarray:
        evidence = _evidence(self.residuals(profiles))
        network = Dense([evidence.shape[1], WIDTH, 1], np.random.default_rng(0))
        logits = restored(network, self.state["weights"]).predict(evidence)
        return super().errors(profiles) / np.maximum(expit(-logits), MIN_PROBABILITY)


def _evidence(residuals: np.ndarray) -> np.ndarray:
    """A known fault has a direction. One never seen has only a size."""
    return np.concatenate([residuals, np.abs(residuals)], -1).reshape(len(residuals), -1)
