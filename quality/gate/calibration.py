"""Set every check's limit so that real windows pass all of them together at a given rate.

Ten windows cannot show a 95th percentile. So each class gives only a centre and a spread per check, and the
windows of all classes together show how many spreads out a real window can be.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

# What the other classes say about a spread counts as much as this many windows of the class itself.
BORROWED_WINDOWS = 8
# A large class, as the healthy one usually is, has no more say in what is shared than this many windows.
MOST_SAY = 20
# Before any data, scores are taken to rise by this share of their centre, as firmly as two windows would say.
PRIOR_RISE, PRIOR_WINDOWS = 0.15, 2
# The mean rise of a normal distribution above its centre, in standard deviations.
NORMAL_RISE = 0.4
# Real scores have heavier tails than a normal distribution.
TAIL_ALLOWANCE = 1.4


class Limits(NamedTuple):
    """Per check: the usual score of a real window, and the highest that passes."""

    usual: np.ndarray
    highest: np.ndarray

    def strain(self, scores: np.ndarray) -> np.ndarray:
        """Scores on a common scale: 0 is usual, and above 1 is refused."""
        return (scores - self.usual) / (self.highest - self.usual)


def calibrate(scores: list[np.ndarray], resolution: np.ndarray, pass_rate: float) -> list[Limits]:
    """Return each class's limits, from the (n, checks) scores of its real windows against one another."""
    sizes = np.array([len(own) for own in scores])
    say = np.repeat(np.minimum(MOST_SAY / np.maximum(sizes, 1), 1), sizes)
    # Two windows are exactly as far from each other, so they show a centre and no spread.
    freedom = say * np.repeat(1 - 2 / np.maximum(sizes, 2), sizes)
    shared_centre = _median(np.array([_median(own) for own in scores]))
    rises = np.concatenate([_rises(own) for own in scores])
    prior = PRIOR_WINDOWS * (PRIOR_RISE * shared_centre + resolution)
    shared_rise = (say @ np.nan_to_num(rises) + prior) / (freedom @ ~np.isnan(rises) + PRIOR_WINDOWS)

    def fit(own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        n = len(own)
        rise = (_rises(own).sum(0) + BORROWED_WINDOWS * shared_rise) / (max(n - 2, 0) + BORROWED_WINDOWS)
        spread = np.hypot(rise / NORMAL_RISE, resolution) * np.sqrt(1 + 2 / max(n, 0.25))
        return _median(own) if n else shared_centre, spread

    def held_out(own: np.ndarray, row: int) -> np.ndarray:
        centre, spread = fit(np.delete(own, row, 0))
        return (own[row] - centre) / spread

    spreads_out = np.nan_to_num([held_out(own, row) for own in scores for row in range(len(own))])
    evidence = freedom.sum() * say.sum() / (say @ say)  # Kish's effective number of windows
    reach = _reach(spreads_out, say, evidence, pass_rate)
    return [Limits(centre, centre + reach * spread) for centre, spread in map(fit, scores)]


def _reach(spreads_out: np.ndarray, say: np.ndarray, evidence: float, pass_rate: float) -> np.ndarray:
    """How many spreads out each check's limit lies."""
    count, checks = spreads_out.shape
    # A check with heavy tails gets more room, so that it does not loosen the others.
    room = np.maximum(np.sqrt(2 * say @ np.square(np.maximum(spreads_out, 0)) / say.sum()), 1)
    level = min(pass_rate * (1 + 1 / count), 1)
    seen = np.quantile((spreads_out / room).max(1), level, weights=say, method="inverted_cdf")
    # With few windows in all, that quantile is mostly chance, and theory stands in where it is wider.
    expected = TAIL_ALLOWANCE * special.ndtri(1 - (1 - pass_rate) / checks)
    trust = min(evidence * (1 - pass_rate) / 4, 1)
    return room * max(seen, trust * seen + (1 - trust) * expected, 0.1)


def _median(scores: np.ndarray) -> np.ndarray:
    """Per check, over the rows that have a score; NaN if none has."""
    ordered = np.sort(np.vstack([scores, np.full(scores.shape[1], np.nan)]), 0)
    count, checks = (~np.isnan(ordered)).sum(0), np.arange(scores.shape[1])
    return (ordered[(count - 1) // 2, checks] + ordered[count // 2, checks]) / 2


def _rises(scores: np.ndarray) -> np.ndarray:
    return np.maximum(scores - _median(scores), 0)
