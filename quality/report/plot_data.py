"""What the pictures show, apart from how they are drawn."""

from typing import NamedTuple

import numpy as np

from augment.data.context import Context

REFUSALS = 4


class Pair(NamedTuple):
    """One channel of a class's (n, length) real and synthetic windows, with the speed of each."""

    label: str
    real: np.ndarray
    synthetic: np.ndarray
    real_rpm: np.ndarray
    synthetic_rpm: np.ndarray
    context: Context
    quantity: str  # the channel's name and unit


class Refusal(NamedTuple):
    """One channel of a refused window, and of a real one to compare it with."""

    title: str
    window: np.ndarray
    real: np.ndarray
    quantity: str


class Points(NamedTuple):
    """Features of one class's real, accepted or refused windows, in random order."""

    label: str
    role: str
    features: np.ndarray
