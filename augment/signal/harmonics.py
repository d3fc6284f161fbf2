"""A tone and its harmonics, such as the shaft's or the mains'. Frequencies are in cycles a sample."""

import math

import numpy as np
from scipy import fft

from augment.signal.spectra import nonzero, power_spectrum

OVERSAMPLING = 8
# The main lobe of a Hann taper reaches this many bins to each side.
LOBE_BINS = 2


def strongest_tone(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frequency of each window's strongest tone, and its share of the AC power. Channels count alike."""
    size, rows = fft.next_fast_len(OVERSAMPLING * X.shape[-1], real=True), np.arange(len(X))
    power = power_spectrum(X, size).astype(np.float64)
    power = (power / nonzero(power.sum(-1, keepdims=True))).sum(1)
    peak = 1 + power[:, 1:-1].argmax(1)
    below, at, above = (np.log(power[rows, peak + step] + 1e-30) for step in (-1, 0, 1))
    within_lobe = np.abs(np.arange(power.shape[1]) - peak[:, None]) <= LOBE_BINS * OVERSAMPLING
    frequency = (peak + np.clip((above - below) / nonzero(2 * (2 * at - above - below)), -0.5, 0.5)) / size
    return frequency, (power * within_lobe).sum(1) / nonzero(power.sum(1))


def harmonic_waves(fundamental: np.ndarray, count: int, times: np.ndarray) -> np.ndarray:
    """The (n, 2 * count, length) cosines and sines of each window's first harmonics, 0 where they would alias."""
    orders, cycles = np.arange(1, count + 1, dtype=np.float32), fundamental[:, None] * times
    angles = (2 * np.pi * (cycles - np.rint(cycles))).astype(np.float32)[:, None] * orders[:, None]
    waves = np.empty((len(angles), 2, *angles.shape[1:]), np.float32)
    np.cos(angles, out=waves[:, 0])
    np.sin(angles, out=waves[:, 1])
    waves.swapaxes(1, 2)[fundamental[:, None] * orders >= 0.49] = 0
    return waves.reshape(len(waves), 2 * count, -1)


def harmonic_weights(ac: np.ndarray, waves: np.ndarray) -> np.ndarray:
    """The least-squares weights for which `weights @ waves` is the harmonic part of each centred window."""
    # The taper keeps a strong tone from leaking into the weights of a faint one.
    tapered = waves * np.hanning(ac.shape[-1]).astype(waves.dtype)
    gram = tapered @ waves.swapaxes(1, 2) + 1e-4 * np.eye(waves.shape[1])
    return np.linalg.solve(gram, tapered @ ac.swapaxes(1, 2)).swapaxes(1, 2).astype(ac.dtype)


def harmonic_sum(weights: np.ndarray, fundamental: np.ndarray, phase: np.ndarray, length: int) -> np.ndarray:
    """`weights @ harmonic_waves` for windows that start `phase` turns in.

    Angles add, so the waves are needed only within one block of samples, and at the start of each block.
    """
    count, block = weights.shape[-1] // 2, math.isqrt(length) + 1
    starts = block * np.arange(block) + (phase / fundamental)[:, None]
    cos, sin = np.split(harmonic_waves(fundamental, count, starts).mT[:, None], 2, -1)
    a, b = np.split(weights[:, :, None], 2, -1)
    turned = np.concatenate([a * cos + b * sin, b * cos - a * sin], -1)
    blocks = turned @ harmonic_waves(fundamental, count, np.arange(block))[:, None]
    return blocks.reshape(*weights.shape[:2], -1)[..., :length]
