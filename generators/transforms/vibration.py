"""Changes that a vibrating machine really undergoes."""

import math
from dataclasses import dataclass, field

import numpy as np
from array_api_compat import array_namespace
from scipy.fft import next_fast_len

from augment.generators.transforms.amplitude import add_at_snr
from augment.generators.transforms.base import Parameters, Shape, Transform
from augment.generators.transforms.looping import loop_length, looped
from augment.generators.transforms.timing import Stretch
from augment.signal.arrays import (
    Array,
    at_times,
    dc_and_ac,
    irfft,
    like,
    rfft,
    rms,
    smooth_curves,
    to_unit_rms,
)

RUN_IN = 128  # samples in which a filter forgets how it started
OVERSAMPLING = 3


@dataclass(frozen=True, kw_only=True)
class PhaseShift(Transform):
    """Start at a random point of a loop through the window, whose seam keeps the impacts in step.

    Parameters
    ----------
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> PhaseShift()(X, seed=0).shape
    (8, 1, 256)
    """

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        return {"shift": rng.random(shape[0])}

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        samples = like(np.arange(X.shape[-1])[None], X)
        return looped(X, loop_length(dc_and_ac(X)[1]), drawn["shift"][:, None], samples)


@dataclass(frozen=True, kw_only=True)
class Retuning(Stretch):
    """Move every frequency a little, as load and temperature move resonances. It dulls no band, unlike `Stretch`.

    Parameters
    ----------
    min_ratio, max_ratio : float
        The range of the ratio.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> Retuning()(X, seed=0).shape
    (8, 1, 256)
    """

    min_ratio: float = 0.985
    max_ratio: float = 1.015

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        (level, ac), length = dc_and_ac(X), X.shape[-1]
        padded, before = _padded(ac)
        finer = OVERSAMPLING * irfft(rfft(padded), n=OVERSAMPLING * padded.shape[-1])
        finer = finer[..., OVERSAMPLING * before : OVERSAMPLING * (before + length - 1) + 1]
        return level + at_times(
            finer, OVERSAMPLING * self.times(like(np.arange(length, dtype=float), X), drawn)
        )


@dataclass(frozen=True, kw_only=True)
class PathChange(Transform):
    """Change the transfer path: a smooth random gain over frequency, at equal RMS.

    Parameters
    ----------
    min_rms_db, max_rms_db : float
        The range of the gain's RMS over frequency.
    ripples : int
        How many cosines make up the gain.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> PathChange()(X, seed=0).shape
    (8, 1, 256)
    """

    min_rms_db: float = 2.0
    max_rms_db: float = 7.0
    ripples: int = 40

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        n, channels, length = shape
        curve = to_unit_rms(rng.standard_normal((n, channels, min(self.ripples, length // 4))))
        return {"path_db": rng.uniform(self.min_rms_db, self.max_rms_db, n), "curve": curve}

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        xp, (level, ac), length = array_namespace(X), dc_and_ac(X), X.shape[-1]
        padded, before = _padded(ac)
        size = padded.shape[-1]
        gain_db = smooth_curves(drawn["curve"] * drawn["path_db"][:, None, None], size // 2 + 1)
        filtered = irfft(rfft(padded) * xp.exp(gain_db * (math.log(10) / 20)), n=size)
        return level + to_unit_rms(dc_and_ac(filtered[..., before : before + length])[1]) * rms(ac)


@dataclass(frozen=True, kw_only=True)
class Background(Transform):
    """Mix in one of the (m, channels, length) `healthy` windows.

    Parameters
    ----------
    healthy : ndarray
        Healthy windows, shaped (m, channels, length).
    min_snr_db, max_snr_db : float
        The range of the signal-to-noise ratio.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> Background(healthy=X)(X, seed=0).shape
    (8, 1, 256)
    """

    healthy: np.ndarray = field(repr=False)
    min_snr_db: float = 3.0
    max_snr_db: float = 20.0

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        donor = rng.integers(len(self.healthy), size=shape[0])
        snr_db = rng.uniform(self.min_snr_db, self.max_snr_db, shape[0])
        return {"background_snr_db": snr_db, "donor": donor, "background": self.healthy[donor].reshape(shape)}

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        return add_at_snr(X, to_unit_rms(dc_and_ac(drawn["background"])[1]), drawn["background_snr_db"])


def _padded(X: Array) -> tuple[Array, int]:
    """The windows with reflected margins for a filter to wrap around in, and the width of the first."""
    length = X.shape[-1]
    margins = next_fast_len(length + RUN_IN, real=True) - length
    xp, before, after = array_namespace(X), margins // 2, margins - margins // 2
    samples = like(np.pad(np.arange(length), (before, after), "reflect"), X)
    first, last = (xp.take(X, own, axis=-1) for own in (samples[:before], samples[-after:]))
    return xp.concat([first, X, last], axis=-1), before
