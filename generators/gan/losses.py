"""The adversarial losses. Scores are (GANs, batch), and losses are summed over the GANs."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import softplus

Critic = Callable[[Tensor], Tensor]


def critic_loss(loss: str, real_scores: Tensor, fake_scores: Tensor, seen: Tensor) -> Tensor:
    """`seen` masks the generated samples that count."""
    if loss == "standard":
        real_scores, fake_scores = -softplus(-real_scores), softplus(fake_scores)
    return mean_of_seen(fake_scores, seen) - real_scores.mean(1).sum()


def generator_loss(loss: str, fake_scores: Tensor) -> Tensor:
    return (softplus(-fake_scores) if loss == "standard" else -fake_scores).mean(1).sum()


def slopes_between(critic: Critic, real: Tensor, fake: Tensor, mixing: Tensor) -> Tensor:
    """The norm, over channels and time, of the critic's gradient at blends of (GANs, batch, ...) samples."""
    between = torch.lerp(real, fake, mixing).requires_grad_()
    (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
    return torch.linalg.vector_norm(slope.flatten(2), dim=2)


def mean_of_seen(values: Tensor, seen: Tensor) -> Tensor:
    return (values * seen / seen.sum(1, keepdim=True)).sum()
