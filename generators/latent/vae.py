"""A variational autoencoder (Kingma and Welling 2014), and the generator that samples from it."""

import numpy as np
import torch
from torch import Tensor, nn

from augment.core.progress import Progress
from augment.generators.base import Weights
from augment.generators.latent.departures import WIDTH, PatchGenerator, Pool
from augment.generators.latent.networks import Objective, dense, from_arrays, gaussian_like, run, to_arrays
from augment.generators.latent.training import Trainer

STEPS = 800
# The variance that the decoder may leave unexplained, in data of variance 1. More would blur its output.
NOISE = 0.02


class Vae(nn.Module):
    """Both halves also see `conditions` further values."""

    def __init__(self, size: int, conditions: int, code: int, width: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.encoder = dense([size + conditions, width, 2 * code], rng)
        self.decoder = dense([code + conditions, width, size], rng)

    def loss(self, real: Tensor, given: Tensor, rng: np.random.Generator) -> Tensor:
        """The negative evidence lower bound, apart from a constant."""
        mean, spread = posterior(self.encoder(torch.cat([real, given], -1)))
        codes = mean + spread * gaussian_like(mean, rng)
        error = (self.decoder(torch.cat([codes, given], -1)) - real).square().sum(-1)
        return (error / (2 * NOISE) + divergence(mean, spread)).mean()

    def rebuilt(self, rows: np.ndarray) -> np.ndarray:
        """Decode the likeliest code of each row, where there are no conditions."""
        mean, _ = posterior(torch.from_numpy(run(self.encoder, rows)))
        return run(self.decoder, mean.numpy())


def divergence(mean: Tensor, spread: Tensor) -> Tensor:
    """The Kullback-Leibler divergence of independent Gaussians from standard ones."""
    return ((mean.square() + spread.square() - 1) / 2 - spread.log()).sum(-1)


def posterior(outputs: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and the spread of the codes, from the encoder's outputs. No spread can exceed the prior's."""
    mean, logit = outputs.chunk(2, -1)
    return mean, logit.sigmoid() + 1e-6


class VariationalAutoencoder(PatchGenerator):
    """The code is as large as a patch, and the divergence switches off what is not needed of it."""

    def teach(self, pool: Pool, rng: np.random.Generator, progress: Progress) -> Weights:
        size = pool.real.shape[1]
        vae = Vae(size, pool.given.shape[1], size, max(WIDTH, 2 * size), rng)
        objective = Objective(vae, lambda real, given: vae.loss(real, given, rng))
        Trainer(self.options, rng, progress)([objective], pool, STEPS)
        return to_arrays(encoder=vae.encoder, decoder=vae.decoder)

    def encode(self, patches: np.ndarray, given: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        mean, spread = posterior(torch.from_numpy(run(from_arrays(self.weights, "encoder"), patches, given)))
        return (mean + spread * gaussian_like(mean, rng)).numpy()

    def decode(self, codes: np.ndarray, given: np.ndarray) -> np.ndarray:
        return run(from_arrays(self.weights, "decoder"), codes, given)
