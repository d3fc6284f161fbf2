"""Changes that a faulty process really undergoes. The fault is its residual from the nearest healthy state."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from augment.generators.transforms.base import Parameters, Shape, Transform, log_uniform
from augment.signal.arrays import Array
from augment.signal.operating_points import OperatingPoints


@dataclass(frozen=True, kw_only=True)
class AgainstHealthy(Transform):
    healthy: np.ndarray = field(repr=False)  # (m, channels, length)

    @cached_property
    def points(self) -> OperatingPoints:
        return OperatingPoints.fit(self.healthy.reshape(len(self.healthy), -1, self.healthy.shape[-1]))


@dataclass(frozen=True, kw_only=True)
class Severity(AgainstHealthy):
    """Make the fault milder or worse. Set points, which `healthy` windows hold flat, and pinned channels stay.

    Parameters
    ----------
    healthy : ndarray
        Healthy windows, shaped (m, channels, length).
    min_factor, max_factor : float
        The range of the factor.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> Severity(healthy=X)(X, seed=0).shape
    (8, 1, 256)
    """

    min_factor: float = 0.8
    max_factor: float = 1.25

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        return {"severity": log_uniform(self.min_factor, self.max_factor, shape[0], rng)}

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        return self.points.scaled(X, drawn["severity"][:, None, None], self.points.baseline_of(X))


@dataclass(frozen=True, kw_only=True)
class OperatingPoint(AgainstHealthy):
    """Move the fault onto the operating point of one of the `healthy` windows.

    Parameters
    ----------
    healthy : ndarray
        Healthy windows, shaped (m, channels, length).
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> OperatingPoint(healthy=X)(X, seed=0).shape
    (8, 1, 256)
    """

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        donor = rng.integers(len(self.healthy), size=shape[0])
        return {
            "operating_point": np.ones(shape[0]),
            "donor": donor,
            "target": self.points.destinations(donor),
        }

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        return self.points.moved(X, drawn["target"], self.points.baseline_of(X))


@dataclass(frozen=True, kw_only=True)
class HealthyVariation(AgainstHealthy):
    """Add up to `max_share` of how one of the `healthy` windows differs from their mean."""

    max_share: float = 0.7

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        donor, share = rng.integers(len(self.healthy), size=shape[0]), rng.uniform(-1, 1, shape[0])
        residual = self.healthy[donor].reshape(shape) - self.points.mean
        return {"healthy_variation": self.max_share * share, "donor": donor, "residual": residual}

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        return X + drawn["healthy_variation"][:, None, None] * drawn["residual"]
