"""The number that goes with each window: a table's value at its last sample, or the life that then remains."""

import numpy as np

from augment.io.readers.aligning import Stretch
from augment.io.readers.clocks import rising
from augment.io.readers.logs import Log


def at_samples(log: Log, moments: np.ndarray | None) -> np.ndarray | None:
    """Each of a log's values at the nearest of the samples, which lie at `moments`. None is interpolated."""
    if log.values is None or log.times is None or moments is None:
        return log.values
    measured = np.isfinite(log.values)
    times, placed = rising(log.times)[measured], np.full(len(moments), np.nan)
    nearest = np.rint(np.interp(times, moments, np.arange(len(moments)))).astype(int)
    # A value that was taken during a pause belongs to no sample.
    close = np.abs(moments[nearest] - times) <= np.median(np.diff(moments))
    placed[nearest[close]] = log.values[measured][close]
    return placed


def samples_left(places: np.ndarray, stretch: Stretch, stretches: list[Stretch]) -> np.ndarray:
    """How many samples of the same run follow each of `places`, which lie in `stretch`."""
    later = [other for other in stretches if other.first >= stretch.stop and other.run == stretch.run]
    return stretch.stop - 1 - places + sum(other.stop - other.first for other in later)
