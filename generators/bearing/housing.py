"""The resonances between the outer ring and a sensor. They are light, so they do not act back on the ring."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.signal import lfilter

from augment.generators.transforms.base import log_uniform
from augment.signal.arrays import to_unit_rms
from augment.signal.resonances import Resonances

FILTER_ORDER = 16
RUN_IN = 384  # samples in which the ringing builds up, before a window begins
MAX_MODES = 4
# Modes lie where the sensor can measure them: within these shares of the rate, and no higher than housings ring.
BAND, HIGHEST_HZ = (0.06, 0.45), 20_000
DAMPING, MAX_DAMPING = (0.015, 0.12), 0.5
DECAY_BETWEEN_IMPACTS = 2.0  # at least, in nepers
# How much more easily a mode moves than the ring does.
MOBILITY = (10.0, 100.0)


@dataclass(frozen=True)
class Housing:
    frequency: np.ndarray  # of each mode, in cycles a sample
    damping: np.ndarray
    mobility: np.ndarray

    @classmethod
    def draw(cls, rate: float, impacts_hz: float, rng: np.random.Generator) -> Self:
        count = int(rng.integers(MAX_MODES)) + 1
        frequency = rng.uniform(*BAND, count) * min(HIGHEST_HZ / (BAND[1] * rate), 1)
        mobility = log_uniform(*MOBILITY, count, rng) * rng.choice([-1, 1], count)
        # A mode that rang on from one impact to the next would hide the fault, and mislabel the window.
        least = np.minimum(DECAY_BETWEEN_IMPACTS * impacts_hz / rate / (2 * np.pi * frequency), MAX_DAMPING)
        return cls(frequency, np.maximum(log_uniform(*DAMPING, count, rng), least), mobility)

    def response(self, ring: np.ndarray) -> np.ndarray:
        """The sensor's acceleration, given the ring's, less the first `RUN_IN` samples."""
        ring = _faded_in(ring)
        poles = np.exp(2 * np.pi * self.frequency * (-self.damping + 1j * np.sqrt(1 - self.damping**2)))
        modes = (
            lfilter(mobility * np.array([1, -2, 1]), [1, -2 * pole.real, abs(pole) ** 2], ring)
            for pole, mobility in zip(poles, self.mobility, strict=True)
        )
        return sum(modes, ring)[RUN_IN:]


@dataclass(frozen=True)
class MeasuredHousing:
    """Gives any impact the spectrum and the ring-down of a recorded fault."""

    whitener: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray) -> list[Self]:
        """One for each channel of centred windows."""
        return [cls(whitener) for whitener in Resonances.fit(X.astype(np.float64)).whitener]

    def response(self, ring: np.ndarray) -> np.ndarray:
        # The recorded spectrum includes that of the impacts, so the simulated ones are whitened.
        impacts = to_unit_rms(np.diff(_faded_in(ring), 2, prepend=[0, 0]))
        own = Resonances.fit(impacts[None, None], FILTER_ORDER // 4).whitener[0]
        return lfilter(own, self.whitener, impacts)[RUN_IN:]


Housings = Sequence[Housing | MeasuredHousing]  # one for each channel


def _faded_in(ring: np.ndarray) -> np.ndarray:
    """A sudden start would ring like an impact."""
    return ring * np.sin(np.pi / 2 * np.minimum(np.arange(len(ring)) / (RUN_IN // 2), 1)) ** 4
