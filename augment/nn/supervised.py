"""Fit a network to labels or values. The last step is always kept, so no labels choose an epoch."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from sklearn.utils.class_weight import compute_sample_weight
from torch import Tensor, nn

from augment.core.progress import Progress
from augment.nn.adaptation import AdaptationLoss, Batch
from augment.nn.networks import Network
from augment.nn.training import Losses, train

STEPS, BATCH, LEARNING_RATE = 800, 48, 6e-3
FINE_TUNING = 3  # It takes this many times fewer steps, at a learning rate as many times lower.
# Longer windows are cut at random, which costs less and varies more.
LONGEST_CROP = 2048
# Alignment starts once the source has been learned well enough to estimate the target's class shares.
WARM_UP = 0.2
SHARE_MEMORY = 0.95


def fit_network(
    network: Network,
    sets: Sequence[tuple[np.ndarray, np.ndarray]],
    rng: np.random.Generator,
    progress: Progress,
    *,
    steps: int | None,
    adaptation: tuple[AdaptationLoss, np.ndarray] | None = None,
    fine_tuning: bool = False,
    crop_share: float = 1.0,
    replay: bool = True,
) -> None:
    """Each labelled set gives a class-balanced part of every batch, the later ones a smaller one.

    Where the sets hold float32 values in place of classes, the network's one output learns those. `adaptation` is a
    loss and the unlabelled target. `replay` is false for a network that might not do the same at every step.
    """
    steps = max((steps or STEPS) // (FINE_TUNING if fine_tuning else 1), 1)
    device, classes = network.device, network.classifier.out_features
    trained, inputs = nn.ModuleList([network]), [X for X, _ in sets]
    # All is drawn beforehand, so that no step waits for the host.
    rows = [_balanced(y, (steps, BATCH // (2 if k else 1)), rng) for k, (_, y) in enumerate(sets)]
    if adaptation:
        trained.append(adaptation[0].to(device))
        inputs.append(adaptation[1])
        rows.append(rng.integers(len(adaptation[1]), size=(steps, BATCH)))
    crop = min(X.shape[-1] for X in inputs)
    crop = crop if crop_share == 1 else min(int(crop_share * crop), LONGEST_CROP)
    crops = [torch.from_numpy(X).to(device).unfold(-1, crop, 1) for X in inputs]
    starts = [rng.integers(X.shape[2], size=own.shape) for own, X in zip(rows, crops, strict=True)]
    labels = [torch.tensor(y, device=device) for _, y in sets]
    shares = torch.full((classes,), 1 / classes, device=device)

    def losses(strength: Tensor, *picks: Tensor) -> Losses:
        y = torch.cat([own[pick[0]] for own, pick in zip(labels, picks, strict=False)])
        layers = network(torch.cat([X[pick[0], :, pick[1]] for X, pick in zip(crops, picks, strict=False)]))
        loss = _error(layers[-1][: len(y)], y)
        if adaptation and len(picks) > len(sets):
            source, target = [own[: len(y)] for own in layers], [own[len(y) :] for own in layers]
            shares.lerp_(target[-1].detach().softmax(1).mean(0), 1 - SHARE_MEMORY)
            loss = loss + adaptation[0](Batch(source, target, _classes(y), shares), strength)
        yield trained, loss

    strengths = np.tanh(5 * (np.arange(steps) / steps - WARM_UP) / (1 - WARM_UP)).astype(np.float32)
    picks = [np.stack(pair, 1) for pair in zip(rows, starts, strict=True)]
    batches = enumerate(zip(*(torch.from_numpy(own).to(device) for own in (strengths, *picks)), strict=True))
    _set_training(trained)
    train(
        {trained: LEARNING_RATE / (FINE_TUNING if fine_tuning or network.pretrained else 1)},
        losses,
        (batch[: 1 + len(sets)] if k < math.ceil(WARM_UP * steps) else batch for k, batch in batches),
        schedule=lambda step: min(10 * (step / steps) + 0.05, 1.5 * (1 - step / steps), 1),
        on_step=lambda done: progress("Adapting" if fine_tuning else "Training", done, steps),
        replay=replay,
        weight_decay=0.05,
    )
    network.eval()


def _balanced(y: np.ndarray, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    weights = compute_sample_weight("balanced", _classes(torch.tensor(y)).numpy())
    return rng.choice(len(y), shape, p=weights / len(y))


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
