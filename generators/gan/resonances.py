"""The structure between a blow and the sensor, as a filter found by linear prediction."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft, linalg

from quality.views import nonzero, power_spectrum

MAX_ORDER = 32


@dataclass(frozen=True)
class Resonances:
    """A minimum-phase filter per channel. Impacts are sharp in its source, and ring down after it."""

    whitener: np.ndarray  # (channels, order + 1): the filter's inverse

    @classmethod
    def fit(cls, X: np.ndarray) -> Self:
        """Solve the Yule-Walker equations for the mean spectrum of the windows."""
        order = min(MAX_ORDER, X.shape[-1] // 8)
        correlation = fft.irfft(power_spectrum(X, 2 * X.shape[-1]).mean(0, dtype=np.float64))[:, : order + 1]
        # A little white noise keeps empty bands from being raised without limit.
        correlation[:, 0] = nonzero(correlation[:, 0] * (1 + 1e-4))
        return cls(np.array([np.r_[1, -linalg.solve_toeplitz(lags[:-1], lags[1:])] for lags in correlation]))

    @property
    def order(self) -> int:
        return self.whitener.shape[-1] - 1

    def remove(self, X: np.ndarray) -> np.ndarray:
        """The source of the windows, less its first `order` samples, which depend on what came before."""
        length = X.shape[-1]
        return fft.irfft(fft.rfft(X) / self.response(length), length)[..., self.order :]

    def response(self, size: int) -> np.ndarray:
        """The (channels, bins) frequency response for signals of `size` samples."""
        return (1 / fft.rfft(self.whitener, size)).astype(np.complex64)
