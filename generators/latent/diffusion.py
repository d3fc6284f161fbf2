"""A small diffusion model (Ho et al. 2020), sampled along its deterministic flow."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from augment.core.progress import Progress
from augment.generators.base import Weights
from augment.generators.latent.departures import WIDTH, PatchGenerator, Pool
from augment.generators.latent.networks import Objective, dense, from_arrays, gaussian_like, run, to_arrays
from augment.generators.latent.training import Trainer

STEPS = 1200
SAMPLING_STEPS = 10
# A patch is mixed with noise by turning it: at angle 0 it is clean, and at a right angle it is all noise.
ANGLES = np.linspace(0, np.pi / 2, SAMPLING_STEPS + 1)


class Diffusion(PatchGenerator):
    """The network predicts the velocity of a noised patch (Salimans and Ho 2022). A patch's code is its noise."""

    def teach(self, pool: Pool, rng: np.random.Generator, progress: Progress) -> Weights:
        size = pool.real.shape[1]
        width = max(WIDTH, 2 * size)
        denoiser = dense([size + pool.given.shape[1] + 1, width, width, size], rng)

        def loss(real: Tensor, given: Tensor) -> Tensor:
            angles = real.new_tensor(rng.uniform(ANGLES[0], ANGLES[-1], (len(real), 1)))
            noisy, velocity = noised(real, gaussian_like(real, rng), angles)
            return (denoiser(torch.cat([noisy, given, angles], -1)) - velocity).square().mean()

        Trainer(self.options, rng, progress)([Objective(denoiser, loss)], pool, STEPS)
        return to_arrays(denoiser=denoiser)

    def encode(self, patches: np.ndarray, given: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return flow(self._velocity(given), patches, ANGLES)

    def decode(self, codes: np.ndarray, given: np.ndarray) -> np.ndarray:
        return flow(self._velocity(given), codes, ANGLES[::-1])

    def _velocity(self, given: np.ndarray) -> Callable[[np.ndarray, float], np.ndarray]:
        denoiser = from_arrays(self.weights, "denoiser")
        return lambda noisy, angle: run(denoiser, noisy, given, np.full_like(given[..., :1], angle))


def noised(clean: Tensor, noise: Tensor, angles: Tensor) -> tuple[Tensor, Tensor]:
    """The mixture at these angles, and how fast it changes with the angle."""
    return angles.cos() * clean + angles.sin() * noise, angles.cos() * noise - angles.sin() * clean


def flow(
    velocity: Callable[[np.ndarray, float], np.ndarray], start: np.ndarray, angles: np.ndarray
) -> np.ndarray:
    """Follow the velocity through the angles in turn, by Euler's method."""
    values = start
    for here, there in pairwise(angles.tolist()):
        values = values + (there - here) * velocity(values, (here + there) / 2)
    return values
