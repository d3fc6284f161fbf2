"""A variational autoencoder (Kingma and Welling 2014), and the generator that samples from it."""

from functools import partial

import numpy as np
from torch import Tensor, nn

from augment.core.progress import Progress
from augment.generators.latent.decoder import SIZE, WIDTH, NoiseDecoder, Pool
from augment.nn.dense import Dense, gaussian_like
from augment.nn.training import Losses

# The variance that the decoder may leave unexplained, in data of variance 1. More would blur its output.
NOISE = 0.02


class Vae(nn.Module):
    """Both halves also see `conditions` further values."""

    def __init__(self, size: int, conditions: int, code: int, width: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.encoder = Dense([size + conditions, width, 2 * code], rng)
        self.decoder = Dense([code + conditions, width, size], rng)

    def losses(self, rng: np.random.Generator, real: Tensor, *given: Tensor) -> Losses:
        """The negative evidence lower bound, apart from a constant."""
        mean, spread = posterior(self.encoder(real, *given))
        error = (self.decoder(mean + spread * gaussian_like(mean, rng), *given) - real).square().sum(-1)
        yield self, (error / (2 * NOISE) + divergence(mean, spread)).mean()

    def rebuilt(self, rows: np.ndarray) -> np.ndarray:
        """Decode the likeliest code of each row, where there are no conditions."""
        return self.decoder.predict(np.split(self.encoder.predict(rows), 2, -1)[0])


def divergence(mean: Tensor, spread: Tensor) -> Tensor:
    """The Kullback-Leibler divergence of independent Gaussians from standard ones."""
    return ((mean.square() + spread.square() - 1) / 2 - spread.log()).sum(-1)


def posterior(outputs: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and the spread of the codes, from the encoder's outputs. No spread can exceed the prior's."""
    mean, logit = outputs.chunk(2, -1)
    return mean, logit.sigmoid() + 1e-6


class VariationalAutoencoder(NoiseDecoder):
    """The latent vector is as large as a code, and the divergence switches off what is not needed of it."""

    usual_steps = 1500

    def build(self, rng: np.random.Generator) -> Vae:
        return Vae(SIZE, self.conditions, SIZE, WIDTH, rng)

    def fit_codes(self, network: Vae, pool: Pool, rng: np.random.Generator, progress: Progress) -> None:
        self.train([network], partial(network.losses, rng), pool, rng, progress)

    def decode(self, noise: np.ndarray, given: np.ndarray) -> np.ndarray:
        return self.network.decoder.predict(noise, given)
