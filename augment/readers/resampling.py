"""Read part of a channel at another rate, without reading the rest."""

from fractions import Fraction
from functools import partial

import numpy as np

from augment.readers.clocks import values_at
from augment.readers.matching import SAME_RATE

FILTER_REACH = 10  # `resample_poly` looks this many of the slower samples to each side.


def ratio_of(rate: float | None, own: float | None) -> Fraction:
    if not rate or not own or abs(rate / own - 1) <= SAME_RATE:
        return Fraction(1)
    return 1 / Fraction(own / rate).limit_denominator(1000)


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


def filtered_to(ratio: Fraction, values: np.ndarray) -> np.ndarray:
    """The last axis at `ratio` times its rate."""
    from scipy.signal import resample_poly

    resample = partial(resample_poly, up=ratio.numerator, down=ratio.denominator, axis=-1, padtype="edge")
    # The filter's gain ripples a little, which would turn a large level into a tone.
    return resample(values) / resample(np.ones(values.shape[-1]))
