"""Nudge drafts of vibration until each is about as like its anchor window as real windows are like each other.

A real blow repeats almost exactly, and noise under an envelope does not, so drafts vary too much in spectrum
and rhythm. Imposing either one spoils the other; descending on all traits at once does not. The traits are
blind to phase, so no draft is drawn towards its anchor's waveform.
"""

import numpy as np
from scipy import fft, ndimage

from augment.generators.codecs import traits
from augment.generators.codecs.outlines import outlined
from augment.signal.arrays import rms, to_unit_rms
from augment.signal.spectra import centred, nonzero, power_spectrum

STEP_SIZES = np.geomspace(0.08, 0.018, 12, dtype=np.float32)  # in units of a window's loudness
MOMENTUM = 0.6
OUTLINED_AT = (0, 8)  # steps, and once more at the end
# Each with its weight and tolerance. It is left alone within that share of the usual distance between real windows.
# Two drafts 0.7 of it from one anchor are as far from each other as real windows are.
# Rhythm gets less, since its errors are not chance: noise under an envelope always weakens the harmonics.
TRAITS = ((traits.spectrum, 1, 0.7), (traits.rhythm, 4, 0.4), (traits.amplitudes, 8, 0.7))


def finish(drafts: np.ndarray, real: np.ndarray, anchors: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Return the drafts with their anchors' loudness and traits. All are (n, channels, length) and centred.

    `reach` is the share of each channel's loudness that is random. Nudges larger than that would spoil a tone.
    """
    loudness = real.std(-1, keepdims=True)
    real, drafts = real / nonzero(loudness), drafts / nonzero(drafts.std(-1, keepdims=True))
    goals = []
    for trait, weight, tolerance in TRAITS:
        known = trait(real).values
        slack = tolerance * np.quantile(_distance(known - np.roll(known, 1, 0)), 0.5, 0, method="lower")
        goals.append((trait, known[anchors], slack, weight))
    where, colour, length = _activity(drafts), _colour(real) * reach, drafts.shape[-1]
    velocity = np.zeros_like(drafts)
    for step, size in enumerate(STEP_SIZES):
        drafts = outlined(drafts, real, anchors) if step in OUTLINED_AT else drafts
        slope = np.zeros_like(drafts)
        for trait, aim, slack, weight in goals:
            values, back = trait(drafts)
            distance = _distance(gap := values - aim)
            slope += back(gap * (np.float32(weight / gap.shape[-1]) * (distance > slack) / distance))
        velocity = MOMENTUM * velocity + to_unit_rms(where * fft.irfft(fft.rfft(slope) * colour, length))
        drafts = drafts - size * fft.irfft(fft.rfft(velocity * where) * colour, length)
    return to_unit_rms(centred(outlined(drafts, real, anchors))) * loudness[anchors]


def _distance(gaps: np.ndarray) -> np.ndarray:
    return np.hypot(rms(gaps), 1e-3)


def _activity(drafts: np.ndarray) -> np.ndarray:
    """Nudges go where the draft is busy, so that the gaps between impacts stay quiet."""
    power = np.abs(ndimage.uniform_filter1d(np.square(np.diff(drafts, prepend=drafts[..., :1])), 32))
    return (power / nonzero(power.mean(-1, keepdims=True))) ** 0.35


def _colour(real: np.ndarray) -> np.ndarray:
    """Nudges have the real spectrum, so that quiet bands stay quiet."""
    power = ndimage.convolve1d(power_spectrum(real).mean(0), np.ones(9))
    return np.sqrt(power / nonzero(power.mean(-1, keepdims=True)))
