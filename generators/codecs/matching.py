"""Statistics matching: adjust initial samples of vibration until each is as near its anchor as real windows are.

A real impact repeats almost exactly, and noise under an envelope does not, so initial samples vary too much in
spectrum and envelope spectrum. Imposing either one spoils the other; descending on all statistics at once does not.
They are blind to phase, so no window is drawn towards its anchor's waveform.
"""

import numpy as np
from scipy import fft, ndimage

from augment.generators.codecs.statistics import amplitudes, envelope_spectrum, spectrum
from augment.signal.arrays import rms, to_unit_rms
from augment.signal.spectra import centred, envelope, log_spectrum, nonzero, power_spectrum

STEP_SIZES = np.geomspace(0.08, 0.018, 12, dtype=np.float32)  # in units of a window's RMS
MOMENTUM = 0.6
COARSE_AT = (0, 8)  # steps, and once more at the end
# A statistic is left alone within this share of the usual distance between real windows. Two new windows that far
# from one anchor are as far from each other as real windows are.
TOLERANCE = 0.7
# Each with its weight and tolerance. The envelope spectrum gets less, since its errors are not chance: noise under
# an envelope always weakens the harmonics.
STATISTICS = ((spectrum, 1, TOLERANCE), (envelope_spectrum, 4, 0.4), (amplitudes, 8, TOLERANCE))
# Shorter windows scatter enough by themselves to need no coarse matching.
SHORTEST = 4096
MODULATION_SAMPLES = 1024  # the quickest change of RMS that counts as slow modulation


def match_statistics(X: np.ndarray, real: np.ndarray, anchors: np.ndarray, noisy: np.ndarray) -> np.ndarray:
    """Return X with its anchors' RMS and statistics. All are (n, channels, length) and centred.

    `noisy` is the share of each channel's RMS that is random. Steps larger than that would spoil a tone.
    """
    real_rms = real.std(-1, keepdims=True)
    real, X = real / nonzero(real_rms), X / nonzero(X.std(-1, keepdims=True))
    goals = []
    for statistic, weight, tolerance in STATISTICS:
        known = statistic(real).values
        slack = tolerance * np.quantile(_distance(known - np.roll(known, 1, 0)), 0.5, 0, method="lower")
        goals.append((statistic, known[anchors], slack, weight))
    where, colour, length = _activity(X), _colour(real) * noisy, X.shape[-1]
    velocity = np.zeros_like(X)
    for step, size in enumerate(STEP_SIZES):
        X = match_coarsely(X, real, anchors) if step in COARSE_AT else X
        slope = np.zeros_like(X)
        for statistic, target, slack, weight in goals:
            values, backward = statistic(X)
            distance = _distance(gap := values - target)
            slope += backward(gap * (np.float32(weight / gap.shape[-1]) * (distance > slack) / distance))
        velocity = MOMENTUM * velocity + to_unit_rms(where * fft.irfft(fft.rfft(slope) * colour, length))
        X = X - size * fft.irfft(fft.rfft(velocity * where) * colour, length)
    return to_unit_rms(centred(match_coarsely(X, real, anchors))) * real_rms[anchors]


def _distance(gaps: np.ndarray) -> np.ndarray:
    return np.hypot(rms(gaps), 1e-3)


def _activity(X: np.ndarray) -> np.ndarray:
    """Steps go where the window is busy, so that the gaps between impacts stay quiet."""
    power = np.abs(ndimage.uniform_filter1d(np.square(np.diff(X, prepend=X[..., :1])), 32))
    return (power / nonzero(power.mean(-1, keepdims=True))) ** 0.35


def _colour(real: np.ndarray) -> np.ndarray:
    """Steps have the real spectrum, so that quiet bands stay quiet."""
    power = ndimage.convolve1d(power_spectrum(real).mean(0), np.ones(9))
    return np.sqrt(power / nonzero(power.mean(-1, keepdims=True)))


def match_coarsely(X: np.ndarray, real: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """Give long windows their anchors' coarse spectrum and slow modulation.

    The longer real windows are, the better they agree in those, and the more plainly a new one would stand out.
    """
    if X.shape[-1] < SHORTEST:
        return X
    return _equalised(_modulated(X, real, anchors), real, anchors)


def _modulated(X: np.ndarray, real: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """The RMS is modulated as much as in the anchor, at the new window's own moments."""
    length = X.shape[-1]

    def modulation(X: np.ndarray) -> np.ndarray:
        magnitude = envelope(X)
        relative = magnitude / nonzero(magnitude.mean(-1, keepdims=True))
        return fft.rfft(relative)[..., : length // MODULATION_SAMPLES + 1]

    own = modulation(X)
    wanted = np.abs(modulation(real))[anchors] * np.sign(own)
    return X * fft.irfft(wanted, length) / np.maximum(fft.irfft(own, length), 0.1)


def _equalised(X: np.ndarray, real: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    known, length = log_spectrum(real), X.shape[-1]
    gap = known[anchors] - log_spectrum(X)
    slack = np.median(rms(known - np.roll(known, 1, 0)), 0)
    gap *= np.maximum(1 - TOLERANCE * slack / nonzero(rms(gap)), 0)
    band_of_bin = np.maximum(np.arange(length // 2 + 1) - 1, 0) * gap.shape[-1] // (length // 2)
    return fft.irfft(fft.rfft(X) * np.exp(gap / 2)[..., band_of_bin], length)
