"""Transforms of time. All channels share one clock. On vibration they move the resonances too."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from array_api_compat import array_namespace

from augment.generators.transforms.base import Parameters, Shape, Transform, log_uniform
from augment.signal.arrays import Array, at_times, like, smooth_curves


class Retiming(Transform):
    """Reads each window at other times."""

    @abstractmethod
    def times(self, samples: Array, drawn: dict[str, Array]) -> Array:
        """The (n, length) times to read, from the sample numbers."""

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        return at_times(X, self.times(like(np.arange(X.shape[-1], dtype=float), X), drawn))


def _times_at_pace(pace: Array) -> Array:
    """Times that step in proportion to an (n, length - 1) pace, from the first sample to the last."""
    times = array_namespace(pace).cumulative_sum(pace, axis=-1, include_initial=True)
    return times * (pace.shape[-1] / times[:, -1:])


@dataclass(frozen=True, kw_only=True)
class TimeWarp(Retiming):
    """Let the pace wander smoothly (Um et al. 2017), by a share whose standard deviation is up to `max_spread`.

    Parameters
    ----------
    max_spread : float
        The largest standard deviation.
    knots : int
        How many random values the curve is made from.
    interpolate : bool
        False takes the nearest samples, which keeps steps sharp.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> TimeWarp()(X, seed=0).shape
    (8, 1, 256)
    """

    max_spread: float = 0.05
    knots: int = 4
    interpolate: bool = True  # False takes the nearest samples, which keeps steps sharp.

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        spread = rng.uniform(self.max_spread / 4, self.max_spread, shape[0])
        return {"time_warp": spread, "curve": rng.standard_normal((shape[0], self.knots))}

    def times(self, samples: Array, drawn: dict[str, Array]) -> Array:
        log_pace = smooth_curves(drawn["curve"] * drawn["time_warp"][:, None], samples.shape[0] - 1)
        times = _times_at_pace(array_namespace(samples).exp(log_pace))
        return times if self.interpolate else array_namespace(samples).round(times)


@dataclass(frozen=True, kw_only=True)
class WindowWarp(Retiming):
    """Speed up or slow down one stretch that is a `share` of the window (Le Guennec et al. 2016).

    Parameters
    ----------
    max_ratio : float
        The most times faster or slower.
    share : float
        The share of the window that changes.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> WindowWarp()(X, seed=0).shape
    (8, 1, 256)
    """

    max_ratio: float = 1.5
    share: float = 0.1

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        ratio = log_uniform(1 / self.max_ratio, self.max_ratio, shape[0], rng)
        return {"window_warp": ratio, "start": rng.uniform(0, 1 - self.share, (shape[0], 1))}

    def times(self, samples: Array, drawn: dict[str, Array]) -> Array:
        xp, steps = array_namespace(samples), samples.shape[0] - 1
        into = samples[1:] - drawn["start"] * steps
        inside = xp.clip(into, 0, 1) - xp.clip(into - self.share * steps, 0, 1)
        return _times_at_pace(1 + inside * (drawn["window_warp"][:, None] - 1))


@dataclass(frozen=True, kw_only=True)
class Stretch(Retiming):
    """Stretch about the middle by a ratio above 1, or shrink by one below it (Sadoughi et al. 2019).

    Parameters
    ----------
    min_ratio, max_ratio : float
        The range of the ratio.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> Stretch()(X, seed=0).shape
    (8, 1, 256)
    """

    min_ratio: float = 0.95
    max_ratio: float = 1.05

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        return {"stretch": log_uniform(self.min_ratio, self.max_ratio, shape[0], rng)}

    def times(self, samples: Array, drawn: dict[str, Array]) -> Array:
        middle = (samples.shape[0] - 1) / 2
        return middle + (samples - middle) / drawn["stretch"][:, None]


@dataclass(frozen=True, kw_only=True)
class Shift(Retiming):
    """Delay or advance by up to `max_share` of the window, and fill the gap by reflection.

    Parameters
    ----------
    max_share : float
        The largest share.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> Shift()(X, seed=0).shape
    (8, 1, 256)
    """

    max_share: float = 0.1

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        return {"shift": rng.uniform(-self.max_share, self.max_share, shape[0])}

    def times(self, samples: Array, drawn: dict[str, Array]) -> Array:
        return samples - drawn["shift"][:, None] * samples.shape[0]


@dataclass(frozen=True, kw_only=True)
class TickEditing(Retiming):
    """Drop a `share` of the samples, and insert as many means of two neighbours (Liu et al. 2022).

    Parameters
    ----------
    share : float
        The share of the window that changes.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> TickEditing()(X, seed=0).shape
    (8, 1, 256)
    """

    share: float = 0.01

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        n, _, length = shape
        count = min(max(round(self.share * length), 1), length // 2 - 1)
        inner = rng.random((n, length - 2), np.float32).argpartition(count, axis=1) + 1
        inserted = rng.integers(length - 1, size=(n, count)) + 0.5
        times = np.sort(np.c_[np.tile([0, length - 1], (n, 1)), inner[:, count:], inserted])
        return {"ticks": np.full(n, count / length), "times": times}

    def times(self, samples: Array, drawn: dict[str, Array]) -> Array:
        return drawn["times"]
