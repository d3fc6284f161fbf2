"""Draw whatever is unknown about a machine, so that only the physics is common to the windows of a fault."""

import math
import re
from dataclasses import dataclass

import numpy as np

from augment.core.errors import InputError
from augment.generators.bearing.housing import RUN_IN, Housings
from augment.generators.bearing.machine import Defect, Machine
from augment.generators.bearing.model import Run
from augment.generators.transforms.base import log_uniform
from augment.signal.arrays import Array, to_unit_rms
from augment.signal.bearing import Geometry, fault_named_by
from augment.signal.spectra import centred

Fault = tuple[str, ...]  # The kinds of its defects. A healthy bearing has none.

UNBALANCE = "unbalance"
WIDTHS = (0.02, 0.25)  # of the element's diameter
LOADS_N = (400.0, 2500.0)
CLEARANCES_UM = (-25.0, 8.0)
MAX_SCATTER_UM = 3.0
MAX_UNBALANCE = 0.3
SLIPS = (0.002, 0.02)
# A fixed pit beyond this angle from the load may carry none, and is then silent.
LOAD_ZONE_DEG = 40.0
# A ball is free to turn its pit away from the races. A pit in a race stays near the track.
MAX_WANDER = {"outer": 0.5, "inner": 0.5, "cage": 0.5, "ball": 1.5}
SPEED_ERROR, MAX_SPEED_ERROR = 0.03, 0.2
MIN_IMPACTS, MIN_SAMPLES_PER_IMPACT = 4, 8
MIN_TURNS, MIN_SAMPLES_PER_TURN = 1, 4


def fault_of(label: str) -> Fault:
    """The defects that a label names, or none if any part of it is unclear.

    >>> fault_of("OR_21+imbalance")
    ('outer', 'unbalance')
    """
    kinds = [
        fault_named_by(part) or (UNBALANCE if re.search("(un|im)balance", part.lower()) else "")
        for part in label.split("+")
    ]
    return tuple(sorted(kinds)) if all(kinds) else ()


def in_bearing(fault: Fault) -> Fault:
    """The defects of a fault that lie in the bearing."""
    return tuple(kind for kind in fault if kind != UNBALANCE)


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """How the windows are recorded. This is all that unbalance needs."""

    rate: float
    length: int
    ramp: float = 0.0  # rpm a second
    speed_error: float = SPEED_ERROR  # the most that the true speed is off the stated one, as a share of it

    def __post_init__(self) -> None:
        if not 0 <= self.speed_error <= MAX_SPEED_ERROR:
            raise InputError(
                f"the speed error is a share from 0 to {MAX_SPEED_ERROR}, not {self.speed_error:g}"
            )

    def turns(self, rpm: Array) -> Array:
        """How often the shaft turns within a window."""
        return rpm / 60 * self.length / self.rate

    def speed_errors(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Mostly small: half are within a quarter of the largest."""
        return self.speed_error * np.fmod(rng.laplace(0, 1 / 3, count), 1)

    def check(self, fault: Fault, slowest: float, fastest: float) -> None:
        """Refuse speeds at which a window could not show the fault."""
        if not (change := abs(self.ramp) * self.length / self.rate / 2) < slowest:
            raise InputError(
                f"a ramp of {self.ramp:g} rpm a second would stop the shaft within a window at {slowest:g} rpm; "
                f"keep it below {2 * slowest * self.rate / self.length:.3g}"
            )
        for kind in fault:
            events, order, fewest, spacing = self._events(kind)
            if (count := order * self.turns(slowest)) < fewest:
                raise InputError(
                    f"a window of {self.length} samples holds {count:.2g} {events} at {slowest:g} rpm, and "
                    f"needs {fewest}; use --window {math.ceil(self.length * fewest / count)} or more"
                )
            if (needed := spacing * order * (fastest + change) / 60) > self.rate:
                raise InputError(
                    f"a rate of {self.rate:g} Hz cannot tell {events} apart at {fastest:g} rpm; "
                    f"it takes {math.ceil(needed)} Hz or more"
                )

    def _events(self, kind: str) -> tuple[str, float, int, int]:
        """What repeats in a fault, how often a turn, the fewest in a window, and the fewest samples between two."""
        return "turns of the shaft", 1, MIN_TURNS, MIN_SAMPLES_PER_TURN


@dataclass(frozen=True, kw_only=True)
class Setup(Sampling):
    """What is known about the bearing too. A width or position of None is drawn anew each time."""

    geometry: Geometry
    rollers: bool = False
    width_mm: float | None = None
    position_deg: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        diameter = self.geometry.checked().element_diameter_mm
        if self.width_mm is not None and not 0 < self.width_mm < diameter:
            raise InputError(
                f"a defect cannot be {self.width_mm:g} mm wide under an element of {diameter:g} mm; "
                f"give a width above 0 and below that, such as {diameter / 15:.2g}"
            )
        if not math.isfinite(self.position_deg or 0):
            raise InputError(
                f"the defect's position is {self.position_deg}; give degrees from the load, such as 0"
            )

    def impacts(self, kind: str, rpm: Array) -> Array:
        """How many impacts of a defect a window holds."""
        return self.geometry.fault_orders()[kind] * rpm / 60 * self.length / self.rate

    def machine(self, fault: Fault, rng: np.random.Generator) -> Machine:
        # Rollers are stiffer, so the same play would unload more of them.
        play = 0.25 if self.rollers else 1
        return Machine(
            geometry=self.geometry,
            defects=tuple(self._defect(kind, rng) for kind in fault),
            rollers=self.rollers,
            load_n=log_uniform(*LOADS_N, 1, rng)[0],
            clearance_um=play * rng.uniform(*CLEARANCES_UM),
            scatter_um=play * rng.uniform(0, MAX_SCATTER_UM),
            unbalance=rng.uniform(0, MAX_UNBALANCE),
            slip=log_uniform(*SLIPS, 1, rng)[0],
            sensor_deg=rng.uniform(-LOAD_ZONE_DEG, LOAD_ZONE_DEG),
            breathing=rng.random(),
        )

    def vibration(
        self, machine: Machine, rpm: float, housings: Housings, rng: np.random.Generator
    ) -> np.ndarray:
        """One (channels, length) window of unit RMS, through a housing for each channel."""
        ring = Run.draw(machine, rpm, self.rate, RUN_IN + self.length, rng, self.ramp).acceleration()
        return _at_sensors(ring, housings)

    def surface_noise(self, housings: Housings, rng: np.random.Generator) -> np.ndarray:
        """The same for the steady noise of rough surfaces, which rings the same resonances."""
        return _at_sensors(rng.standard_normal(RUN_IN + self.length), housings)

    def _events(self, kind: str) -> tuple[str, float, int, int]:
        if kind == UNBALANCE:
            return super()._events(kind)
        return f"{kind} impacts", self.geometry.fault_orders()[kind], MIN_IMPACTS, MIN_SAMPLES_PER_IMPACT

    def _defect(self, kind: str, rng: np.random.Generator) -> Defect:
        width = self.width_mm or self.geometry.element_diameter_mm * log_uniform(*WIDTHS, 1, rng)[0]
        position = (
            rng.uniform(-LOAD_ZONE_DEG, LOAD_ZONE_DEG) if self.position_deg is None else self.position_deg
        )
        return Defect(kind, width, position, wander=MAX_WANDER[kind] * rng.random())


def _at_sensors(ring: np.ndarray, housings: Housings) -> np.ndarray:
    return to_unit_rms(centred(np.array([housing.response(ring) for housing in housings])))
