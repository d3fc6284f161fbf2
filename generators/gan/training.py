"""WGAN-GP training (Gulrajani et al. 2017), for many small GANs side by side."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from augment.generators.gan.losses import critic_loss, generator_loss, mean_of_seen, slopes_between
from augment.generators.gan.networks import CRITIC_WIDTH, Critics, Generators, guides_of
from augment.generators.gan.patches import Patches
from augment.generators.gan.screening import Screen
from augment.generators.gan.stopping import BestSoFar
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
