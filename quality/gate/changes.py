"""The changes that a window can declare, relative to the real window that is its parent.

A declaration is a claim to verify. What can be undone exactly is undone. The rest states a physical size, which
`verification` compares with the difference from the parent that it measures.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Self

import numpy as np

from augment.data.schema import NO_PARENT
from augment.signal.arrays import dc_and_ac, rms, to_unit_rms
from augment.signal.operating_points import OperatingPoints


class Sizes(NamedTuple):
    """How large each window's declared changes are, in all."""

    added: np.ndarray  # the RMS of an added signal, as a share of the window's own
    gain: np.ndarray  # the log of a gain
    filter: np.ndarray  # the RMS change of the log power spectrum
    pace: np.ndarray  # the log of the factor by which time runs faster or slower


def _log_size(ratio: np.ndarray) -> np.ndarray:
    return np.abs(np.log(ratio))


def _amplitude(snr_db: np.ndarray) -> np.ndarray:
    return 10 ** (-snr_db / 20)


# Each recorded parameter, in the units of `Sizes`. A pace of p moves a sample by up to p / 2 of the window.
SIZES: dict[str, tuple[str, Callable[[np.ndarray], np.ndarray]]] = {
    "snr_db": ("added", _amplitude),
    "background_snr_db": ("added", _amplitude),
    "drift": ("added", np.abs),
    "magnitude_warp": ("gain", np.abs),
    "channel_gain": ("gain", np.abs),
    # Where two windows' noise is independent, a blend has less of it.
    "blend": ("gain", lambda share: _log_size(np.hypot(share, 1 - share))),
    "path_db": ("filter", lambda db: np.abs(db) * np.log(10) / 10),
    "residual_scale": ("filter", _log_size),
    "time_warp": ("pace", np.abs),
    "window_warp": ("pace", _log_size),
    "stretch": ("pace", _log_size),
    "speed_ratio": ("pace", _log_size),
    "ticks": ("pace", lambda share: 2 * np.abs(share)),
    "shift": ("pace", lambda share: 2 * np.abs(share)),
}
WITH_DONOR = ("operating_point", "healthy_variation")
KNOWN = (*SIZES, *WITH_DONOR, "scale", "severity", "condition", "tone_phase", "simulated")


class Declared(NamedTuple):
    """Per window: rows of the gate's real windows, and parameters, NaN where unused.

    The first row is the parent. For the changes that are made `WITH_DONOR`, the last is that healthy window.
    """

    parents: np.ndarray
    changes: Mapping[str, np.ndarray]

    @classmethod
    def nothing(cls, count: int) -> Self:
        return cls(np.full((count, 1), NO_PARENT), {})

    def take(self, rows: np.ndarray) -> Declared:
        return Declared(self.parents[rows], {name: values[rows] for name, values in self.changes.items()})

    def has(self, *names: str) -> np.ndarray:
        """Which windows declare one of these changes, or any that the gate knows if none is named."""
        used = [np.isfinite(self.changes[name]) for name in names or KNOWN if name in self.changes]
        return np.any([np.zeros(len(self.parents), bool), *used], 0)

    def value(self, name: str, default: float) -> np.ndarray:
        return np.where(self.has(name), self.changes.get(name, default), default)

    @property
    def donors(self) -> np.ndarray:
        last = self.parents.shape[1] - 1 - (self.parents[:, ::-1] != NO_PARENT).argmax(1)
        return self.parents[np.arange(len(last)), last]

    @np.errstate(all="ignore")
    def sizes(self, *, phase_blind: bool) -> Sizes:
        """A parameter that makes no sense, such as a negative ratio, declares nothing."""
        totals = {name: np.zeros(len(self.parents)) for name in Sizes._fields}
        for name, values in self.changes.items():
            if name in SIZES and not (phase_blind and name == "shift"):
                quantity, size = SIZES[name]
                totals[quantity] += np.nan_to_num(size(values), posinf=0)
        return Sizes(**totals)


def at_parents_state(
    X: np.ndarray, parents: np.ndarray, donors: np.ndarray, declared: Declared, points: OperatingPoints | None
) -> np.ndarray:
    """Undo the changes of operating state, since no real window of the class may exist where they led."""
    if not declared.has("condition", *WITH_DONOR).any():
        return X
    X = X.astype(np.float64)
    if (rows := declared.has("condition")).any():
        level, ac = dc_and_ac(parents[rows])
        X[rows] = level + to_unit_rms(dc_and_ac(X[rows])[1]) * rms(ac)
    if points and (rows := declared.has("healthy_variation")).any():
        X[rows] -= declared.changes["healthy_variation"][rows, None, None] * (donors[rows] - points.mean)
    if points and (rows := declared.has("operating_point")).any():
        origin = points.destinations(points.nearest(donors[rows]))
        X[rows] = points.moved(X[rows], points.baseline_of(parents[rows]), origin)
    return X


def at_parents_size(
    X: np.ndarray, parents: np.ndarray, declared: Declared, points: OperatingPoints | None
) -> np.ndarray:
    """Undo a scaling and a change of severity."""

    def inverse(name: str) -> np.ndarray:
        factor = declared.value(name, 1.0)
        return 1 / np.where(factor > 1e-6, factor, 1)[:, None, None]

    if declared.has("scale").any():
        X = X + dc_and_ac(X)[1] * (inverse("scale") - 1).astype(np.result_type(X, np.float32))
    if points and declared.has("severity").any():
        X = points.scaled(X, inverse("severity"), points.baseline_of(parents))
    return X
