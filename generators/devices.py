"""What every training loop needs of torch: a device, a seed of its own, and a step of descent."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from quality.errors import InputError


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA where there is a GPU."""
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("torch finds no CUDA GPU; use --device cpu, or install a CUDA build of torch")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """Seed torch on the CPU, and give the caller's random state back afterwards."""
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(int(rng.integers(2**62)))
        yield


def descend(optimiser: torch.optim.Optimizer, loss: torch.Tensor) -> None:
    """One step, for which only the optimiser's own weights get gradients."""
    optimiser.zero_grad()
    loss.backward(
        inputs=[
            weight for group in optimiser.param_groups for weight in group["params"] if weight.requires_grad
        ]
    )
    optimiser.step()
