"""The network that every deep method trains, and how its weights pass from one model to another."""

import copy
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, max_pool2d

from augment.core.errors import InputError
from augment.data.context import Kind, Label

HIDDEN = 64
BATCH_VALUES = 2**20
PARTS, FATES = ("input", "features", "classifier"), ("freeze", "fine-tune", "retrain")


class Block(nn.Sequential):
    """Convolution, batch normalisation, pooling by two and ReLU."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int = 1) -> None:
        super().__init__(
            nn.Conv1d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm1d(outputs)
        )

    def forward(self, X: Tensor) -> Tensor:
        # Channels stay last in memory, which is quicker by half, and which only the functions for pictures keep.
        convolution, normalisation = self
        assert isinstance(convolution, nn.Conv1d)
        X = X[:, :, None].contiguous(memory_format=torch.channels_last)
        X = conv2d(
            X, convolution.weight[:, :, None], None, (1, *convolution.stride), (0, *convolution.padding)
        )
        frames = X.permute(0, 2, 3, 1)
        frames = normalisation(frames.flatten(0, 2)).view(frames.shape)
        return (
            max_pool2d(frames.permute(0, 3, 1, 2), (1, 2), ceil_mode=True).permute(0, 2, 3, 1)[:, 0].relu().mT
        )


class MeanAndPeak(nn.Module):
    """Pooling over time, so that one network serves any window length."""

    def forward(self, X: Tensor) -> Tensor:
        return torch.cat([X.mean(-1), X.amax(-1)], 1)


class Network(nn.Module):
    """`own` is the user's module from (n, channels, length) to features. It is copied, and never changed."""

    def __init__(
        self, kind: Kind, shape: tuple[int, ...], classes: int, own: nn.Module | None = None
    ) -> None:
        super().__init__()
        first = Block(shape[0], 24, 64, 8) if kind == "vibration" else Block(shape[0], 32, 5)
        later = [Block(24, 32, 5), Block(32, 48, 5)] if kind == "vibration" else [Block(32, 48, 3)]
        built_in = nn.Sequential(*later, Block(48, 64, 3), MeanAndPeak())
        self.input = first if own is None else nn.Identity()
        extractor = nn.Sequential(built_in if own is None else copy.deepcopy(own), nn.Flatten()).eval()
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
        return torch.cat(
            [self.eval()(batch.to(self.classifier.weight.device))[which].cpu() for batch in batches]
        )

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: tensor.numpy(force=True).copy() for name, tensor in self.state_dict().items()}

    def inherit(
        self,
        weights: Mapping[str, np.ndarray],
        theirs: list[Label],
        mine: list[Label],
        fates: Mapping[str, str],
    ) -> None:
        """Take another model's weights, part by part. Those for other channels or classes start afresh."""
        for part, fate in fates.items():
            if part not in PARTS or fate not in FATES:
                raise InputError(
                    f"'{part}={fate}' is not one of {', '.join(PARTS)} with one of {', '.join(FATES)}"
                )
        state = self.state_dict()
        if state.keys() != weights.keys():
            raise InputError(
                "the pretrained model has another network; give the same kind of data and the same module"
            )
        shared = [label for label in mine if label in theirs]
        for part in PARTS:
            names, fate = [name for name in state if name.startswith(part)], fates.get(part, "fine-tune")
            if part == "classifier" and fate != "retrain":
                for name in names:
                    state[name][[mine.index(k) for k in shared]] = torch.tensor(
                        weights[name][[theirs.index(k) for k in shared]]
                    )
                whole = shared == mine
            elif whole := fate != "retrain" and all(
                state[name].shape == weights[name].shape for name in names
            ):
                for name in names:
                    state[name].copy_(torch.tensor(weights[name]))
            if fate == "freeze" and not whole:
                raise InputError(
                    f"the {part} cannot be frozen, as the channels or classes differ; let it fine-tune"
                )
            if fate == "freeze":
                getattr(self, part).requires_grad_(False)
