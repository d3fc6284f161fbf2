"""The split of work between measurement and learning.

Ten windows can show a spectrum, an envelope spectrum or a mean trajectory, but are too few for a network to learn
one. A codec measures those, and leaves a network what varies around them.
"""

from typing import NamedTuple

import numpy as np


class Encoding(NamedTuple):
    """Windows as (n, features, frames) series: what was expected, and how each differed from it."""

    guides: np.ndarray
    residuals: np.ndarray
