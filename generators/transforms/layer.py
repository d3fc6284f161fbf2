"""A transform as a torch layer."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


class TransformLayer(nn.Module):
    def __init__(self, transform: Callable[[Tensor, int], Tensor]) -> None:
        super().__init__()
        self.transform = transform

    def forward(self, batch: Tensor) -> Tensor:
        if not self.training:
            return batch
        with torch.autocast(batch.device.type, enabled=False):
            return self.transform(batch, int(torch.randint(2**62, (), device="cpu")))


class FixedLayer(nn.Module):
    def __init__(self, function: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, batch: Tensor) -> Tensor:
        with torch.autocast(batch.device.type, enabled=False):
            return self.function(batch)
