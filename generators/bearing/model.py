"""One run of a machine: choose the time step, draw the motion, and integrate."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy.signal import firwin

from augment.generators.bearing.contact import integrate
from augment.generators.bearing.machine import REFERENCE, Machine
from augment.generators.bearing.motion import Motion, draw_motion

# For a 6205. It is about a hundredth of the period at which the outer ring bounces on the elements.
LONGEST_STEP_S = 1.1e-5
ROLLER_PACE = 1.5  # how much faster it bounces on rollers
MIN_SUBSTEPS = 4
STEPS_PER_PIT = 8
MAX_REFINEMENT = 8
KNOTS_PER_TURN = 32
MAX_STEPS_PER_KNOT = 2**14
# The rings start at rest, and find their balance under extra damping that fades before the signal begins.
SETTLING_S, SETTLING_DAMPING = 0.06, 2000.0
# The anti-aliasing filter is flat to 0.41 of the rate, and 70 dB down from half of it.
FILTER_SAMPLES, FILTER_CUTOFF, FILTER_WINDOW = 48, 0.453, ("kaiser", 7.0)


@dataclass(frozen=True)
class Run:
    """All that determines a signal. Times count from the start at rest."""

    machine: Machine
    rate: float
    length: int
    lead: int  # samples before the signal begins
    knot_samples: int
    substeps: int  # steps in a sample
    motion: Motion
    gaps: np.ndarray
    drives: np.ndarray  # between each two knots: the unbalance force, and the extra damping

    @classmethod
    def draw(
        cls,
        machine: Machine,
        rpm: float,
        rate: float,
        length: int,
        rng: np.random.Generator,
        ramp: float = 0.0,
    ) -> Self:
        """`rpm` is the speed in the middle of the signal, and `ramp` its change in a second."""
        substeps = _substeps(machine, rpm, rate)
        knot_samples = max(int(min(rate * 60 / rpm / KNOTS_PER_TURN, MAX_STEPS_PER_KNOT / substeps)), 1)
        settling = SETTLING_S * machine.size
        lead = math.ceil(settling * rate) + knot_samples + FILTER_SAMPLES // 2
        times = np.arange(0, lead + length + FILTER_SAMPLES // 2 + knot_samples, knot_samples) / rate
        middles = (times[1:] + times[:-1]) / 2
        speeds = np.maximum(rpm + ramp * (middles - (lead + length / 2) / rate), 0)
        turns = np.r_[0, np.cumsum(speeds / 60 * np.diff(times))]
        unbalance = machine.unbalance * machine.load * (speeds / rpm) ** 2
        damping = SETTLING_DAMPING / machine.size * np.maximum(1 - times[:-1] / settling, 0) ** 2
        motion, gaps = draw_motion(machine, turns, rng), machine.draw_gaps(rng)
        return cls(
            machine, rate, length, lead, knot_samples, substeps, motion, gaps, np.c_[unbalance, damping]
        )

    def acceleration(self) -> np.ndarray:
        """The outer ring's, in m/s²."""
        machine, motion = self.machine, self.motion
        constants = (
            1 / (self.rate * self.substeps),
            machine.load,
            *machine.contact,
            machine.geometry.element_diameter_mm / 2000,
            *machine.sensor,
        )
        signal = integrate(
            np.c_[motion.elements, motion.shaft],
            motion.pits,
            self.gaps,
            self.drives,
            machine.rings,
            tuple(map(float, constants)),
            _polyphase(self.substeps),
            self.knot_samples,
        )
        return signal[self.lead + FILTER_SAMPLES // 2 - 1 :][: self.length]


def low_pass(substeps: int) -> np.ndarray:
    """The anti-aliasing filter, at the rate of the steps."""
    return firwin(FILTER_SAMPLES * substeps + 1, FILTER_CUTOFF, window=FILTER_WINDOW, fs=substeps)


@lru_cache(64)
def _polyphase(substeps: int) -> np.ndarray:
    return np.ascontiguousarray(low_pass(substeps)[1:].reshape(FILTER_SAMPLES, substeps).T[::-1])


def _substeps(machine: Machine, rpm: float, rate: float) -> int:
    """Enough to follow the stiffest bounce, and the passage over the narrowest pit."""
    geometry = machine.geometry
    step = LONGEST_STEP_S * machine.size * math.sqrt(REFERENCE.elements / geometry.elements)
    step /= ROLLER_PACE if machine.rollers else 1
    rolling_mm_s = math.pi * geometry.pitch_diameter_mm / 2 * rpm / 60
    crossing = min((defect.width_mm / rolling_mm_s for defect in machine.defects), default=math.inf)
    step = min(step, max(crossing / STEPS_PER_PIT, step / MAX_REFINEMENT))
    return max(math.ceil(1 / (rate * step)), MIN_SUBSTEPS)
