"""Traits of vibration that are blind to phase, each with the way back from a change in it to one in the samples.

The derivatives are written out, which is quicker than autograd and spares `surrogate` the import of torch.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import fft

from augment.signal.spectra import centred, taper, tapered_spectrum

# However long a window is. With more bands, their own scatter would hide a draft's errors.
BANDS = 256
NARROW_BINS = 64


class Trait(NamedTuple):
    values: np.ndarray
    back: Callable[[np.ndarray], np.ndarray]  # from a slope over the values to the slope over the samples


def spectrum(X: np.ndarray) -> Trait:
    """The log of power in equal bands that overlap by half."""
    bins = X.shape[-1] // 2
    power = _power(X, np.linspace(0, bins, min(bins // 2, BANDS) + 1).astype(int))
    bands = (power.values[..., 1:] + power.values[..., :-1]) / 2 + 1e-7

    def back(slope: np.ndarray) -> np.ndarray:
        by_band = np.pad(slope / (2 * bands), ((0, 0), (0, 0), (1, 1)))
        return power.back(by_band[..., 1:] + by_band[..., :-1])

    return Trait(np.log(bands), back)


def rhythm(X: np.ndarray) -> Trait:
    """The low end of the envelope's spectrum, in bands that widen with frequency, compressed."""
    turned = _quarter_turn(X)
    envelope = np.sqrt(np.square(X) + np.square(turned) + 1e-8)
    mean = envelope.mean(-1, keepdims=True)
    edges = np.unique(np.geomspace(NARROW_BINS, NARROW_BINS + X.shape[-1] // 8, BANDS).round().astype(int))
    power = _power(envelope / mean, edges - NARROW_BINS)
    low = power.values + 1e-3
    values = np.sqrt(np.sqrt(low))

    def back(slope: np.ndarray) -> np.ndarray:
        relative = power.back(slope * values / (4 * low))
        by_envelope = (relative - (relative * envelope).mean(-1, keepdims=True) / mean) / (mean * envelope)
        return by_envelope * X - _quarter_turn(by_envelope * turned)

    return Trait(values, back)


def amplitudes(X: np.ndarray) -> Trait:
    """The samples in order of size, compressed."""
    order = np.argsort(X)
    ordered = np.take_along_axis(X, order, -1)
    size = np.square(ordered) + 0.25
    shrink = 1 / np.sqrt(np.sqrt(size))

    def back(slope: np.ndarray) -> np.ndarray:
        by_sample = np.empty_like(X)
        np.put_along_axis(by_sample, order, slope * shrink * (0.5 + 0.125 / size), -1)
        return by_sample

    return Trait(ordered * shrink, back)


def _power(X: np.ndarray, edges: np.ndarray) -> Trait:
    """The mean power between each two of these bins, which start from 0."""
    length, widths = X.shape[-1], np.diff(edges)
    bins, per_bin = tapered_spectrum(centred(X))[..., : edges[-1]], (1 / widths).astype(X.dtype)

    def back(slope: np.ndarray) -> np.ndarray:
        weighted = (slope * per_bin).repeat(widths, -1) * bins
        weighted[..., 0] *= 2  # Every other bin stands for two frequencies.
        return centred(fft.irfft(weighted, length) * (length * taper(length, X.dtype)))

    return Trait(np.add.reduceat(np.square(bins.real) + np.square(bins.imag), edges[:-1], -1) * per_bin, back)


def _quarter_turn(X: np.ndarray) -> np.ndarray:
    """The Hilbert transform."""
    return fft.irfft(fft.rfft(X) * -1j, X.shape[-1])
