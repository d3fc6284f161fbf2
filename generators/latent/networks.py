"""Dense networks, the loop that trains them, and their saved form. Nothing here uses torch's random state."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from augment.nn.devices import adam, choose_device, descend

BATCH = 128
RATE = 5e-3


class Objective(NamedTuple):
    """A loss, called with a batch of each array of the data, and the network that descends it."""

    network: nn.Module
    loss: Callable[..., Tensor]


def dense(sizes: Sequence[int], rng: np.random.Generator) -> nn.Sequential:
    """A network with these numbers of units, from its inputs to its outputs. The last layer is linear."""
    return _assembled(
        [
            (rng.standard_normal((outputs, inputs)) / inputs**0.5, np.zeros(outputs))
            for inputs, outputs in pairwise(sizes)
        ]
    )


@torch.enable_grad()
def train(
    objectives: Sequence[Objective],
    data: Sequence[np.ndarray],
    rng: np.random.Generator,
    *,
    steps: int,
    device: str = "cpu",
    rate: float = RATE,
    momentum: float = 0.9,
    on_step: Callable[[int], None] = lambda step: None,
) -> None:
    """Descend each objective in turn on random batches of rows, by Adam at a rate that falls to nothing.

    The networks are trained in place, and end on the CPU. Adversaries need less `momentum`.
    """
    place = choose_device(device)
    tensors = [torch.tensor(values, dtype=torch.float32, device=place) for values in data]
    optimisers = [
        adam(network.to(place).parameters(), rate, betas=(momentum, 0.99)) for network, _ in objectives
    ]
    for step in range(steps):
        rows = torch.from_numpy(rng.integers(len(data[0]), size=BATCH)).to(place)
        batch = [values.index_select(0, rows) for values in tensors]
        for optimiser, (_, loss) in zip(optimisers, objectives, strict=True):
            optimiser.param_groups[0]["lr"] = rate * min(2 * (1 - step / steps), 1)
            descend(optimiser, loss(*batch))
        on_step(step + 1)
    for network, _ in objectives:
        network.cpu()


@torch.no_grad()
def run(network: nn.Module, *parts: np.ndarray) -> np.ndarray:
    """A network's outputs for the rows of these arrays, side by side."""
    return network(torch.from_numpy(np.concatenate(parts, -1, dtype=np.float32))).numpy()


def gaussian_like(values: Tensor, rng: np.random.Generator) -> Tensor:
    return torch.from_numpy(rng.standard_normal(tuple(values.shape), np.float32)).to(values.device)


def to_arrays(**networks: nn.Sequential) -> dict[str, np.ndarray]:
    """The weights of named dense networks, in the form that is saved."""
    return {
        f"{name} {k}": weight.numpy(force=True)
        for name, network in networks.items()
        for k, weight in enumerate(network.parameters())
    }


def from_arrays(arrays: Mapping[str, np.ndarray], name: str) -> nn.Sequential:
    """One of the networks that `to_arrays` was given. The arrays' shapes are all that it needs."""
    own = [arrays[f"{name} {k}"] for k in range(len(arrays)) if f"{name} {k}" in arrays]
    return _assembled(list(zip(own[::2], own[1::2], strict=True)))


def _assembled(layers: Sequence[tuple[np.ndarray, np.ndarray]]) -> nn.Sequential:
    modules: list[nn.Module] = []
    for matrix, bias in layers:
        layer = nn.Linear(matrix.shape[1], len(matrix), device="meta")
        layer.weight, layer.bias = (
            nn.Parameter(torch.tensor(v, dtype=torch.float32)) for v in (matrix, bias)
        )
        modules += [layer, nn.LeakyReLU(0.2)]
    return nn.Sequential(*modules[:-1])
