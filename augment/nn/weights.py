"""The one stored form of a network: its `state_dict`, as numpy arrays."""

import re
from collections.abc import Mapping

import numpy as np
import torch
from torch import nn


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.numpy(force=True).copy() for name, tensor in network.state_dict().items()}


def restored[Module: nn.Module](network: Module, weights: Mapping[str, np.ndarray]) -> Module:
    """Give a newly built network these weights."""
    if all(re.fullmatch(r"(\w+ )?\d+", name) for name in weights):
        weights = _from_version_1(network, weights)
    network.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
    return network


def _from_version_1(network: nn.Module, numbered: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Generators and detectors of format 1 numbered their arrays, which hold all the parameters in order."""
    state = network.state_dict()
    values = np.concatenate([array.ravel() for array in numbered.values()])
    parts = np.split(values, np.cumsum([tensor.numel() for tensor in state.values()])[:-1])
    return {name: part.reshape(state[name].shape) for name, part in zip(state, parts, strict=True)}
