"""Split a signal into frequency bands, measure their envelopes, and impose others."""

import numpy as np
from scipy import fft, ndimage

BANDS = 6
FRAME = 4  # samples
# Envelopes are raised to this power: quiet stretches and loud impacts then both matter to the critic.
COMPRESSION = 0.3


def band_envelopes(source: np.ndarray) -> np.ndarray:
    """The compressed (n, channels * BANDS, frames) envelopes of (n, channels, length) signals."""
    whole_frames = source[..., source.shape[-1] % FRAME :]
    envelopes = _amplitude(_split(whole_frames)) ** COMPRESSION
    return envelopes.reshape(len(source), -1, envelopes.shape[-1])


def impose(source: np.ndarray, envelopes: np.ndarray) -> np.ndarray:
    """Scale each band of `source` towards these envelopes. Bands overlap, so repeating it gets closer."""
    bands = _split(source)
    present = _amplitude(bands)
    wanted = np.maximum(envelopes, 0).reshape(present.shape) ** (1 / COMPRESSION)
    gain = wanted / (present + 1e-6)
    smooth_gain = ndimage.uniform_filter1d(gain.repeat(FRAME, -1), FRAME + 1, mode="wrap")
    return np.einsum("ncbt,ncbt->nct", bands, smooth_gain)


def _split(signal: np.ndarray) -> np.ndarray:
    """Raised-cosine bands that sum to the signal. They are narrower low down, where things ring longer."""
    length = signal.shape[-1]
    position = (2 * fft.rfftfreq(length)) ** 0.6 * (BANDS - 1)
    masks = np.cos(np.pi / 2 * np.clip(position - np.arange(BANDS)[:, None], -1, 1)) ** 2
    return fft.irfft(fft.rfft(signal)[..., None, :] * masks.astype(np.float32), length)


def _amplitude(bands: np.ndarray) -> np.ndarray:
    power = np.square(bands).reshape(*bands.shape[:-1], -1, FRAME) @ np.full(FRAME, 1 / FRAME, np.float32)
    return np.sqrt(ndimage.convolve1d(power, [0.25, 0.5, 0.25], mode="nearest"))
