"""The structure between a blow and the sensor, as a filter found by linear prediction."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from array_api_compat import array_namespace

from augment.signal.arrays import Array, irfft, like, rfft


@dataclass(frozen=True)
class Resonances:
    """A minimum-phase filter per channel. Impacts are sharp in its source, and ring down after it."""

    whitener: Array  # (..., channels, order + 1): the filter's inverse

    @classmethod
    def fit(cls, X: Array, order: int = 32, *, each: bool = False) -> Self:
        """Solve the Yule-Walker equations for the mean spectrum of centred windows, or for `each` one's."""
        xp, length = array_namespace(X), X.shape[-1]
        order = min(order, length // 8)
        # The taper ends at 0, so the few lags that wrap around add nothing.
        power = xp.abs(rfft(X * like(np.hanning(length), X))) ** 2
        lags = irfft(xp.astype(power if each else xp.mean(power, axis=0), xp.float64), n=length)
        lags = lags[..., : order + 1] / xp.where(lags[..., :1] > 0, lags[..., :1], 1.0)
        apart = np.abs(np.arange(order)[:, None] - np.arange(order))
        # A little white noise keeps empty bands from being raised without limit.
        matrix = lags[..., like(apart, X)] + like(1e-5 * np.eye(order), lags)
        prediction = xp.linalg.solve(matrix, lags[..., 1:, None])[..., 0]
        return cls(xp.astype(xp.concat([xp.ones_like(lags[..., :1]), -prediction], axis=-1), X.dtype))

    @property
    def order(self) -> int:
        return self.whitener.shape[-1] - 1

    def remove(self, X: Array) -> Array:
        """The source of the windows, less its first `order` samples, which depend on what came before."""
        length = X.shape[-1]
        return irfft(rfft(X) * rfft(self.whitener, n=length), n=length)[..., self.order :]

    def response(self, size: int) -> Array:
        """The (..., channels, bins) frequency response for signals of `size` samples."""
        return 1 / array_namespace(self.whitener).fft.rfft(self.whitener, n=size)
