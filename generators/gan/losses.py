"""The adversarial losses, and the screen that masks them. Scores are (GANs, batch), and losses sum over the GANs."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

PENALTY_WEIGHT = 10.0
RIVALS = 2
TIME_WEIGHT = 1.0
# The screen is for wild samples. A tighter one would hide the tails, and the generator would widen them.
REAL_SHARE_PASSED = 0.99
# Early on every sample may be far off, and the critic must still have something to learn from.
ALWAYS_KEPT = 0.5


def critic_loss(loss: str, real_scores: Tensor, fake_scores: Tensor, seen: Tensor) -> Tensor:
    """`seen` masks the generated samples that count."""
    if loss == "standard":
        real_scores, fake_scores = -softplus(-real_scores), softplus(fake_scores)
    return mean_of_seen(fake_scores, seen) - real_scores.mean(1).sum()


def generator_loss(loss: str, fake_scores: Tensor) -> Tensor:
    return (softplus(-fake_scores) if loss == "standard" else -fake_scores).mean(1).sum()


def slopes_between(critic: Callable[..., Tensor], real: Tensor, fake: Tensor, mixing: Tensor) -> Tensor:
    """The norm of the critic's gradient at blends of samples, with the shape of its scores."""
    between = torch.lerp(real, fake, mixing).requires_grad_()
    scores = critic(between)
    (slope,) = torch.autograd.grad(scores.sum(), between, create_graph=True)
    return torch.linalg.vector_norm(slope.reshape(*scores.shape, -1), dim=-1)


def penalised_critic_loss(
    critic: Callable[[Tensor], Tensor], real: Tensor, fake: Tensor, rng: np.random.Generator
) -> Tensor:
    """The Wasserstein loss of one dense critic on rows of samples, with a one-sided gradient penalty."""
    excess = (slopes_between(critic, real, fake, real.new_tensor(rng.random((len(real), 1)))) - 1).relu()
    return (critic(fake) - critic(real)).mean() + PENALTY_WEIGHT * excess.square().mean()


def mean_of_seen(values: Tensor, seen: Tensor) -> Tensor:
    return (values * seen / seen.sum(1, keepdim=True)).sum()


class Screen:
    """Keeps generated samples that are far from every real one, by TRH, away from the critic (Li et al. 2021).

    Samples are (clusters, n, code) codes, and are compared as the stretch of signal that their (clusters, n, code,
    points) curves make of them. Each cluster's limit is from how far its real samples are from each other.
    """

    def __init__(self, real: Tensor, curves: Tensor) -> None:
        moments = torch.arange(curves.shape[-1], device=real.device) / curves.shape[-1]
        self._delays = TIME_WEIGHT * (moments[:, None] - moments).abs()
        self._limits = self.distances(real, real, curves).quantile(REAL_SHARE_PASSED, 1, keepdim=True)

    def __call__(self, fake: Tensor, real: Tensor, curves: Tensor) -> Tensor:
        """Return which of the (clusters, batch) generated samples the critic may see."""
        distances = self.distances(fake, real, curves)
        closest = distances.sort().values[:, int(ALWAYS_KEPT * (distances.shape[1] - 1)), None]
        return distances <= torch.maximum(self._limits, closest)

    def distances(self, codes: Tensor, real: Tensor, curves: Tensor) -> Tensor:
        """The TRH to the nearest of the real samples just before each. It stays on the device, unlike `trh`."""
        compared = torch.stack([codes, *(real.roll(shift, 1) for shift in range(1, RIVALS + 1))], 2)
        # With the batch last, every operation runs along it, however short a stretch is.
        signals = (compared @ curves).permute(2, 0, 3, 1).contiguous()
        costs = (signals[0, :, :, None] - signals[1:, :, None]).abs_() + self._delays[..., None]
        return torch.maximum(costs.amin(2).amax(2), costs.amin(3).amax(2)).amin(0)
