"""WGAN-GP training (Gulrajani et al. 2017), for many small GANs side by side, until it stops paying."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from augment.generators.gan.losses import Screen, critic_loss, generator_loss, mean_of_seen, slopes_between
from augment.generators.gan.networks import CRITIC_WIDTH, Critics, Generators, guides_of
from augment.generators.gan.patches import Patches
from augment.generators.methods import Options
from augment.nn.devices import choose_device
from augment.nn.training import Losses, OnStep, train

BATCH = 64
CRITIC_STEPS = 2
GENERATOR_LEARNING_RATE, CRITIC_LEARNING_RATE = 3e-3, 5e-3
BETAS = (0.5, 0.9)
PENALTY_WEIGHT = 1.0
WEIGHT_CLIP = 0.2
AVERAGING = 0.05
CHECK_EVERY = 20
MEASURED_PATCHES = 512
DIRECTIONS = 32
PATIENCE = 4
MIN_GAIN = 0.01


class BestSoFar:
    """Keeps each cluster's best generator, by the sliced Wasserstein distance between its patches and real ones."""

    def __init__(self, generator: Generators, real: Tensor, inputs: Tensor) -> None:
        self._inputs, self._guides = inputs, guides_of(inputs, real.shape[-1]).flatten(2)
        # Along random directions everything looks Gaussian. Along real patches, impacts stand out.
        directions = torch.cat([real.flatten(2), self._guides], -1)[:, :DIRECTIONS]
        self._directions = torch.nn.functional.normalize(directions, dim=-1)
        self._real = self._slices(real)
        self.generator = Generators(generator.layers).requires_grad_(False)
        self.distances = self._distances(generator)
        self._history = [float(self.distances.mean())]

    def offer(self, generator: Generators) -> None:
        """Take its weights for every cluster in which they are the best yet."""
        distances = self._distances(generator)
        better = distances < self.distances
        for best, new in zip(self.generator.layers, generator.layers, strict=True):
            best.copy_(new.where(better[:, None, None], best))
        self.distances = torch.where(better, distances, self.distances)
        self._history.append(float(self.distances.mean()))

    @property
    def stalled(self) -> bool:
        history = self._history
        return len(history) > PATIENCE and history[-1] >= (1 - MIN_GAIN) * history[-1 - PATIENCE]

    def _distances(self, generator: Generators) -> Tensor:
        return (self._slices(generator(self._inputs)) - self._real).square().mean((1, 2)).sqrt()

    def _slices(self, patches: Tensor) -> Tensor:
        return (self._directions @ torch.cat([patches.flatten(2), self._guides], -1).mT).sort(-1).values


class Gan(NamedTuple):
    generator: Generators
    critic: Critics


def new_gan(patches: Patches, rng: np.random.Generator) -> Gan:
    *_, frames, features = patches.real.shape
    guides = guides_of(torch.from_numpy(patches.inputs), features).shape[-1]
    critic_sizes = [frames * (features + guides), CRITIC_WIDTH, CRITIC_WIDTH, 1]
    return Gan(Generators.new(features, guides, rng), Critics.random(critic_sizes, rng))


def fit_gan(
    start: Gan, patches: Patches, options: Options, max_steps: int, rng: np.random.Generator, on_step: OnStep
) -> Gan:
    """Train a copy of `start` for each cluster of patches, until they stop improving.

    Losses are summed over clusters and Adam works weight by weight, so no cluster's gradient reaches another.
    """
    device = choose_device(options.device)
    real, inputs = (torch.from_numpy(values).to(device) for values in patches)
    clusters, pool = real.shape[:2]
    generator = Generators.joined([start.generator] * clusters).to(device)
    critic = Critics.joined([start.critic] * clusters).to(device)
    # A GAN circles its optimum, and a running average of its weights lies nearer the centre.
    averaged = Generators(generator.layers).requires_grad_(False)
    measured = real[:, :MEASURED_PATCHES], inputs[:, :MEASURED_PATCHES]
    screen, best = Screen(measured[0]), BestSoFar(averaged, *measured)

    def losses(picks: Tensor, mixings: Tensor) -> Losses:
        for turn, (rows, mixing) in enumerate(zip(picks, mixings, strict=True), 1):
            truth, given = real.index_select(1, rows), inputs.index_select(1, rows)
            score = partial(critic, guides=guides_of(given, real.shape[-1]).contiguous())
            with torch.set_grad_enabled(turn == CRITIC_STEPS):
                fake = generator(given)
            seen = screen(fake.detach(), truth) if options.screen else real.new_ones(clusters, BATCH)
            loss = critic_loss(options.loss, score(truth), score(fake.detach()), seen)
            if options.loss == "wasserstein-gp":
                # One-sided: the generator starts close, and a critic held to a slope of 1 would push it away.
                excess = (slopes_between(score, truth, fake.detach(), mixing) - 1).relu()
                loss = loss + PENALTY_WEIGHT * mean_of_seen(excess.square(), seen)
            yield critic, loss
            if options.loss == "wasserstein":
                for weight in critic.parameters():
                    weight.data.clamp_(-WEIGHT_CLIP, WEIGHT_CLIP)
        yield generator, generator_loss(options.loss, score(fake))
        for mean, latest in zip(averaged.parameters(), generator.parameters(), strict=True):
            mean.lerp_(latest.detach(), AVERAGING)

    def batches() -> Iterator[tuple[Tensor, ...]]:
        for done in range(0, max_steps, CHECK_EVERY):
            shape = min(CHECK_EVERY, max_steps - done), CRITIC_STEPS
            picks = rng.integers(pool, size=(*shape, BATCH))
            mixings = rng.random((*shape, clusters, BATCH, 1, 1), np.float32)
            yield from zip(*(torch.from_numpy(values).to(device) for values in (picks, mixings)), strict=True)
            best.offer(averaged)
            if best.stalled:
                return

    learning_rates = {generator: GENERATOR_LEARNING_RATE, critic: CRITIC_LEARNING_RATE}
    train(learning_rates, losses, batches(), on_step=on_step, replay=True, betas=BETAS)
    return Gan(best.generator.cpu(), critic.cpu())
