"""Transforms of amplitude. They act on each channel's AC part, so a constant stays constant."""

import math
from dataclasses import dataclass

import numpy as np
from array_api_compat import array_namespace

from augment.generators.transforms.base import Parameters, Shape, Transform, log_uniform
from augment.signal.arrays import Array, dc_and_ac, irfft, like, rfft, rms, smooth_curves, to_unit_rms


def add_at_snr(X: Array, unit_noise: Array, snr_db: Array) -> Array:
    return X + unit_noise * (rms(dc_and_ac(X)[1]) * 10 ** (snr_db[:, None, None] / -20))


@dataclass(frozen=True, kw_only=True)
class Noise(Transform):
    """Add Gaussian noise whose power falls as frequency to the `exponent`: 0 is white, 1 pink and 2 brown.

    Parameters
    ----------
    min_snr_db, max_snr_db : float
        The range of the signal-to-noise ratio.
    exponent : float
        The colour of the noise.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.sin(np.arange(50_000))[None]
    >>> round(float((Noise(min_snr_db=20, max_snr_db=20)(X, seed=0) - X).std() / X.std()), 2)
    0.1
    """

    min_snr_db: float = 15.0
    max_snr_db: float = 30.0
    exponent: float = 0.0

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        return {
            "snr_db": rng.uniform(self.min_snr_db, self.max_snr_db, shape[0]),
            "noise": _gaussian(shape, rng),
        }

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        noise, length = drawn["noise"], X.shape[-1]
        if self.exponent:
            gains = np.r_[0, np.arange(1, length // 2 + 1) ** (-self.exponent / 2)]
            noise = to_unit_rms(irfft(rfft(noise) * like(gains, X), n=length))
        return add_at_snr(X, noise, drawn["snr_db"])


@dataclass(frozen=True, kw_only=True)
class Scaling(Transform):
    """Scale all channels by one factor.

    Parameters
    ----------
    min_factor, max_factor : float
        The range of the factor.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> Scaling()(X, seed=0).shape
    (8, 1, 256)
    """

    min_factor: float = 0.8
    max_factor: float = 1.25

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        return {"scale": log_uniform(self.min_factor, self.max_factor, shape[0], rng)}

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        return X + dc_and_ac(X)[1] * (drawn["scale"][:, None, None] - 1)


@dataclass(frozen=True, kw_only=True)
class MagnitudeWarp(Transform):
    """Scale by a smooth random curve (Um et al. 2017), whose log has a standard deviation up to `max_spread`.

    Parameters
    ----------
    max_spread : float
        The largest standard deviation.
    knots : int
        How many random values the curve is made from.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> MagnitudeWarp()(X, seed=0).shape
    (8, 1, 256)
    """

    max_spread: float = 0.2
    knots: int = 4

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        spread = rng.uniform(self.max_spread / 4, self.max_spread, shape[0])
        return {"magnitude_warp": spread, "curve": rng.standard_normal((shape[0], 1, self.knots))}

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        log_gain = (
            smooth_curves(to_unit_rms(drawn["curve"]), X.shape[-1]) * drawn["magnitude_warp"][:, None, None]
        )
        return X + dc_and_ac(X)[1] * array_namespace(X).expm1(log_gain)


@dataclass(frozen=True, kw_only=True)
class Drift(Transform):
    """Add a slow wander to each channel, of up to `max_share` of its own standard deviation.

    Parameters
    ----------
    max_share : float
        The largest share.
    knots : int
        How many random values the curve is made from.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> Drift()(X, seed=0).shape
    (8, 1, 256)
    """

    max_share: float = 0.3
    knots: int = 3

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        share = rng.uniform(self.max_share / 4, self.max_share, shape[0])
        return {"drift": share, "curve": rng.standard_normal((*shape[:2], self.knots))}

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        wander = to_unit_rms(smooth_curves(drawn["curve"], X.shape[-1]))
        return X + wander * (rms(dc_and_ac(X)[1]) * drawn["drift"][:, None, None])


def _gaussian(shape: Shape, rng: np.random.Generator) -> np.ndarray:
    """By Box and Muller's method, which vector instructions make twice as fast as numpy's own."""
    count = math.prod(shape)
    first, second = rng.random((2, -(-count // 2)), np.float32)
    radius, angle = np.sqrt(-2 * np.log(1 - first)), 2 * np.pi * second
    return np.concatenate([radius * np.cos(angle), radius * np.sin(angle)])[:count].reshape(shape)
