"""How the gate allows for a change that a window declares it has, compared with its parent.

Each recorded parameter gives a size, roughly the log of the factor by which the change may alter the window.
The checks that it affects get that much more room. It is excused only from those that it has no bound in.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from augment.quality.gate.checks import CHECKS

# The room that each check gets, in its own units, for a change of size 1.
ROOM = {
    "TRH": 1.0,
    "DTW": 0.7,
    "K-S": 0.25,
    "rhythm": 0.5,
    "strength": 1.0,
    "range": 1.0,
    "slew": 1.5,
    "spike": 1.0,
    "relations": 1.0,
    "no impacts": 1.0,
}
SHAPE = ("TRH", "DTW")
IMPACTS = [check.name for check in CHECKS].index("no impacts")


class Change(NamedTuple):
    size: Callable[[np.ndarray], np.ndarray]
    widens: tuple[str, ...] = tuple(ROOM)
    excuses: tuple[str, ...] = ()


def _log_factor(factor: np.ndarray) -> np.ndarray:
    return np.abs(np.log(factor))


def _added(snr_db: np.ndarray) -> np.ndarray:
    return 10 ** (-snr_db / 20)


def _retimed(share: np.ndarray) -> np.ndarray:
    # Reading between samples dulls the highest frequencies, however little the timing changes.
    return 0.3 + 3 * np.abs(share)


CHANGES = {
    "snr_db": Change(_added, excuses=(*SHAPE, "slew", "relations")),
    "background_snr_db": Change(_added, excuses=SHAPE),
    "drift": Change(np.abs, excuses=(*SHAPE, "relations")),
    "scale": Change(_log_factor, (*SHAPE, "K-S", "strength", "range", "slew")),
    "magnitude_warp": Change(np.abs),
    "time_warp": Change(_retimed),
    "window_warp": Change(lambda ratio: _retimed(np.log(ratio) / 4)),
    "stretch": Change(lambda ratio: _retimed(np.log(ratio))),
    "shift": Change(lambda share: np.minimum(3 * np.abs(share), 0.3)),
    "ticks": Change(_retimed),
    "speed_ratio": Change(lambda ratio: 0.5 + _log_factor(ratio)),
    "path_db": Change(lambda rms_db: rms_db / 8),
    "severity": Change(_log_factor),
    # The gate moves such a window back to its parent's operating point, but only roughly.
    "operating_point": Change(lambda moved: 0.5 * moved),
    "condition": Change(np.abs, excuses=(*SHAPE, "strength", "range", "other class")),
    "blend": Change(lambda share: 2 * np.minimum(share, 0.25), excuses=("integer",)),
    # A fitted model has its parent's spectrum and strength, and only roughly its peaks.
    "simulated": Change(lambda fitted: 0.3 * fitted),
}


class Declared(NamedTuple):
    """Per window: rows of the gate's real windows, the closest kin first, and parameters, NaN where unused."""

    parents: np.ndarray
    changes: Mapping[str, np.ndarray]

    @classmethod
    def nothing(cls, count: int) -> "Declared":
        return cls(np.full((count, 1), -1), {})

    def take(self, rows: np.ndarray) -> "Declared":
        return Declared(self.parents[rows], {name: values[rows] for name, values in self.changes.items()})

    def has(self, *names: str) -> np.ndarray:
        """Which windows declare one of these changes, or any that the gate knows if none is named."""
        used = [np.isfinite(self.changes[name]) for name in names or CHANGES if name in self.changes]
        return np.any([np.zeros(len(self.parents), bool), *used], 0)

    def excused_from(self, check: str) -> np.ndarray:
        return self.has("", *(name for name, change in CHANGES.items() if check in change.excuses))

    def room(self, scores: np.ndarray) -> np.ndarray:
        """What to take off each of the (n, checks) scores."""
        room = np.array([np.where(self.excused_from(check.name), np.inf, 0) for check in CHECKS]).T
        for name in filter(CHANGES.__contains__, self.changes):
            rows, change = self.has(name), CHANGES[name]
            per_size = [ROOM[check.name] if check.name in change.widens else 0 for check in CHECKS]
            room[rows] += change.size(self.changes[name][rows])[:, None] * per_size
        # A change may weaken the line at the fault's frequency, but not remove it, which would score 1.
        room[:, IMPACTS] *= np.maximum(1 - scores[:, IMPACTS], 0)
        return room
