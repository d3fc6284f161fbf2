"""What the gate keeps of one class."""

from dataclasses import dataclass

import numpy as np

from augment.quality.gate.features import Features
from augment.quality.gate.impacts import Impacts

NEIGHBOURS = 3


@dataclass(frozen=True)
class Reference:
    """A class's real windows, and what its checks need besides.

    A check takes `(new, real, usable)` and returns a score per new window, higher for worse. `usable` masks
    the real windows that each new one may be compared with: (1, m) for candidates, and (m, m) when the real
    windows are scored, without themselves, to calibrate the check.
    """

    windows: Features
    rivals: list[np.ndarray]  # the features of every other class
    impacts: Impacts | None


def nearest(distances: np.ndarray, usable: np.ndarray | bool = True) -> np.ndarray:
    """The mean distance to the nearest usable real windows, which scatters less than the very nearest."""
    distances = np.where(usable, distances, np.inf)
    count = min(NEIGHBOURS, -(-distances.shape[1] // 4))
    closest = np.partition(distances, count - 1)[:, :count]
    return np.where(np.isfinite(closest), closest, closest.min(1, keepdims=True)).mean(1)
