"""Give long drafts the broad outlines of their anchors, in frequency and in time.

The longer real windows are, the better they agree in those, and the more plainly a draft's own would stand out.
"""

import numpy as np
from scipy import fft

from augment.signal import spectra
from augment.signal.arrays import rms

# Shorter windows scatter enough by themselves.
SHORTEST = 4096
SWELL_SAMPLES = 1024  # the quickest change of loudness that counts as a swell
# Two drafts this share of the usual distance from one anchor are as far apart as real windows are.
TOLERANCE = 0.7


def outlined(drafts: np.ndarray, real: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """All are (n, channels, length) and centred."""
    if drafts.shape[-1] < SHORTEST:
        return drafts
    return _equalised(_steadied(drafts, real, anchors), real, anchors)


def _steadied(drafts: np.ndarray, real: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """Loudness swells as much as in the anchor, at the draft's own moments."""
    length = drafts.shape[-1]

    def swells(X: np.ndarray) -> np.ndarray:
        envelope = spectra.envelope(X)
        relative = envelope / spectra.nonzero(envelope.mean(-1, keepdims=True))
        return fft.rfft(relative)[..., : length // SWELL_SAMPLES + 1]

    own = swells(drafts)
    wanted = np.abs(swells(real))[anchors] * np.sign(own)
    return drafts * fft.irfft(wanted, length) / np.maximum(fft.irfft(own, length), 0.1)


def _equalised(drafts: np.ndarray, real: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    known, length = spectra.log_spectrum(real), drafts.shape[-1]
    gap, slack = (
        known[anchors] - spectra.log_spectrum(drafts),
        np.median(rms(known - np.roll(known, 1, 0)), 0),
    )
    gap *= np.maximum(1 - TOLERANCE * slack / spectra.nonzero(rms(gap)), 0)
    band_of_bin = np.maximum(np.arange(length // 2 + 1) - 1, 0) * gap.shape[-1] // (length // 2)
    return fft.irfft(fft.rfft(drafts) * np.exp(gap / 2)[..., band_of_bin], length)
