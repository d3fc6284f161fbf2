"""Cut clusters into the short patches that the GANs train on, so that cost is the same at any length."""

from typing import NamedTuple

import numpy as np

from augment.generators.codecs import Encoding
from augment.generators.codecs.noise import colour_of, coloured
from augment.generators.gan.networks import generator_inputs

PATCH_VALUES = 48
PATCH_FRAMES = (4, 16)
POOL_VALUES = 2**17
POOL_PATCHES = (256, 2048)
MIXED_PATCHES = 4096


class Patches(NamedTuple):
    """Real residuals, and the generator's inputs at the same places. Both are (..., frames, features)."""

    real: np.ndarray
    inputs: np.ndarray


def cut_patches(encoding: Encoding, rng: np.random.Generator) -> Patches:
    """Draw one cluster's pool of patches. Its size depends only on the shape of a window."""
    n, features, frames = encoding.residuals.shape
    length = min(frames, int(np.clip(PATCH_VALUES // features, *PATCH_FRAMES)))
    count = int(np.clip(POOL_VALUES // (length * features), *POOL_PATCHES))
    sources = np.arange(max(n, count * length // frames)) % n
    noise = coloured(colour_of(encoding.residuals), len(sources), rng)
    inputs = generator_inputs(noise, encoding.guides[sources])
    rows = rng.integers(len(sources), size=(count, 1))
    times = rng.integers(frames - length + 1, size=(count, 1)) + np.arange(length)
    return Patches(encoding.residuals.swapaxes(1, 2)[sources[rows], times], inputs[rows, times])


def side_by_side(pools: list[Patches]) -> Patches:
    """Stack pools for one GAN each."""
    return Patches(np.stack([pool.real for pool in pools]), np.stack([pool.inputs for pool in pools]))


def mixed(encodings: list[Encoding], rng: np.random.Generator) -> Patches:
    """Shuffle an equal share of every cluster's patches together, for one GAN."""
    share = -(-MIXED_PATCHES // len(encodings))
    pools = [[values[:share].copy() for values in cut_patches(encoding, rng)] for encoding in encodings]
    real, inputs = (np.concatenate(arrays) for arrays in zip(*pools, strict=True))
    order = rng.permutation(len(real))
    return Patches(real[None, order], inputs[None, order])
