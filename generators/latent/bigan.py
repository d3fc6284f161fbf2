"""A bidirectional GAN with the Wasserstein loss, after Cui et al. 2021."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from augment.core.progress import Progress
from augment.generators.gan.losses import penalised_critic_loss
from augment.generators.latent.decoder import SIZE, WIDTH, NoiseDecoder, Pool
from augment.nn.dense import Dense, gaussian_like
from augment.nn.training import Losses

# A critic makes the encoder and the generator undo each other only at its optimum, so they are also asked to.
CYCLE_WEIGHT = 10.0


class BidirectionalGAN(NoiseDecoder):
    """Pre-trained on all codes without their labels, then fine-tuned with them.

    The critic tells a real code with its encoding from drawn noise with its decoding.
    """

    usual_steps = 600  # in each phase

    def build(self, rng: np.random.Generator) -> nn.Module:
        sizes = [SIZE + self.conditions, WIDTH, SIZE]
        return nn.ModuleDict({"encoder": Dense(sizes, rng), "generator": Dense(sizes, rng)})

    def fit_codes(self, network: Any, pool: Pool, rng: np.random.Generator, progress: Progress) -> None:
        critic = Dense([2 * SIZE + self.conditions, WIDTH, WIDTH, 1], rng)

        def pairs(real: Tensor, given: Tensor) -> tuple[Tensor, Tensor]:
            drawn = gaussian_like(real, rng)
            latent, made = network.encoder(real, given), network.generator(drawn, given)
            return torch.cat([real, latent], -1), torch.cat([made, drawn], -1)

        def losses(real: Tensor, given: Tensor) -> Losses:
            with torch.no_grad():
                encoded, generated = pairs(real, given)
            yield critic, penalised_critic_loss(lambda own: critic(own, given), encoded, generated, rng)
            encoded, generated = pairs(real, given)
            rebuilt = network.generator(encoded[:, SIZE:], given)
            gap = critic(encoded, given) - critic(generated, given)
            yield network, gap.mean() + CYCLE_WEIGHT * (rebuilt - real).square().mean()

        if self.options.pretrain:
            unlabelled = pool[1].copy()
            unlabelled[:, -len(self.codecs) :] = 0
            self.train([critic, network], losses, [pool[0], unlabelled], rng, progress, "Pre-training")
        self.train([critic, network], losses, pool, rng, progress, "Fine-tuning")

    def decode(self, noise: np.ndarray, given: np.ndarray) -> np.ndarray:
        return self.network.generator.predict(noise, given)
