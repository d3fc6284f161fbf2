"""What codecs and networks exchange."""

from typing import NamedTuple

import numpy as np


class Encoding(NamedTuple):
    """Windows as (n, features, frames) series: what was expected, and how each departed from it."""

    guides: np.ndarray
    departures: np.ndarray
