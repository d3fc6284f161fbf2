"""The last layer for vibration: batch normalisation of log band power, and of the envelope's log quantiles.

Blending weakens a faint tone or an impact in one segment and doubles it in the next, so both vary more than in
real windows. The longer those are, the better they agree, and the more that would stand out.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from augment.signal.spectra import POWER_FLOOR, power_spectrum

BANDS, MIN_BAND_BINS = (64, 256), 8  # in a window of one block, and in a longer one
BLOCK = 2048  # A longer window's spectrum is the mean of blocks, or its ends would not count.
PASSES = 2
ENVELOPE_SAMPLES = 17
# The spread that the blends have by themselves counts as much as this many real windows.
PRIOR_WINDOWS = 1


class Normalisation:
    """Takes new windows with a margin at both ends, and cuts it off. `made` give the running statistics."""

    def __init__(self, real: np.ndarray, made: np.ndarray) -> None:
        self._length = real.shape[-1]
        self._block, self._margin = min(self._length, BLOCK), (made.shape[-1] - self._length) // 2
        # From the lowest tenth up to the peak, in steps that shrink towards it.
        tail = np.geomspace(0.9, ENVELOPE_SAMPLES / self._length, 6)
        self._ranks = np.r_[(1 - tail) * self._length, self._length - 1].astype(int)
        self._power_of = _Standardiser(self._band_power(real), self._band_power(self._cropped(made)))
        found = self._quantiles(self._cropped(_log_envelope(self._equalised(made))))
        self._quantiles_of = _Standardiser(self._quantiles(_log_envelope(real)), found)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self._cropped(self._companded(self._equalised(X)))

    def _equalised(self, X: np.ndarray) -> np.ndarray:
        size, power = X.shape[-1], self._power_of(self._band_power(self._cropped(X)))
        # Fading the margins keeps the jump between the ends out of the quiet bands.
        from_end = np.minimum(np.arange(size), np.arange(size)[::-1])
        X = X * np.sin(np.pi / 2 * np.minimum(from_end / self._margin, 1), dtype=np.float32) ** 2
        for _ in range(PASSES):
            log_gain = (power - self._band_power(self._cropped(X))) @ self._bands(size) / 2
            X = fft.irfft(fft.rfft(X) * np.exp(log_gain), size)
        return X

    def _companded(self, X: np.ndarray) -> np.ndarray:
        levels = _log_envelope(X)
        own = self._quantiles(self._cropped(levels))
        steps = np.sort(self._quantiles_of(own)) - own
        log_gain = [np.interp(levels[at], own[at], steps[at]) for at in np.ndindex(X.shape[:2])]
        return X * np.exp(
            ndimage.gaussian_filter1d(np.reshape(log_gain, X.shape), ENVELOPE_SAMPLES / 4), dtype="f4"
        )

    def _cropped(self, X: np.ndarray) -> np.ndarray:
        return X[..., self._margin : self._margin + self._length]

    def _quantiles(self, levels: np.ndarray) -> np.ndarray:
        return np.sort(levels)[..., self._ranks]

    def _band_power(self, X: np.ndarray) -> np.ndarray:
        blocks = sliding_window_view(X, self._block, -1)[..., :: self._block // 3, :]
        power = power_spectrum(blocks).mean(-2) @ self._bands(self._block).T
        return np.log(power + POWER_FLOOR**2 * power.mean(-1, keepdims=True) + 1e-30)

    def _bands(self, size: int) -> np.ndarray:
        """Overlapping (bands, bins) triangles that sum to 1."""
        count = min(self._length // (2 * MIN_BAND_BINS), BANDS[self._length > BLOCK])
        position = 2 * fft.rfftfreq(size).astype(np.float32) * (count - 1)
        return np.maximum(1 - np.abs(position - np.arange(count, dtype=np.float32)[:, None]), 0)


class _Standardiser:
    """Gives values like `made` the mean and the spread of the real ones."""

    def __init__(self, real: np.ndarray, made: np.ndarray) -> None:
        ratio = len(real) * real.var(0) / (made.var(0) + 1e-12)
        self._gain = np.sqrt((ratio + PRIOR_WINDOWS) / (len(real) - 1 + PRIOR_WINDOWS))
        self._wanted, self._found = real.mean(0), made.mean(0)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self._wanted + self._gain * (values - self._found)


def _log_envelope(X: np.ndarray) -> np.ndarray:
    return np.log(ndimage.maximum_filter1d(np.abs(X), ENVELOPE_SAMPLES) + 1e-6)
