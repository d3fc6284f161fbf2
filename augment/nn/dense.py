"""Dense networks on rows of numbers. Nothing here uses torch's random state."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from augment.nn.devices import choose_device
from augment.nn.training import Losses, OnStep, train

BATCH, LEARNING_RATE = 128, 5e-3
# Momentum carries a network past the point where its adversary has already answered.
MOMENTUM, ADVERSARIAL_MOMENTUM = 0.9, 0.5


class Dense(nn.Sequential):
    """These numbers of units, from the inputs to the outputs. The last layer is linear."""

    def __init__(self, sizes: Sequence[int], rng: np.random.Generator) -> None:
        modules: list[nn.Module] = []
        for inputs, outputs in pairwise(sizes):
            layer = nn.Linear(inputs, outputs, device="meta")
            matrix = torch.tensor(rng.standard_normal((outputs, inputs)) / inputs**0.5, dtype=torch.float32)
            layer.weight, layer.bias = nn.Parameter(matrix), nn.Parameter(torch.zeros(outputs))
            modules += [layer, nn.LeakyReLU(0.2)]
        super().__init__(*modules[:-1])

    def forward(self, *parts: Tensor) -> Tensor:
        """The outputs for the rows of these parts, side by side."""
        return super().forward(torch.cat(parts, -1) if len(parts) > 1 else parts[0])

    @torch.no_grad()
    def predict(self, *parts: np.ndarray) -> np.ndarray:
        return self(torch.from_numpy(np.concatenate(parts, -1, dtype=np.float32))).numpy()


def fit_dense(
    networks: Sequence[nn.Module],
    losses: Callable[..., Losses],
    data: Sequence[np.ndarray],
    rng: np.random.Generator,
    steps: int,
    device: str = "cpu",
    learning_rate: float = LEARNING_RATE,
    on_step: OnStep = lambda done: None,
) -> None:
    """Train on random rows of each array, at a falling learning rate. Several networks are adversaries."""
    place = choose_device(device)
    tensors = [torch.tensor(values, dtype=torch.float32, device=place) for values in data]
    picks = (torch.from_numpy(rng.integers(len(data[0]), size=BATCH)).to(place) for _ in range(steps))
    train(
        {network.to(place): learning_rate for network in networks},
        losses,
        ([values.index_select(0, rows) for values in tensors] for rows in picks),
        schedule=lambda step: min(2 * (1 - step / steps), 1),
        on_step=on_step,
        betas=(ADVERSARIAL_MOMENTUM if len(networks) > 1 else MOMENTUM, 0.99),
    )
    nn.ModuleList(networks).cpu()


def gaussian_like(values: Tensor, rng: np.random.Generator) -> Tensor:
    return torch.from_numpy(rng.standard_normal(tuple(values.shape), np.float32)).to(values.device)
