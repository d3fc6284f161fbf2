"""A bidirectional GAN with the Wasserstein loss, after Cui et al. 2021."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from augment.core.progress import Progress
from augment.generators.base import Weights
from augment.generators.gan.losses import slopes_between
from augment.generators.latent.departures import WIDTH, PatchGenerator, Pool
from augment.generators.latent.networks import Objective, dense, from_arrays, gaussian_like, run, to_arrays
from augment.generators.latent.training import Trainer

STEPS = 300  # in each phase
PENALTY_WEIGHT = 10.0
# A critic makes the encoder and the generator undo each other only at its optimum, so they are also asked to.
CYCLE_WEIGHT = 10.0


class Players:
    """The critic tells a real patch with its code from a drawn code with its patch."""

    def __init__(self, size: int, conditions: int, rng: np.random.Generator) -> None:
        width = max(WIDTH, 2 * size)
        self.encoder, self.generator = (dense([size + conditions, width, size], rng) for _ in range(2))
        self.critic = dense([2 * size + conditions, WIDTH, WIDTH, 1], rng)
        self.rng = rng

    def objectives(self) -> list[Objective]:
        coders = nn.ModuleList([self.encoder, self.generator])
        return [Objective(self.critic, self._critic_loss), Objective(coders, self._coding_loss)]

    def _critic_loss(self, real: Tensor, given: Tensor) -> Tensor:
        with torch.no_grad():
            encoded, generated = self._pairs(real, given)
        mixing = real.new_tensor(self.rng.random((len(real), 1)))
        score = partial(_told, self.critic, given)
        slopes = slopes_between(lambda pairs: score(pairs[0]), encoded[None], generated[None], mixing)
        return (score(generated) - score(encoded)).mean() + PENALTY_WEIGHT * (
            slopes - 1
        ).relu().square().mean()

    def _coding_loss(self, real: Tensor, given: Tensor) -> Tensor:
        encoded, generated = self._pairs(real, given)
        rebuilt = _told(self.generator, given, encoded[:, real.shape[1] :])
        gap = _told(self.critic, given, encoded) - _told(self.critic, given, generated)
        return gap.mean() + CYCLE_WEIGHT * (rebuilt - real).square().mean()

    def _pairs(self, real: Tensor, given: Tensor) -> tuple[Tensor, Tensor]:
        drawn = gaussian_like(real, self.rng)
        codes, made = _told(self.encoder, given, real), _told(self.generator, given, drawn)
        return torch.cat([real, codes], -1), torch.cat([made, drawn], -1)


class BidirectionalGAN(PatchGenerator):
    """Pre-trained on all patches without their labels, then fine-tuned with them."""

    def teach(self, pool: Pool, rng: np.random.Generator, progress: Progress) -> Weights:
        players = Players(pool.real.shape[1], pool.given.shape[1], rng)
        objectives, trainer = players.objectives(), Trainer(self.options, rng, progress)
        if self.options.pretrain:
            nameless = pool.given.copy()
            nameless[:, -len(self.models) :] = 0
            trainer(objectives, Pool(pool.real, nameless), STEPS, "Pre-training")
        trainer(objectives, pool, STEPS, "Fine-tuning")
        return to_arrays(encoder=players.encoder, generator=players.generator)

    def encode(self, patches: np.ndarray, given: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return run(from_arrays(self.weights, "encoder"), patches, given)

    def decode(self, codes: np.ndarray, given: np.ndarray) -> np.ndarray:
        return run(from_arrays(self.weights, "generator"), codes, given)


def _told(network: nn.Module, given: Tensor, values: Tensor) -> Tensor:
    return network(torch.cat([values, given], -1))
