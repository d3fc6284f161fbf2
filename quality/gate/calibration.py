"""Set every check's limit so that real windows pass all of them together at a given rate.

Ten windows cannot show a 95th percentile. So each class gives only a centre and a spread per check, and the
windows of all classes together show how many spreads out a real window can be.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

# What the other classes say about a spread counts as much as this many windows of the class itself.
BORROWED_WINDOWS = 8
# A large class, as the healthy one usually is, has no more weight in what is shared than this many windows.
MAX_WEIGHT = 20
# Before any data, scores are taken to rise by this share of their centre, as firmly as two windows would show.
PRIOR_RISE, PRIOR_WINDOWS = 0.15, 2
# The mean rise of a normal distribution above its centre, in standard deviations.
NORMAL_RISE = 0.4
# Real scores have heavier tails than a normal distribution.
TAIL_ALLOWANCE = 1.4


class Limits(NamedTuple):
    """Per check: the usual score of a real window, and the highest that passes."""

    usual: np.ndarray
    highest: np.ndarray

    def normalised(self, scores: np.ndarray) -> np.ndarray:
        """Scores on a common scale: 0 is usual, and above 1 is refused."""
        return (scores - self.usual) / (self.highest - self.usual)

    def below(self, worst: np.ndarray) -> Limits:
        """Without the limits that no score can pass, as those checks could not fail."""
        return Limits(self.usual, np.where(self.highest < worst, self.highest, np.nan))


def calibrate(scores: list[np.ndarray], resolution: np.ndarray, pass_rate: float) -> list[Limits]:
    """Return each class's limits, from the (n, checks) scores of its real windows against one another."""
    sizes = np.array([len(own) for own in scores])
    weights = np.repeat(np.minimum(MAX_WEIGHT / np.maximum(sizes, 1), 1), sizes)
    # Two windows are exactly as far from each other, so they show a centre and no spread.
    freedom = weights * np.repeat(1 - 2 / np.maximum(sizes, 2), sizes)
    shared_centre = _median(np.array([_median(own) for own in scores]))
    rises = np.concatenate([_rises(own) for own in scores])
    prior = PRIOR_WINDOWS * (PRIOR_RISE * shared_centre + resolution)
    shared_rise = (weights @ np.nan_to_num(rises) + prior) / (freedom @ ~np.isnan(rises) + PRIOR_WINDOWS)

    def fit(own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        n = own.shape[-2]
        rise = (_rises(own).sum(-2) + BORROWED_WINDOWS * shared_rise) / (max(n - 2, 0) + BORROWED_WINDOWS)
        spread = np.hypot(rise / NORMAL_RISE, resolution) * np.sqrt(1 + 2 / max(n, 0.25))
        return _median(own) if n else shared_centre, spread

    def held_out(own: np.ndarray) -> np.ndarray:
        """Each window in spreads from the centre, by the fit to all the others."""
        centre, spread = fit(own[(np.arange(len(own))[:, None] + np.arange(1, len(own))) % len(own)])
        return (own - centre) / spread

    spreads_out = np.nan_to_num(np.concatenate([held_out(own) for own in scores if len(own)]))
    evidence = freedom.sum() * weights.sum() / (weights @ weights)  # Kish's effective number of windows
    thresholds = _thresholds(spreads_out, weights, evidence, pass_rate)
    return [Limits(centre, centre + thresholds * spread) for centre, spread in map(fit, scores)]


def _thresholds(
    spreads_out: np.ndarray, weights: np.ndarray, evidence: float, pass_rate: float
) -> np.ndarray:
    """How many spreads out each check's limit lies."""
    count, checks = len(spreads_out), max(int(spreads_out.any(0).sum()), 1)
    # A check with heavy tails gets more tolerance, so that it does not loosen the others.
    tolerance = np.maximum(np.sqrt(2 * weights @ np.square(np.maximum(spreads_out, 0)) / weights.sum()), 1)
    level = min(pass_rate * (1 + 1 / count), 1)
    seen = np.quantile((spreads_out / tolerance).max(1), level, weights=weights, method="inverted_cdf")
    # With few windows in all, that quantile is mostly chance, and theory stands in where it is wider.
    expected = TAIL_ALLOWANCE * special.ndtri(1 - (1 - pass_rate) / checks)
    trust = min(evidence * (1 - pass_rate) / 4, 1)
    return tolerance * max(seen, trust * seen + (1 - trust) * expected, 0.1)


def _median(scores: np.ndarray) -> np.ndarray:
    """Per check, over the rows that have a score; NaN if none has."""
    blank = np.full((*scores.shape[:-2], 1, scores.shape[-1]), np.nan)
    ordered = np.sort(np.concatenate([scores, blank], -2), -2)
    count = (~np.isnan(ordered)).sum(-2, keepdims=True)
    return np.take_along_axis(ordered, np.concatenate([(count - 1) // 2, count // 2], -2), -2).mean(-2)


def _rises(scores: np.ndarray) -> np.ndarray:
    return np.maximum(scores - _median(scores)[..., None, :], 0)
