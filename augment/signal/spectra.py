"""Views of windows shaped (n, channels, length). Those of vibration are blind to its arbitrary phase."""

from functools import lru_cache

import numpy as np
from scipy import fft, ndimage

SPECTRUM_BANDS = 128
ENVELOPE_BANDS = 96
AMPLITUDE_POINTS = 256
# Power this far below a window's mean is rounding noise, which a logarithm would magnify.
POWER_FLOOR = 1e-7
# The envelope spectrum of a steady tone is nearly empty, and ripples of a per cent in it are no modulation.
ENVELOPE_FLOOR = 0.01


def centred(X: np.ndarray) -> np.ndarray:
    """Each channel of each window about its own mean."""
    return X - X.mean(-1, keepdims=True)


def nonzero(scale: np.ndarray) -> np.ndarray:
    """A scale that is safe to divide by: 1 where a constant signal made it 0."""
    return np.where(scale > 0, scale, np.ones_like(scale))


def channel_spread(X: np.ndarray) -> np.ndarray:
    """The standard deviation of each channel over all windows, shaped (channels, 1). Exactly 0 if constant."""
    return (X - X[:1, :, :1]).std((0, 2), dtype=np.float64)[:, None]


@lru_cache(8)
def taper(length: int, dtype: np.dtype) -> np.ndarray:
    """A Hann taper of unit energy."""
    weights = np.hanning(length + 2)[1:-1]
    return (weights / np.linalg.norm(weights)).astype(dtype)


def tapered_spectrum(X: np.ndarray, size: int | None = None) -> np.ndarray:
    """The complex spectrum under a Hann taper, scaled so that white noise has its variance in every bin."""
    return fft.rfft(X * taper(X.shape[-1], X.dtype), size)


def power_spectrum(X: np.ndarray, size: int | None = None) -> np.ndarray:
    """Power from 0 to half the sampling rate, without the mean. `size` pads for a finer grid."""
    return np.square(np.abs(tapered_spectrum(centred(X), size)))


def spectral_floor(power: np.ndarray, oversampling: int = 1) -> np.ndarray:
    """The level that the lines of one spectrum stand on. `oversampling` is how far it was padded."""
    floor = ndimage.median_filter(power[::oversampling], 21, mode="mirror")
    return np.interp(np.arange(len(power)) / oversampling, np.arange(len(floor)), floor)


def log_spectrum(X: np.ndarray, most_bands: int = SPECTRUM_BANDS) -> np.ndarray:
    """The natural log of power in equal bands."""
    power = power_spectrum(X)[..., 1:]
    bands = pooled(power, max(min(most_bands, power.shape[-1] // 2), 1))
    return np.log(bands + POWER_FLOOR * bands.mean(-1, keepdims=True) + np.finfo(bands.dtype).tiny)


def envelope(X: np.ndarray) -> np.ndarray:
    """The magnitude of the analytic signal."""
    return 2 * np.abs(fft.ifft(fft.rfft(centred(X)), X.shape[-1]))


def envelope_spectrum(X: np.ndarray, size: int | None = None) -> np.ndarray:
    """The amplitude spectrum of the envelope over its mean: how impacts repeat, whatever their RMS."""
    magnitude = envelope(X)
    return np.sqrt(power_spectrum(magnitude / nonzero(magnitude.mean(-1, keepdims=True)), size))


def envelope_bands(spectrum: np.ndarray, speed: np.ndarray | float = 1.0) -> np.ndarray:
    """The low end of envelope spectra, in bands that widen with frequency as slip blurs the lines.

    The bands move with each window's relative `speed`, so that a fault stays in the same ones.
    """
    bins = spectrum.shape[-1]
    edges = np.clip((_band_edges(bins) - 0.5) * np.reshape(speed, (-1, 1, 1)) + 0.5, 0, bins - 1)
    power = np.square(spectrum[..., : int(edges.max()) + 1], dtype=np.float64)
    whole = np.floor(edges)
    places = whole.astype(int) + np.arange(0, power.size, power.shape[-1]).reshape(*power.shape[:-1], 1)
    below = power.cumsum(-1).take(places) - (1 + whole - edges) * power.take(places)
    bands = np.maximum(np.diff(below), 0) / nonzero(np.diff(edges))
    return np.sqrt(np.sqrt((bands + ENVELOPE_FLOOR).astype(spectrum.dtype)))


@lru_cache(8)
def _band_edges(bins: int) -> np.ndarray:
    return np.unique(np.geomspace(16, 16 + max(bins // 4, 8), ENVELOPE_BANDS + 1).round()) - 15


def amplitudes(X: np.ndarray) -> np.ndarray:
    """Evenly spaced quantiles of each centred channel."""
    length = X.shape[-1]
    points = min(length, AMPLITUDE_POINTS)
    return np.sort(centred(X))[..., ((np.arange(points) + 0.5) * length / points).astype(int)]


def pooled(values: np.ndarray, size: int) -> np.ndarray:
    """Means over at most `size` nearly equal runs of the last axis."""
    if values.shape[-1] <= size:
        return values
    edges = np.linspace(0, values.shape[-1], size + 1).astype(int)
    return np.add.reduceat(values, edges[:-1], axis=-1) / np.diff(edges).astype(values.dtype)
