"""Small networks, one per cluster, stacked so that a batched matrix product runs them all."""

from itertools import pairwise

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

Layers = list[Tensor]  # A (clusters, inputs, outputs) matrix and a (clusters, 1, outputs) bias per layer.

GENERATOR_WIDTH = 32
CRITIC_WIDTH = 64
SMOOTHING_FRAMES = (3, 13)


def new_generator_layers(inputs: int, features: int, rng: np.random.Generator) -> Layers:
    """A generator that starts by passing its noise through unchanged."""
    weights = _new_layers([inputs, GENERATOR_WIDTH, GENERATOR_WIDTH, 2 * features], rng)
    weights[-2].zero_()
    return weights


def new_critic_layers(inputs: int, rng: np.random.Generator) -> Layers:
    return _new_layers([inputs, CRITIC_WIDTH, CRITIC_WIDTH, 1], rng)


def generator_inputs(noise: np.ndarray, guides: np.ndarray) -> np.ndarray:
    """Per frame: the noise, its averages over the frames around, and the guide. (n, frames, inputs)."""
    around = [ndimage.uniform_filter1d(noise, frames) for frames in SMOOTHING_FRAMES]
    return np.concatenate([noise, *around, guides], 1, dtype=np.float32).swapaxes(1, 2)


def guides_of(inputs: Tensor, features: int) -> Tensor:
    return inputs[..., (1 + len(SMOOTHING_FRAMES)) * features :]


def generate(weights: Layers, inputs: Tensor) -> Tensor:
    """Scale and shift the noise frame by frame, so that one network serves any window length."""
    gain, shift = _run(weights, inputs.flatten(1, -2)).unflatten(1, inputs.shape[1:-1]).chunk(2, -1)
    return torch.addcmul(shift, inputs[..., : gain.shape[-1]], 1 + gain)


def named(batches: list[Layers]) -> dict[str, np.ndarray]:
    """The generators of several batches of clusters as one stack, in the form that is saved."""
    return {str(k): torch.cat(tensors).numpy() for k, tensors in enumerate(zip(*batches, strict=True))}


def shape_noise(
    saved: dict[str, np.ndarray], which: int, noise: np.ndarray, guides: np.ndarray
) -> np.ndarray:
    """Run one generator of a saved stack on (n, features, frames) noise."""
    layers = [torch.tensor(saved[str(k)][which, None]) for k in range(len(saved))]
    return generate(layers, torch.from_numpy(generator_inputs(noise, guides))[None])[0].mT.numpy()


def criticise(weights: Layers, patches: Tensor, guides: Tensor) -> Tensor:
    """Score (clusters, batch, frames, features) patches, given the guides that they follow."""
    return _run(weights, torch.cat([patches.flatten(2), guides.flatten(2)], -1))[..., 0]


def _new_layers(sizes: list[int], rng: np.random.Generator) -> Layers:
    weights = []
    for inputs, outputs in pairwise(sizes):
        matrix = rng.standard_normal((1, inputs, outputs), np.float32) / np.float32(inputs**0.5)
        weights += [torch.from_numpy(matrix), torch.zeros(1, 1, outputs)]
    return weights


def _run(weights: Layers, values: Tensor) -> Tensor:
    for layer in range(0, len(weights), 2):
        if layer:
            values = torch.nn.functional.leaky_relu(values, 0.2)
        values = torch.baddbmm(weights[layer + 1], values, weights[layer])
    return values
