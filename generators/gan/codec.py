"""The split of work between measurement and learning.

Ten windows can show a spectrum, a rhythm or a mean course, but they cannot teach one to a network. A codec
measures those, and leaves the GAN what varies around them.
"""

from typing import NamedTuple

import numpy as np


class Encoding(NamedTuple):
    """Real windows as (n, features, frames) series: what was expected, and how each departed from it."""

    guides: np.ndarray
    departures: np.ndarray
