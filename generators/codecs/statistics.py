"""Statistics of vibration that are blind to phase, each with its backward pass.

The derivatives are written out, which is quicker than autograd and spares `surrogate` the import of torch.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import fft

from augment.signal.spectra import centred, taper, tapered_spectrum

# However long a window is. With more bands, their own scatter would hide a new window's errors.
BANDS = 256
NARROW_BINS = 64


class Statistic(NamedTuple):
    values: np.ndarray
    backward: Callable[[np.ndarray], np.ndarray]  # from a gradient over the values to that over the samples


def spectrum(X: np.ndarray) -> Statistic:
    """The log of power in equal bands that overlap by half."""
    bins = X.shape[-1] // 2
    power = _power(X, np.linspace(0, bins, min(bins // 2, BANDS) + 1).astype(int))
    bands = (power.values[..., 1:] + power.values[..., :-1]) / 2 + 1e-7

    def backward(slope: np.ndarray) -> np.ndarray:
        by_band = np.pad(slope / (2 * bands), ((0, 0), (0, 0), (1, 1)))
        return power.backward(by_band[..., 1:] + by_band[..., :-1])

    return Statistic(np.log(bands), backward)


def envelope_spectrum(X: np.ndarray) -> Statistic:
    """The low end of the envelope's spectrum, in bands that widen with frequency, compressed."""
    quadrature = _hilbert(X)
    envelope = np.sqrt(np.square(X) + np.square(quadrature) + 1e-8)
    mean = envelope.mean(-1, keepdims=True)
    edges = np.unique(np.geomspace(NARROW_BINS, NARROW_BINS + X.shape[-1] // 8, BANDS).round().astype(int))
    power = _power(envelope / mean, edges - NARROW_BINS)
    low = power.values + 1e-3
    values = np.sqrt(np.sqrt(low))

    def backward(slope: np.ndarray) -> np.ndarray:
        relative = power.backward(slope * values / (4 * low))
        by_envelope = (relative - (relative * envelope).mean(-1, keepdims=True) / mean) / (mean * envelope)
        return by_envelope * X - _hilbert(by_envelope * quadrature)

    return Statistic(values, backward)


def amplitudes(X: np.ndarray) -> Statistic:
    """The samples in order of size, compressed."""
    order = np.argsort(X)
    ordered = np.take_along_axis(X, order, -1)
    size = np.square(ordered) + 0.25
    shrink = 1 / np.sqrt(np.sqrt(size))

    def backward(slope: np.ndarray) -> np.ndarray:
        by_sample = np.empty_like(X)
        np.put_along_axis(by_sample, order, slope * shrink * (0.5 + 0.125 / size), -1)
        return by_sample

    return Statistic(ordered * shrink, backward)


def _power(X: np.ndarray, edges: np.ndarray) -> Statistic:
    """The mean power between each two of these bins, which start from 0."""
    length, widths = X.shape[-1], np.diff(edges)
    bins, per_bin = tapered_spectrum(centred(X))[..., : edges[-1]], (1 / widths).astype(X.dtype)

    def backward(slope: np.ndarray) -> np.ndarray:
        weighted = (slope * per_bin).repeat(widths, -1) * bins
        weighted[..., 0] *= 2  # Every other bin stands for two frequencies.
        return centred(fft.irfft(weighted, length) * (length * taper(length, X.dtype)))

    power = np.square(bins.real) + np.square(bins.imag)
    return Statistic(np.add.reduceat(power, edges[:-1], -1) * per_bin, backward)


def _hilbert(X: np.ndarray) -> np.ndarray:
    """The Hilbert transform."""
    return fft.irfft(fft.rfft(X) * -1j, X.shape[-1])
