"""The WGAN-GP loop (Gulrajani et al. 2017), for many small GANs side by side."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from augment.generators.gan.losses import Critic, critic_loss, generator_loss, mean_of_seen, slopes_between
from augment.generators.gan.networks import (
    Layers,
    criticise,
    generate,
    guides_of,
    new_critic_layers,
    new_generator_layers,
)
from augment.generators.gan.patches import Patches
from augment.generators.gan.screening import Screen
from augment.generators.gan.stopping import BestSoFar
from augment.generators.methods import Options
from augment.nn.devices import adam, choose_device, descend, replaying

BATCH = 64
CRITIC_STEPS = 2
GENERATOR_RATE = 3e-3
CRITIC_RATE = 5e-3
BETAS = (0.5, 0.9)
PENALTY_WEIGHT = 1.0
WEIGHT_CLIP = 0.2
AVERAGING = 0.05
CHECK_EVERY = 20
MEASURED_PATCHES = 512


class Players(NamedTuple):
    generator: Layers
    critic: Layers


def new_players(patches: Patches, rng: np.random.Generator) -> Players:
    *_, frames, features = patches.real.shape
    guides = guides_of(torch.from_numpy(patches.inputs), features).shape[-1]
    return Players(
        new_generator_layers(patches.inputs.shape[-1], features, rng),
        new_critic_layers(frames * (features + guides), rng),
    )


@torch.enable_grad()
def train(
    start: Players,
    patches: Patches,
    options: Options,
    max_steps: int,
    rng: np.random.Generator,
    on_step: Callable[[int], None],
) -> Players:
    """Train a copy of `start` for each cluster of patches, until they stop improving.

    Losses are summed over clusters and Adam works weight by weight, so no cluster's gradient reaches another.
    """
    device = choose_device(options.device)
    real, inputs = (torch.from_numpy(values).to(device) for values in patches)
    clusters, pool = real.shape[:2]
    generator, critic = (
        [tensor.to(device).repeat(clusters, 1, 1).requires_grad_() for tensor in weights] for weights in start
    )
    generator_optimiser = adam(generator, GENERATOR_RATE, betas=BETAS)
    critic_optimiser = adam(critic, CRITIC_RATE, betas=BETAS)
    # A GAN circles its optimum, and a running average of its weights lies nearer the centre.
    averaged = [tensor.detach().clone() for tensor in generator]
    measured = real[:, :MEASURED_PATCHES], inputs[:, :MEASURED_PATCHES]
    screen, best = Screen(measured[0]), BestSoFar(averaged, *measured)

    def step(batches: Tensor, mixings: Tensor) -> None:
        for turn, (batch, mixing) in enumerate(zip(batches, mixings, strict=True), 1):
            truth, given = real.index_select(1, batch), inputs.index_select(1, batch)
            score = partial(criticise, critic, guides=guides_of(given, real.shape[-1]).contiguous())
            with torch.set_grad_enabled(turn == CRITIC_STEPS):
                fake = generate(generator, given)
            seen = screen(fake.detach(), truth) if options.screen else real.new_ones(clusters, BATCH)
            _critic_step(critic_optimiser, score, truth, fake.detach(), seen, options.loss, mixing)
        descend(generator_optimiser, generator_loss(options.loss, score(fake)))
        for mean, latest in zip(averaged, generator, strict=True):
            mean.lerp_(latest.detach(), AVERAGING)

    with replaying(step, device) as take_step:
        for done in range(0, max_steps, CHECK_EVERY):
            shape = min(CHECK_EVERY, max_steps - done), CRITIC_STEPS
            draws = (
                rng.integers(pool, size=(*shape, BATCH)),
                rng.random((*shape, clusters, BATCH, 1, 1), np.float32),
            )
            for drawn in zip(*(torch.from_numpy(values).to(device) for values in draws), strict=True):
                take_step(*drawn)
            best.offer(averaged)
            on_step(done + shape[0])
            if best.stalled:
                break
    return Players([tensor.cpu() for tensor in best.weights], [tensor.detach().cpu() for tensor in critic])


def _critic_step(
    optimiser: torch.optim.Optimizer,
    critic: Critic,
    real: Tensor,
    fake: Tensor,
    seen: Tensor,
    loss: str,
    mixing: Tensor,
) -> None:
    total = critic_loss(loss, critic(real), critic(fake), seen)
    if loss == "wasserstein-gp":
        # One-sided: the generator starts close, and a critic forced to keep a slope of 1 would push it away.
        excess = (slopes_between(critic, real, fake, mixing) - 1).relu()
        total = total + PENALTY_WEIGHT * mean_of_seen(excess.square(), seen)
    descend(optimiser, total)
    if loss == "wasserstein":
        for weight in optimiser.param_groups[0]["params"]:
            weight.data.clamp_(-WEIGHT_CLIP, WEIGHT_CLIP)
