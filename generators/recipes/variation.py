"""Measure what varies within classes, and what separates them."""

from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.distance import cdist

from augment.signal.spectra import nonzero

MAX_SEVERITY = 2.0
# Faults whose residuals agree in direction this well, as a cosine, are one fault at two severities.
SAME_DIRECTION = 0.6
# Their sizes must also differ, in logs, by this share of the angle. Otherwise it is direction that separates them.
GAP_BY_ANGLE = 0.25


class Variation(NamedTuple):
    """Of one view of the windows, as RMS over its features."""

    within: float  # the usual spread within a class
    between: np.ndarray  # (classes, classes): the distances between their means, infinite on the diagonal
    by_chance: np.ndarray  # the distances that so few windows of one class would show

    @classmethod
    def of(cls, view: np.ndarray, y: np.ndarray) -> Self:
        classes = [view[y == label].reshape(-1, view[0].size) for label in np.unique(y)]
        spreads = [np.sqrt(own.var(0, ddof=1).mean()) for own in classes if len(own) > 1]
        within, means = float(np.median(spreads or [0])), np.array([own.mean(0) for own in classes])
        between, inverse_sizes = (
            cdist(means, means) / means.shape[1] ** 0.5,
            1 / np.array([*map(len, classes)]),
        )
        np.fill_diagonal(between, np.inf)
        return cls(within, between, within * np.sqrt(inverse_sizes[:, None] + inverse_sizes))

    @property
    def separated(self) -> np.ndarray:
        return self.between > 2 * self.by_chance

    @property
    def to_nearest(self) -> float:
        """The usual distance from a class to the nearest other one."""
        return float(np.median(self.between.min(1)))


def severity_factors(residuals: np.ndarray, y: np.ndarray, least: float) -> dict[object, float]:
    """How many times milder or worse each class may be made, from its windows' (n, k) residuals from health.

    It is `least`, or as much as the class's own windows differ. But it stays well short of any class that is
    its milder or worse form.
    """
    labels = np.unique(y).tolist()
    means = np.array([np.median(residuals[y == label], 0) for label in labels])
    sizes = np.linalg.norm(means, axis=1)
    directions = means / nonzero(sizes)[:, None]
    cosines = np.clip(directions @ directions.T, -1, 1)
    gaps = np.abs(np.log(nonzero(sizes)[:, None] / nonzero(sizes)))
    alike = (
        (cosines > SAME_DIRECTION)
        & (gaps > GAP_BY_ANGLE * np.arccos(cosines))
        & ~np.eye(len(labels), dtype=bool)
    )
    factors = {}
    for k, label in enumerate(labels):
        own = robust_spread(np.log(np.linalg.norm(residuals[y == label], axis=1) + 1e-9))
        gap = gaps[k, alike[k]].min(initial=np.inf)
        factors[label] = float(min(np.clip(np.exp(2 * own), least, MAX_SEVERITY), np.exp(gap / 6)))
    return factors


def robust_spread(values: np.ndarray) -> float:
    """The standard deviation, from the median absolute deviation."""
    return float(1.48 * np.median(np.abs(values - np.median(values))))
