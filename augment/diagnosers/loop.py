"""The one training loop of the deep methods. It always keeps the last step, so no labels choose an epoch."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from augment.diagnosers.base import balancing_weights
from augment.diagnosers.networks import Network
from augment.diagnosers.terms import Batch, Term
from generators.devices import descend

BATCH = 48
RATE = 6e-3
# Longer windows are cut at random, which costs less and varies more.
LONGEST_CROP = 2048
# Alignment starts once the source has been learned well enough to guess the target's class shares.
WARM_UP = 0.2
SHARE_MEMORY = 0.95

Examples = tuple[np.ndarray, np.ndarray]


def train(
    network: Network,
    sets: list[Examples],
    rng: np.random.Generator,
    *,
    steps: int,
    on_step: Callable[[int], None],
    target: np.ndarray | None = None,
    term: Term | None = None,
    rate: float = RATE,
    crop_share: float = 1.0,
) -> None:
    """Each labelled set gives a class-balanced part of every batch, the later ones a smaller one.

    Where the sets hold float32 values in place of classes, the network's one output learns those.
    """
    device, classes = network.classifier.weight.device, network.classifier.out_features
    trained = nn.ModuleList([network, *([term.to(device)] if term else [])])
    optimiser = torch.optim.AdamW(trained.parameters(), rate, weight_decay=0.05, fused=True)
    chances = [balancing_weights(_classes(torch.tensor(y)).numpy()) / len(y) for _, y in sets]
    crop = min(X.shape[-1] for X in [*(X for X, _ in sets), *([] if target is None else [target])])
    crop = crop if crop_share == 1 else min(int(crop_share * crop), LONGEST_CROP)
    shares = torch.full((classes,), 1 / classes, device=device)
    _set_training(trained)
    for step in range(steps):
        done = step / steps
        optimiser.param_groups[0]["lr"] = rate * min(10 * done + 0.05, 1, 1.5 * (1 - done))
        rows = [rng.choice(len(p), BATCH // (2 if k else 1), p=p) for k, p in enumerate(chances)]
        inputs = [_crops(X, own, crop, rng) for (X, _), own in zip(sets, rows, strict=True)]
        y = torch.from_numpy(np.concatenate([y[own] for (_, y), own in zip(sets, rows, strict=True)])).to(
            device
        )
        adapts = term is not None and done >= WARM_UP
        if adapts and target is not None:
            inputs.append(_crops(target, rng.integers(len(target), size=BATCH), crop, rng))
        layers = network(torch.cat(inputs).to(device))
        loss = _error(layers[-1][: len(y)], y)
        if adapts and term is not None:
            source, unlabelled = [own[: len(y)] for own in layers], [own[len(y) :] for own in layers]
            shares = shares.lerp(unlabelled[-1].detach().softmax(1).mean(0), 1 - SHARE_MEMORY)
            strength = 2 / (1 + math.exp(-10 * (done - WARM_UP) / (1 - WARM_UP))) - 1
            loss = loss + term(Batch(source, unlabelled, _classes(y), shares), strength)
        descend(optimiser, loss)
        on_step(step + 1)
    network.eval()


def _classes(y: Tensor) -> Tensor:
    """Windows with values are all of one class, so that batches and terms weigh them alike."""
    return torch.zeros_like(y, dtype=torch.long) if y.is_floating_point() else y


def _error(outputs: Tensor, y: Tensor) -> Tensor:
    if y.is_floating_point():
        return nn.functional.mse_loss(outputs[:, 0], y)
    return nn.functional.cross_entropy(outputs, y, label_smoothing=0.02)


def _crops(X: np.ndarray, rows: np.ndarray, length: int, rng: np.random.Generator) -> Tensor:
    starts = rng.integers(X.shape[-1] - length + 1, size=len(rows))
    return torch.from_numpy(np.lib.stride_tricks.sliding_window_view(X, length, -1)[rows, :, starts])


def _set_training(modules: nn.Module) -> None:
    """A frozen layer keeps its batch statistics too."""
    for module in modules.train().modules():
        if (weights := list(module.parameters(recurse=False))) and not any(w.requires_grad for w in weights):
            module.eval()
