"""Domain adaptation losses. Source windows are weighted by the target's class shares."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

BANDWIDTHS = (0.25, 0.5, 1.0, 2.0, 4.0)  # times the mean squared distance


class Batch(NamedTuple):
    """The network's layers for both domains."""

    source: list[Tensor]
    target: list[Tensor]
    y: Tensor
    shares: Tensor  # of the classes in the target

    @property
    def weights(self) -> Tensor:
        """Per source window, summing to 1."""
        return self.shares[self.y] / self.shares[self.y].sum()


def kernel_sum(source: Tensor, target: Tensor) -> Tensor:
    """Five Gaussians between all windows of both domains."""
    both = torch.cat([source, target])
    norms = both.square().sum(1)
    squared = (norms[:, None] + norms - 2 * both @ both.T).relu()
    scale = squared.detach().sum() / (len(both) * (len(both) - 1)) + 1e-12
    return torch.stack([(-squared / (scale * share)).exp() for share in BANDWIDTHS]).sum(0)


def mmd(source: Tensor, target: Tensor, weights: Tensor) -> Tensor:
    """Multi-kernel MMD (Long et al. 2015)."""
    signed = torch.cat([weights, torch.full_like(target[:, 0], -1 / len(target))])
    return signed @ kernel_sum(source, target) @ signed


def lmmd(source: Tensor, target: Tensor, y: Tensor, soft_y: Tensor, shares: Tensor) -> Tensor:
    """MMD class by class, over the classes that both batches have (Zhu et al. 2020). `soft_y` are pseudo-labels.

    The mean over classes is weighted by their `shares`, or one wrong label would pull as hard as a whole class.
    """
    classes = torch.arange(soft_y.shape[1], device=y.device)
    labels = (y[:, None] == classes).to(source.dtype)
    present = labels.any(0) & (soft_y.argmax(1, keepdim=True) == classes).any(0)
    signed = torch.cat([labels / labels.sum(0).clamp_min(1), -soft_y / soft_y.sum(0).clamp_min(1e-12)])
    by_class, weights = (signed * (kernel_sum(source, target) @ signed)).sum(0), present * shares
    return by_class @ weights / (weights.sum() + 1e-12)


def coral(source: Tensor, target: Tensor, weights: Tensor) -> Tensor:
    """The squared gap between covariances (Sun and Saenko 2016)."""
    source, target = source - weights @ source, target - target.mean(0)  # torch.cov would wait for the GPU.
    gap = source.T * weights @ source - target.T @ target / len(target)
    return gap.square().sum() / (4 * source.shape[1] ** 2)


class AdaptationLoss(nn.Module):
    """Called with a batch and a strength that rises from 0 to 1 as training goes on."""

    def __init__(self, name: str, width: int, classes: int) -> None:
        super().__init__()
        self.name = name
        if name in ("dann", "cdan"):
            inputs = width * (classes if name == "cdan" else 1)
            self.discriminator = nn.Sequential(
                nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 1)
            )

    def forward(self, batch: Batch, strength: Tensor | float) -> Tensor:
        (*source, source_scores), (*target, target_scores) = batch.source, batch.target
        match self.name:
            case "mmd":
                return strength * mmd(source[-1], target[-1], batch.weights)
            case "multilayer-mmd":
                by_layer = [mmd(s, t, batch.weights) for s, t in zip(source, target, strict=True)]
                return strength * torch.stack(by_layer).mean()
            case "lmmd":
                pseudo_labels = target_scores.detach().softmax(1)
                return strength * lmmd(source[-1], target[-1], batch.y, pseudo_labels, batch.shares) / 2
            case "coral":
                return strength * coral(source[-1], target[-1], batch.weights)
        seen = torch.cat([source[-1], target[-1]])
        if self.name == "cdan":  # Long et al. 2018: features times class probabilities.
            probabilities = torch.cat([source_scores, target_scores]).detach().softmax(1)
            seen = (probabilities[:, :, None] * seen[:, None]).flatten(1)
        logits, n = self.discriminator(reversed_gradient(seen, strength))[:, 0], len(batch.y)
        return (batch.weights @ softplus(-logits[:n]) + softplus(logits[n:]).mean()) / 2


def reversed_gradient(values: Tensor, strength: Tensor | float) -> Tensor:
    """The same values, whose gradient is turned round and scaled (Ganin et al. 2016)."""
    return (1 + strength) * values.detach() - strength * values
