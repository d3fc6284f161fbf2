"""The adversarial losses. Scores are (GANs, batch), and losses are summed over the GANs."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import softplus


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
