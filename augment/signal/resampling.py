"""Change the sampling rate."""

from fractions import Fraction
from functools import partial

import numpy as np

SAME_RATE = 1e-3  # Loggers' clocks differ by this much without meaning to.


def ratio_of(rate: float | None, own: float | None) -> Fraction:
    if not rate or not own or abs(rate / own - 1) <= SAME_RATE:
        return Fraction(1)
    return 1 / Fraction(own / rate).limit_denominator(1000)


def filtered_to(ratio: Fraction, values: np.ndarray) -> np.ndarray:
    """The last axis at `ratio` times its rate."""
    from scipy.signal import resample_poly

    resample = partial(resample_poly, up=ratio.numerator, down=ratio.denominator, axis=-1, padtype="edge")
    # The filter's gain ripples a little, which would turn a large level into a tone.
    return resample(values) / resample(np.ones(values.shape[-1]))
