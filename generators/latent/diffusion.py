"""A small diffusion model (Ho et al. 2020), sampled along its deterministic flow."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from torch import Tensor

from augment.core.progress import Progress
from augment.generators.latent.decoder import SIZE, WIDTH, NoiseDecoder, Pool
from augment.nn.dense import Dense, gaussian_like
from augment.nn.training import Losses

SAMPLING_STEPS = 10
# A code is mixed with noise by turning it: at angle 0 it is clean, and at a right angle it is all noise.
ANGLES = np.linspace(0, np.pi / 2, SAMPLING_STEPS + 1)

Velocity = Callable[[np.ndarray, float], np.ndarray]


class Diffusion(NoiseDecoder):
    """The network predicts the velocity of a noised code (Salimans and Ho 2022)."""

    usual_steps = 2000

    def build(self, rng: np.random.Generator) -> Dense:
        return Dense([SIZE + self.conditions + 1, WIDTH, WIDTH, SIZE], rng)

    def fit_codes(self, network: Dense, pool: Pool, rng: np.random.Generator, progress: Progress) -> None:
        def losses(real: Tensor, given: Tensor) -> Losses:
            angles = real.new_tensor(rng.uniform(ANGLES[0], ANGLES[-1], (len(real), 1)))
            noisy, velocity = noised(real, gaussian_like(real, rng), angles)
            yield network, (network(noisy, given, angles) - velocity).square().mean()

        self.train([network], losses, pool, rng, progress)

    def decode(self, noise: np.ndarray, given: np.ndarray) -> np.ndarray:
        def velocity(noisy: np.ndarray, angle: float) -> np.ndarray:
            return self.network.predict(noisy, given, np.full((len(noisy), 1), angle))

        return flow(velocity, noise, ANGLES[::-1])


def noised(clean: Tensor, noise: Tensor, angles: Tensor) -> tuple[Tensor, Tensor]:
    """The mixture at these angles, and how fast it changes with the angle."""
    return angles.cos() * clean + angles.sin() * noise, angles.cos() * noise - angles.sin() * clean


def flow(velocity: Velocity, values: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Follow the velocity through the angles in turn, by Euler's method."""
    for here, there in pairwise(angles.tolist()):
        values = values + (there - here) * velocity(values, (here + there) / 2)
    return values
