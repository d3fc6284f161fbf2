"""The network that deep diagnosers and soft sensors train, and how its weights pass from one model to another."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, max_pool2d

from augment.core.errors import InputError
from augment.data.context import Kind, Label

HIDDEN = 64
BATCH_VALUES = 2**20
PARTS, POLICIES = ("input", "features", "classifier"), ("freeze", "fine-tune", "retrain")


class Block(nn.Sequential):
    """Convolution, batch normalisation, pooling by two and ReLU."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int = 1) -> None:
        convolution = nn.Conv1d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
        super().__init__(convolution, nn.BatchNorm1d(outputs))

    def forward(self, X: Tensor) -> Tensor:
        # Channels stay last in memory, which is quicker by half, and which only the functions for pictures keep.
        conv, normalisation = self
        assert isinstance(conv, nn.Conv1d)
        X = X[:, :, None].contiguous(memory_format=torch.channels_last)
        X = conv2d(X, conv.weight[:, :, None], None, (1, *conv.stride), (0, *conv.padding))
        frames = X.permute(0, 2, 3, 1)
        X = normalisation(frames.flatten(0, 2)).view(frames.shape).permute(0, 3, 1, 2)
        return max_pool2d(X, (1, 2), ceil_mode=True).permute(0, 2, 3, 1)[:, 0].relu().mT


class MeanAndPeak(nn.Module):
    """Pooling over time, so that one network serves any window length."""

    def forward(self, X: Tensor) -> Tensor:
        return torch.cat([X.mean(-1), X.amax(-1)], 1)


class Network(nn.Module):
    """`own` is the user's module from (n, channels, length) to features. It is copied, and never changed."""

    pretrained = False

    def __init__(self, kind: Kind, shape: tuple[int, ...], classes: int, own: nn.Module | None) -> None:
        super().__init__()
        first = Block(shape[0], 24, 64, 8) if kind == "vibration" else Block(shape[0], 32, 5)
        later = [Block(24, 32, 5), Block(32, 48, 5)] if kind == "vibration" else [Block(32, 48, 3)]
        built_in = nn.Sequential(*later, Block(48, 64, 3), MeanAndPeak())
        self.input = first if own is None else nn.Identity()
        extractor = nn.Sequential(built_in if own is None else copy.deepcopy(own).cpu(), nn.Flatten()).eval()
        width = extractor(self.input.eval()(torch.zeros(2, *shape))).shape[1]
        self.features = nn.ModuleList([extractor, nn.Sequential(nn.Linear(width, HIDDEN), nn.ReLU())])
        self.classifier = nn.Linear(HIDDEN, classes)

    def forward(self, X: Tensor) -> list[Tensor]:
        """The pooled features, the hidden layer, and the class scores."""
        layers = [self.input(X)]
        for part in (*self.features, self.classifier):
            layers.append(part(layers[-1]))
        return layers[1:]

    @torch.no_grad()
    def layer(self, X: np.ndarray, which: int = -1) -> Tensor:
        """One layer for any number of windows, each on its own."""
        batches = torch.tensor(X).split(max(BATCH_VALUES // X[0].size, 1))
        return torch.cat([self.eval()(batch.to(self.device))[which].cpu() for batch in batches])

    @property
    def device(self) -> torch.device:
        return self.classifier.weight.device

    def inherit(
        self, weights: Mapping[str, Any], theirs: list[Label], mine: list[Label], policies: Mapping[str, str]
    ) -> None:
        """Take another model's weights, by each part's freeze policy. Other channels or classes start afresh."""
        for part, policy in policies.items():
            if part not in PARTS or policy not in POLICIES:
                choices = f"{', '.join(PARTS)} with one of {', '.join(POLICIES)}"
                raise InputError(f"'{part}={policy}' is not one of {choices}")
        self.pretrained, state = True, self.state_dict()
        if state.keys() != weights.keys():
            raise InputError(
                "the pretrained model has another network; give the same kind of data and the same module"
            )
        shared = [label for label in mine if label in theirs]
        own_rows, their_rows = ([labels.index(label) for label in shared] for labels in (mine, theirs))
        for part in (part for part in PARTS if policies.get(part) != "retrain"):
            given = {name: torch.tensor(weights[name]) for name in state if name.startswith(part)}
            if part == "classifier":
                whole = shared == mine
                for name, tensor in given.items():
                    state[name][own_rows] = tensor[their_rows].to(self.device)
            elif whole := all(state[name].shape == tensor.shape for name, tensor in given.items()):
                self.load_state_dict(given, strict=False)
            if policies.get(part) == "freeze":
                if not whole:
                    cause = "as the channels or classes differ"
                    raise InputError(f"the {part} cannot be frozen, {cause}; let it fine-tune")
                getattr(self, part).requires_grad_(False)
