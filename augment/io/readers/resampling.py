"""Read part of a channel at another rate, without reading the rest."""

from fractions import Fraction

import numpy as np

from augment.io.readers.clocks import values_at
from augment.signal.resampling import filtered_to

FILTER_REACH = 10  # `resample_poly` looks this many of the slower samples to each side.


def resampled(values: np.ndarray, ratio: Fraction, first: int, stop: int, *, held: bool) -> np.ndarray:
    """Samples `first` to `stop` of what resampling all of `values` would give."""
    if ratio == 1:
        return values[first:stop]
    up, down = ratio.as_integer_ratio()
    before = max(first - FILTER_REACH - 1, 0) // up
    part = values[before * down : (stop + FILTER_REACH + 1) * down // up + 1].astype(float)
    wanted = np.arange(first, stop) - before * up
    if held:
        return values_at(wanted * down / up, np.arange(len(part)), part, held=True)
    return filtered_to(ratio, part)[wanted]
