"""The one training loop of the deep methods. It always keeps the last step, so no labels choose an epoch."""

import math
from collections.abc import Callable
from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor, nn

from augment.models.diagnosis.adaptation_losses import Batch, Term
from augment.models.diagnosis.base import balancing_weights
from augment.models.diagnosis.networks import Network
from augment.nn.devices import adam, descend, replaying

BATCH = 48
RATE = 6e-3
# Longer windows are cut at random, which costs less and varies more.
LONGEST_CROP = 2048
# Alignment starts once the source has been learned well enough to guess the target's class shares.
WARM_UP = 0.2
SHARE_MEMORY = 0.95

Examples = tuple[np.ndarray, np.ndarray]


@torch.enable_grad()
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
    replay: bool = True,
) -> None:
    """Each labelled set gives a class-balanced part of every batch, the later ones a smaller one.

    Where the sets hold float32 values in place of classes, the network's one output learns those. `replay` is
    false for a network that might not do the same at every step, which a CUDA graph requires.
    """
    device, classes = network.classifier.weight.device, network.classifier.out_features
    trained = nn.ModuleList([network, *([term.to(device)] if term else [])])
    optimiser = adam(trained.parameters(), torch.tensor(rate, device=device), weight_decay=0.05)
    inputs = [*(X for X, _ in sets), *([] if target is None else [target])]
    crop = min(X.shape[-1] for X in inputs)
    crop = crop if crop_share == 1 else min(int(crop_share * crop), LONGEST_CROP)
    crops = [torch.from_numpy(X).to(device).unfold(-1, crop, 1) for X in inputs]
    labels = [torch.tensor(y, device=device) for _, y in sets]
    shares = torch.full((classes,), 1 / classes, device=device)

    def step(schedule: Tensor, *picks: Tensor) -> None:
        optimiser.param_groups[0]["lr"].copy_(schedule[0])
        y = torch.cat([own[pick[0]] for own, pick in zip(labels, picks, strict=False)])
        layers = network(torch.cat([X[pick[0], :, pick[1]] for X, pick in zip(crops, picks, strict=False)]))
        loss = _error(layers[-1][: len(y)], y)
        if term is not None and len(picks) > len(sets):
            source, unlabelled = [own[: len(y)] for own in layers], [own[len(y) :] for own in layers]
            shares.lerp_(unlabelled[-1].detach().softmax(1).mean(0), 1 - SHARE_MEMORY)
            loss = loss + term(Batch(source, unlabelled, _classes(y), shares), schedule[1])
        descend(optimiser, loss)

    # All is drawn beforehand, so that no step waits for the host.
    rows = [_balanced(y, (steps, BATCH // (2 if k else 1)), rng) for k, (_, y) in enumerate(sets)]
    rows += [] if target is None else [rng.integers(len(target), size=(steps, BATCH))]
    picks = [
        np.stack([own, rng.integers(X.shape[2], size=own.shape)], 1)
        for own, X in zip(rows, crops, strict=True)
    ]
    drawn = [torch.from_numpy(values).to(device) for values in (_schedule(steps, rate), *picks)]
    warm = math.ceil(WARM_UP * steps) if term else steps
    _set_training(trained)
    for phase, given in ((range(warm), drawn[: 1 + len(sets)]), (range(warm, steps), drawn)):
        with replaying(step, device) if replay else nullcontext(step) as take_step:
            for number in phase:
                take_step(*(values[number] for values in given))
                on_step(number + 1)
    network.eval()


def _schedule(steps: int, rate: float) -> np.ndarray:
    """For each step, the learning rate and the strength of the term."""
    done = np.arange(steps) / steps
    rates = rate * np.minimum(np.minimum(10 * done + 0.05, 1.5 * (1 - done)), 1)
    return np.c_[rates, np.tanh(5 * (done - WARM_UP) / (1 - WARM_UP))].astype(np.float32)


def _balanced(y: np.ndarray, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    return rng.choice(len(y), shape, p=balancing_weights(_classes(torch.tensor(y)).numpy()) / len(y))


def _classes(y: Tensor) -> Tensor:
    """Windows with values are all of one class, so that batches and terms weigh them alike."""
    return torch.zeros_like(y, dtype=torch.long) if y.is_floating_point() else y


def _error(outputs: Tensor, y: Tensor) -> Tensor:
    if y.is_floating_point():
        return nn.functional.mse_loss(outputs[:, 0], y)
    return nn.functional.cross_entropy(outputs, y, label_smoothing=0.02)


def _set_training(modules: nn.Module) -> None:
    """A frozen layer keeps its batch statistics too."""
    for module in modules.train().modules():
        if (weights := list(module.parameters(recurse=False))) and not any(w.requires_grad for w in weights):
            module.eval()
