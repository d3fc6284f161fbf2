"""Steady tones in vibration: the shaft, gear meshes, the mains. Impacts do not modulate them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft, ndimage

from augment.signal.resonances import Resonances
from augment.signal.spectra import nonzero, power_spectrum, spectral_floor

MAX_TONES = 24
PROMINENCE = 10.0
OVERSAMPLING = 16
KNOTS = 8


@dataclass(frozen=True)
class Tones:
    """The tones that a cluster's windows share, as each window has them."""

    frequencies: np.ndarray  # (n, tones), in cycles a sample
    amplitudes: np.ndarray  # (n, channels, KNOTS, tones), complex: how strength and phase wander

    @classmethod
    def find(cls, X: np.ndarray) -> Self:
        """Measure the steady lines in the spectrum of centred windows."""
        frequencies = _line_frequencies(X)
        frequencies = frequencies[:, _persists_between_impacts(X, frequencies)]
        # Soft ends keep loud resonances from leaking into the estimate of a faint tone.
        weights = _blend(X.shape[-1]) * np.minimum(8 * np.hanning(X.shape[-1]), 1).astype(np.float32)
        amplitudes = [_amplitudes(x, weights, own) for x, own in zip(X, frequencies, strict=True)]
        return cls(frequencies, np.array(amplitudes, np.complex64))

    def synthesise(self, anchors: np.ndarray, delays: np.ndarray, length: int) -> np.ndarray:
        """Each anchor window's tones, with their phases `delays` samples on. That keeps harmonics in step."""
        signal = np.empty((len(anchors), self.amplitudes.shape[1], length), np.float32)
        blend = _blend(length)
        for anchor in np.unique(anchors):
            rows, own = anchors == anchor, self.frequencies[anchor]
            shifted = self.amplitudes[anchor] * np.exp(2j * np.pi * own * delays[rows, None, None, None])
            signal[rows] = ((shifted.astype(np.complex64) @ _waves(own, length)).real * blend).sum(2)
        return signal


def _line_frequencies(X: np.ndarray) -> np.ndarray:
    size = fft.next_fast_len(OVERSAMPLING * X.shape[-1], real=True)
    each = np.array([power_spectrum(window, size).sum(0) for window in X])
    power = each.mean(0)
    highest_nearby = ndimage.maximum_filter1d(power, 2 * KNOTS * OVERSAMPLING)
    floor = spectral_floor(power, OVERSAMPLING)
    lines = np.flatnonzero((power == highest_nearby) & (power > PROMINENCE * floor))
    lines = lines[(lines > 1.5 * OVERSAMPLING) & (lines < len(power) - 1.5 * OVERSAMPLING)]
    lines = lines[np.argsort(-power[lines])[:MAX_TONES]]
    # Speed drifts, so each window has its line within a bin of the mean's.
    offsets = np.arange(-OVERSAMPLING, OVERSAMPLING + 1)
    peaks = lines + offsets[each[:, lines[:, None] + offsets].argmax(-1)]
    below, at, above = (np.take_along_axis(each, peaks + step, -1) for step in (-1, 0, 1))
    return (peaks + np.clip((above - below) / nonzero(2 * (2 * at - above - below)), -0.5, 0.5)) / size


def _persists_between_impacts(X: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Regular impacts make lines too, but those fade where the source is quiet."""
    resonances = Resonances.fit(X)
    source = resonances.remove(X)
    power = ndimage.uniform_filter1d(np.square(source), resonances.order + 1)
    taper = np.hanning(source.shape[-1]).astype(np.float32)
    quiet = taper / nonzero(power + 0.1 * np.median(power, -1, keepdims=True))
    agreement = strength = np.zeros(frequencies.shape[1])
    for window, weights, own in zip(source, quiet, frequencies, strict=True):
        overall, between = _demodulate(window, np.stack(np.broadcast_arrays(taper, weights)), own)
        agreement = agreement + (between * overall.conj()).real.sum(0)
        strength = strength + np.square(np.abs(overall)).sum(0)
    return agreement > 0.7 * strength


def _amplitudes(window: np.ndarray, weights: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """The steady part is fitted exactly first. Short stretches alone would leave a ripple on a loud or slow tone."""
    waves = _waves(frequencies, window.shape[-1])
    basis = np.concatenate([waves.real, -waves.imag, np.ones((1, window.shape[-1]), np.float32)])
    fitted = np.linalg.lstsq(basis @ basis.T, basis @ window.T)[0].T
    steady = fitted[:, : len(waves)] + 1j * fitted[:, len(waves) : -1]
    return steady[:, None] + _demodulate((window - fitted @ basis)[:, None], weights, frequencies)


def _demodulate(signal: np.ndarray, weights: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """The complex amplitude at each frequency, as a weighted mean over time."""
    return (2 * signal * weights / weights.sum(-1, keepdims=True)) @ _waves(-frequencies, signal.shape[-1]).T


def _blend(length: int) -> np.ndarray:
    """Overlapping (KNOTS, length) weights that sum to 1."""
    distance = np.linspace(0, KNOTS - 1, length) - np.arange(KNOTS)[:, None]
    return np.square(np.cos(np.pi / 2 * np.clip(distance, -1, 1)), dtype=np.float32)


def _waves(frequencies: np.ndarray, length: int) -> np.ndarray:
    angle = (2 * np.pi * (frequencies[:, None] * np.arange(length) % 1)).astype(np.float32)
    return np.cos(angle) + 1j * np.sin(angle)
