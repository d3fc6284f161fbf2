"""The adversarial losses, and the screen that masks them. Scores are (GANs, batch), and losses sum over the GANs."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import softplus

NEIGHBOURS = 2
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


def mean_of_seen(values: Tensor, seen: Tensor) -> Tensor:
    return (values * seen / seen.sum(1, keepdim=True)).sum()


class Screen:
    """Keeps generated patches that are far from every real one, by TRH, away from the critic (Li et al. 2021).

    Each cluster's limit is from how far its (clusters, n, frames, features) real patches are from each other.
    """

    def __init__(self, real: Tensor) -> None:
        moments = torch.arange(real.shape[2], device=real.device) / real.shape[2]
        self._delays = TIME_WEIGHT * (moments[:, None] - moments).abs()
        self._limits = self.distances(real, real).quantile(REAL_SHARE_PASSED, 1, keepdim=True)

    def __call__(self, fake: Tensor, real: Tensor) -> Tensor:
        """Return which of the (clusters, batch) generated patches the critic may see."""
        distances = self.distances(fake, real)
        closest = distances.sort().values[:, int(ALWAYS_KEPT * (distances.shape[1] - 1)), None]
        return distances <= torch.maximum(self._limits, closest)

    def distances(self, patches: Tensor, real: Tensor) -> Tensor:
        """The TRH to the nearest of the real patches just before each. It stays on the device, unlike `trh`."""
        # With the batch last, every operation runs along it, however short a patch is.
        own, others = (values.permute(0, 2, 3, 1).contiguous() for values in (patches, real))
        nearest = []
        for shift in range(1, NEIGHBOURS + 1):
            gaps = own[:, :, None] - others.roll(shift, -1)[:, None]
            costs = gaps.square_().sum(3).sqrt_() + self._delays[..., None]
            nearest.append(torch.maximum(costs.amin(1).amax(1), costs.amin(2).amax(1)))
        return torch.stack(nearest).amin(0)
