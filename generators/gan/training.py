"""The WGAN-GP loop (Gulrajani et al. 2017), for many small GANs side by side."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from generators.gan.networks import Weights, criticise, generate, guides_of, new_critic, new_generator
from generators.gan.patches import Patches
from generators.gan.screening import Screen
from generators.gan.stopping import BestSoFar
from quality.errors import InputError

BATCH = 64
CRITIC_STEPS = 2
GENERATOR_RATE = 3e-3
CRITIC_RATE = 5e-3
BETAS = (0.5, 0.9)
PENALTY_WEIGHT = 1.0
AVERAGING = 0.05
CHECK_EVERY = 20


class Players(NamedTuple):
    generator: Weights
    critic: Weights


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA where there is a GPU."""
    if name not in ("auto", "cpu", "cuda"):
        raise InputError(f"there is no device '{name}'; choose auto, cpu or cuda")
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("torch finds no CUDA GPU; use --device cpu, or install a CUDA build of torch")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def new_players(patches: Patches, rng: np.random.Generator) -> Players:
    *_, frames, features = patches.real.shape
    guides = guides_of(torch.from_numpy(patches.inputs), features).shape[-1]
    return Players(
        new_generator(patches.inputs.shape[-1], features, rng), new_critic(frames * (features + guides), rng)
    )


def train(
    start: Players,
    patches: Patches,
    *,
    max_steps: int,
    rng: np.random.Generator,
    device: torch.device,
    on_step: Callable[[int], None],
) -> Players:
    """Train a copy of `start` for each cluster of patches, until they stop improving.

    Losses are summed over clusters and Adam works weight by weight, so no cluster's gradient reaches another.
    """
    real, inputs = (torch.from_numpy(values).to(device) for values in patches)
    clusters, pool = real.shape[:2]
    generator, critic = (
        [tensor.to(device).repeat(clusters, 1, 1).requires_grad_() for tensor in weights] for weights in start
    )
    generator_optimiser = torch.optim.Adam(generator, GENERATOR_RATE, BETAS, fused=True)
    critic_optimiser = torch.optim.Adam(critic, CRITIC_RATE, BETAS, fused=True)
    # A GAN circles its optimum, and a running average of its weights lies nearer the centre.
    averaged = [tensor.detach().clone() for tensor in generator]
    screen, best = Screen(real), BestSoFar(averaged, real, inputs)

    for step in range(1, max_steps + 1):
        for critic_step in range(1, CRITIC_STEPS + 1):
            batch = torch.from_numpy(rng.integers(pool, size=BATCH)).to(device)
            mixing = torch.from_numpy(rng.random((clusters, BATCH, 1, 1), np.float32)).to(device)
            truth, given = real.index_select(1, batch), inputs.index_select(1, batch)
            guides = guides_of(given, real.shape[-1]).contiguous()
            with torch.set_grad_enabled(critic_step == CRITIC_STEPS):
                fake = generate(generator, given)
            loss = critic_loss(critic, truth, fake.detach(), guides, screen(fake, truth), mixing)
            _descend(critic_optimiser, critic, loss)
        _descend(generator_optimiser, generator, -criticise(critic, fake, guides).mean(1).sum())
        for mean, latest in zip(averaged, generator, strict=True):
            mean.lerp_(latest.detach(), AVERAGING)
        if step % CHECK_EVERY == 0:
            best.offer(averaged)
            on_step(step)
            if best.stalled:
                break
    return Players([tensor.cpu() for tensor in best.weights], [tensor.detach().cpu() for tensor in critic])


def critic_loss(
    critic: Weights, real: Tensor, fake: Tensor, guides: Tensor, seen: Tensor, mixing: Tensor
) -> Tensor:
    """The Wasserstein loss and gradient penalty, over the generated patches that passed the screen."""
    between = torch.lerp(real, fake, mixing).requires_grad_()
    (slope,) = torch.autograd.grad(criticise(critic, between, guides).sum(), between, create_graph=True)
    # One-sided: the generator starts close, and a critic forced to keep a slope of 1 would push it away.
    penalty = (torch.linalg.vector_norm(slope, dim=(2, 3)) - 1).relu().square()
    share = seen / seen.sum(1, keepdim=True)
    against_fakes = (share * (criticise(critic, fake, guides) + PENALTY_WEIGHT * penalty)).sum()
    return against_fakes - criticise(critic, real, guides).mean(1).sum()


def _descend(optimiser: torch.optim.Optimizer, weights: Weights, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward(inputs=weights)
    optimiser.step()
