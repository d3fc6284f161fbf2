"""WGAN-GP training (Gulrajani et al. 2017), for many small GANs side by side."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from augment.generators.codecs.neighbourhoods import Examples
from augment.generators.gan.losses import Screen, critic_loss, generator_loss, mean_of_seen, slopes_between
from augment.generators.gan.networks import NOISE, Critics, Generators
from augment.generators.methods import Options
from augment.nn.devices import choose_device
from augment.nn.training import Losses, OnStep, train

BATCH = 64
CRITIC_STEPS = 2
GENERATOR_LEARNING_RATE, CRITIC_LEARNING_RATE = 7e-4, 3e-3
BETAS = (0.5, 0.9)
PENALTY_WEIGHT = 1.0
WEIGHT_CLIP = 0.2
AVERAGING = 0.02
MIN_POOL = 1024


class Gan(NamedTuple):
    generator: Generators
    critic: Critics

    @classmethod
    def new(cls, guides: int, rng: np.random.Generator) -> Gan:
        return cls(Generators.new(guides, rng), Critics.new(guides, rng))


def fit_gan(
    start: Gan,
    clusters: Sequence[Examples],
    options: Options,
    steps: int,
    rng: np.random.Generator,
    on_step: OnStep,
) -> Gan:
    """Train a copy of `start` on each cluster's examples.

    Losses are summed over clusters and Adam works weight by weight, so no cluster's gradient reaches another.
    """
    device, pool = choose_device(options.device), max(MIN_POOL, *(len(own.codes) for own in clusters))
    shuffled = [own.take(np.resize(rng.permutation(len(own.codes)), pool))[:3] for own in clusters]
    data = [torch.from_numpy(np.stack(parts)).to(device) for parts in zip(*shuffled, strict=True)]
    generator = Generators.joined([start.generator] * len(clusters)).to(device)
    critic = Critics.joined([start.critic] * len(clusters)).to(device)
    # A GAN circles its optimum, and a running average of its weights lies nearer the centre.
    averaged, screen = Generators(generator.layers).requires_grad_(False), Screen(data[0], data[2])

    def losses(picks: Tensor, noises: Tensor, mixings: Tensor) -> Losses:
        for turn, (rows, noise, mixing) in enumerate(zip(picks, noises, mixings, strict=True), 1):
            real, guides, curves = (values.index_select(1, rows) for values in data)
            score = partial(critic, guides=guides)
            with torch.set_grad_enabled(turn == CRITIC_STEPS):
                fake = generator(noise.expand(len(clusters), -1, -1), guides)
            seen = screen(fake.detach(), real, curves) if options.screen else real.new_ones(real.shape[:2])
            loss = critic_loss(options.loss, score(real), score(fake.detach()), seen)
            if options.loss == "wasserstein-gp":
                # One-sided: once the generator is close, a critic held to a slope of 1 would push it away.
                excess = (slopes_between(score, real, fake.detach(), mixing) - 1).relu()
                loss = loss + PENALTY_WEIGHT * mean_of_seen(excess.square(), seen)
            yield critic, loss
            if options.loss == "wasserstein":
                for weight in critic.parameters():
                    weight.data.clamp_(-WEIGHT_CLIP, WEIGHT_CLIP)
        yield generator, generator_loss(options.loss, score(fake))
        for mean, latest in zip(averaged.parameters(), generator.parameters(), strict=True):
            mean.lerp_(latest.detach(), max(AVERAGING, min(4 / steps, 1)))

    def batches() -> Iterator[list[Tensor]]:
        shape = CRITIC_STEPS, BATCH
        for _ in range(steps):
            noises, mixings = (
                rng.standard_normal((*shape, NOISE), np.float32),
                rng.random((*shape, 1), np.float32),
            )
            yield [
                torch.from_numpy(own).to(device) for own in (rng.integers(pool, size=shape), noises, mixings)
            ]

    learning_rates = {generator: GENERATOR_LEARNING_RATE, critic: CRITIC_LEARNING_RATE}
    train(learning_rates, losses, batches(), on_step=on_step, replay=True, betas=BETAS)
    return Gan(averaged.cpu(), critic.cpu())
