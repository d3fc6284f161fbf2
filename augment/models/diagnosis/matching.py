"""Revolution and peak matching (Lee et al.), for speeds too far apart for adaptation alone."""

import logging

import numpy as np

from augment.core.errors import InputError
from augment.data.windows import Windows
from augment.models.diagnosis.base import Task
from augment.models.diagnosis.deep import Deep
from augment.nn.networks import Network
from augment.signal import spectra
from augment.signal.arrays import Array, dc_and_ac, to_unit_rms

FAULTS = ("inner", "outer", "ball")
POINTS_PER_TURN = 128
POINTS_PER_IMPACT = 24
MOST_POINTS = 2048

log = logging.getLogger("augment")


def discrepancy(source_hz: Array, source_rate: float, target_hz: Array, target_rate: float) -> Array:
    """How many target samples span what one source sample does, in turns of the shaft or in impacts.

    >>> round(discrepancy(5, 15_000, 2.5, 10_000), 2), round(discrepancy(165, 15_000, 70, 10_000), 2)
    (1.33, 1.57)
    """
    return (source_hz / source_rate) / (target_hz / target_rate)


class Matching(Deep):
    """DANN on envelopes with equal samples a turn, then on three with equal samples an impact.

    Both domains are demodulated and averaged down, so that any ratio works and nothing aliases.
    """

    by_peaks = True

    def fit_weights(self, network: Network, task: Task) -> None:
        assert task.target is not None
        source, target = task.source.windows, task.target
        source_hz, target_hz = (np.median(self._hertz(windows), 0) for windows in (source, target))
        ratios = discrepancy(source_hz, source.rate or 1, target_hz, target.rate or 1)
        told = (f"{name} {ratio:.3g}" for name, ratio in zip(("revolution", *FAULTS), ratios, strict=True))
        log.info(f"Discrepancy: {', '.join(told)}.")
        for self.by_peaks in (False, True):
            self.run(network, task, task.known, "dann", fine_tuning=self.by_peaks)

    def inputs(self, windows: Windows) -> np.ndarray:
        shaft, impacts = np.split(self._hertz(windows), [1], 1)
        rates = POINTS_PER_IMPACT * impacts if self.by_peaks else POINTS_PER_TURN * shaft[:, [0, 0, 0]]
        envelopes = spectra.envelope(self.preprocessor.in_order(windows) / self.preprocessor.unit)
        power, steps = np.square(envelopes).sum(1), (windows.rate or 1) / rates
        matched = [[_averaged(own, step) for step in its] for own, its in zip(power, steps, strict=True)]
        return to_unit_rms(dc_and_ac(np.sqrt(matched))[1]).astype(np.float32)

    def new_network(self) -> Network:
        return Network("vibration", (len(FAULTS), MOST_POINTS), len(self.classes), self.network)

    def _hertz(self, windows: Windows) -> np.ndarray:
        """Each window's shaft frequency and fault frequencies."""
        geometry = windows.geometry or self.preprocessor.geometry
        if not (geometry and windows.rate and (windows.speeds > 0).all()):
            raise InputError(
                "matching needs the rate, speed and bearing of all windows; pass --rate, --rpm and --bearing"
            )
        return windows.speeds[:, None] / 60 * [1, *(geometry.fault_orders()[fault] for fault in FAULTS)]


def _averaged(power: np.ndarray, step: float) -> np.ndarray:
    """Means over runs of `step` samples, repeated as need be to fill `MOST_POINTS`."""
    edges = step * np.arange(int(np.clip(len(power) / step, 1, MOST_POINTS)) + 1)
    means = np.diff(np.interp(edges, np.arange(len(power) + 1), np.r_[0, power.cumsum()])) / step
    return np.resize(means, MOST_POINTS)
