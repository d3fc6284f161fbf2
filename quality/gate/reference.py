"""What the gate keeps of one class."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy import fft

from augment.quality.distances.mean_discrepancy import squared_distances
from augment.quality.gate.features import Features
from augment.quality.gate.impacts import Impacts
from augment.signal.arrays import rms
from augment.signal.spectra import envelope_bands, nonzero

NEIGHBOURS = 3
NULL_WINDOWS, NULL_VALUES = 64, 2**18
# In standard deviations of what noise shows by chance: the least that counts, and what makes real windows clear.
BEYOND_CHANCE, CLEARLY = 2.0, 8.0


class Modulation(NamedTuple):
    """How a class's envelope spectrum differs from that of Gaussian noise with the same power spectrum."""

    direction: np.ndarray
    chance: float  # what that noise itself scores
    noise: np.ndarray  # (1, channels, bins): the RMS envelope spectrum of that noise

    def of(self, windows: Features) -> np.ndarray:
        """How much of it each window shows, in standard deviations of the noise's."""
        noise = envelope_bands(self.noise, windows.speed)
        return (windows.envelope_bands - noise).reshape(len(windows), -1) @ self.direction - self.chance


@dataclass(frozen=True)
class Reference:
    """A class's real windows, and what its checks need besides.

    A check takes `(new, real, usable)` and returns a score per new window, higher for worse. `usable` masks
    the real windows that each new one may be compared with: (1, m) for candidates, and (m, m) when the real
    windows are scored, without themselves, to calibrate the check.
    """

    windows: Features
    rivals: list[Features]  # every other class
    impacts: Impacts | None
    apart: np.ndarray  # (m, m): the pairs that share no samples

    @cached_property
    def siblings(self) -> np.ndarray:
        """For each window, a near one that it shares no samples with."""
        features = self.windows.features
        order = np.where(self.apart, squared_distances(features, features), np.inf).argsort(1)
        return order[np.arange(len(order)), np.clip(self.apart.sum(1) // 2, 0, NEIGHBOURS - 1)]

    @cached_property
    def channel_gaps(self) -> np.ndarray:
        """The usual RMS difference between siblings in each channel. A tenth of its unit is the least."""
        X = self.windows.X
        return np.hypot(np.median(rms(X - X[self.siblings])[..., 0], 0), 0.1)

    @cached_property
    def indicator_spread(self) -> np.ndarray:
        """The usual spread of each condition indicator within a class. The other classes stand in for a few windows."""
        classes = [own.indicators for own in (self.windows, *self.rivals)]
        variances = [own.var(0, ddof=1) if len(own) > 1 else np.zeros(own.shape[1]) for own in classes]
        n = len(self.windows)
        return np.sqrt((n * variances[0] + 4 * np.median(variances, 0)) / (n + 4) + 0.003**2)

    @property
    def white_noise_contrast(self) -> float:
        """The most that the spectrum of white noise departs from flat by chance."""
        return _white_noise_contrast((self._null_count, *self.windows.X.shape[1:]))

    @cached_property
    def modulation(self) -> Modulation | None:
        """None unless the real windows clearly have impacts, or other modulation."""
        if self.windows.kind != "vibration":
            return None
        real = self.windows.take(np.arange(self._null_count) % len(self.windows))
        spectrum = fft.rfft(real.X)
        phases = 2 * np.pi * np.random.default_rng(0).random((len(real), 1, spectrum.shape[-1]), np.float32)
        scrambled = fft.irfft(spectrum * (np.cos(phases) + 1j * np.sin(phases)), real.X.shape[-1])
        noise = Features(scrambled, real.kind, real.speed)
        seen, null = (own.envelope_bands.reshape(len(own), -1) for own in (self.windows, noise))
        excess, null = seen - null.mean(0), null - null.mean(0)
        # Each window is tested along what the others show, or its own noise would pass for modulation.
        others = np.maximum(self.apart @ excess, 0)
        shown = (excess * others).sum(1) / nonzero((others @ null.T).std(1))
        if np.quantile(shown, 0.1) < CLEARLY:
            return None
        direction = np.maximum(excess.mean(0), 0)
        direction /= nonzero((null @ direction).std())
        found = Modulation(direction, 0.0, np.sqrt(np.square(noise.envelope_spectrum).mean(0, keepdims=True)))
        return found._replace(chance=float(found.of(noise).mean()))

    @property
    def _null_count(self) -> int:
        return int(np.clip(NULL_VALUES // self.windows.X[0].size, NULL_WINDOWS // 4, NULL_WINDOWS))


@lru_cache(8)
def _white_noise_contrast(shape: tuple[int, ...]) -> float:
    noise = Features(
        np.random.default_rng(0).standard_normal(shape, np.float32), "vibration", np.ones(shape[0])
    )
    contrast = np.square(noise.spectral_shape).sum(1)
    return float(contrast.mean() + CLEARLY / 2 * contrast.std())


def nearest(distances: np.ndarray, usable: np.ndarray | bool = True) -> np.ndarray:
    """The mean distance to the nearest usable real windows, which scatters less than the very nearest."""
    distances = np.where(usable, distances, np.inf)
    count = min(NEIGHBOURS, -(-distances.shape[1] // 4))
    closest = np.partition(distances, count - 1)[:, :count]
    return np.where(np.isfinite(closest), closest, closest.min(1, keepdims=True)).mean(1)
