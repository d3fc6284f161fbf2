"""What training needs of torch: a device, a seed of its own, and steps that a GPU can replay."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from augment.core.errors import InputError

# Before a step is recorded, torch must have chosen its kernels and made the optimisers' state.
EAGER_STEPS = 3

# A process has one random state in torch, and can record one CUDA graph at a time.
_turn = threading.RLock()


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA where there is a GPU."""
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("torch finds no CUDA GPU; use --device cpu, or install a CUDA build of torch")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def seeded(rng: np.random.Generator, *, on_gpu: bool = False) -> Iterator[None]:
    """Seed torch, and give the caller's random state back afterwards. Other threads wait their turn."""
    seed, gpus = int(rng.integers(2**62)), [torch.cuda.current_device()] if on_gpu else []
    with _turn, torch.random.fork_rng(devices=gpus), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        if on_gpu:
            torch.cuda.manual_seed(seed)
        yield


@contextmanager
def replaying(step: Callable[..., None], device: torch.device) -> Iterator[Callable[..., None]]:
    """Give `step`, which on a GPU becomes one CUDA graph: these networks take less time to run than to launch.

    `step` takes tensors of fixed shapes, updates its state in place, and reads nothing back from the device.
    """
    if device.type != "cuda":
        yield step
        return
    with _turn:
        yield _Graphed(step)


class _Graphed:
    def __init__(self, step: Callable[..., None]) -> None:
        self._step, self._calls, self._inputs = step, 0, list[Tensor]()
        self._graph, self._stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()

    def __call__(self, *inputs: Tensor) -> None:
        self._calls += 1
        self._inputs = self._inputs or [torch.empty_like(values) for values in inputs]
        for place, values in zip(self._inputs, inputs, strict=True):
            place.copy_(values)
        if self._calls <= EAGER_STEPS:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._step(*self._inputs)
            torch.cuda.current_stream().wait_stream(self._stream)
            return
        if self._calls == EAGER_STEPS + 1:
            with torch.cuda.graph(self._graph, stream=self._stream, capture_error_mode="thread_local"):
                self._step(*self._inputs)
        self._graph.replay()
