"""A bearing in its machine, and what is wrong with it. Angles are measured from the direction of the load."""

import math
from dataclasses import dataclass

import numpy as np

from augment.signal.bearing import CATALOGUE, Geometry

# Mass (kg), damping (N s/m) and stiffness (N/m) of the inner and the outer ring: values in public use for a 6205.
RINGS = np.array([[50.0, 1376.8, 7.42e7], [5.0, 2210.7, 1.51e7]])
REFERENCE = CATALOGUE["6205"]
BALL_STIFFNESS, BALL_EXPONENT = 8.753e9, 1.5
# Palmgren's line contact, twice in series, for a roller of the same diameter that is as long as it is wide.
ROLLER_STIFFNESS, ROLLER_EXPONENT = 4.9e8, 10 / 9


@dataclass(frozen=True)
class Defect:
    """A pit in the `outer` race, the `inner` race or one `ball`, or the play in one pocket of the `cage`."""

    kind: str
    width_mm: float
    position_deg: float = 0.0
    depth_mm: float = 0.3
    wander: float = 0.0  # how far the rolling track strays from the pit's centre, in its half widths


@dataclass(frozen=True, kw_only=True)
class Machine:
    """The load, clearance and scatter are those of a 6205. Like the rings, they are scaled to the bearing's size."""

    geometry: Geometry
    defects: tuple[Defect, ...] = ()
    rollers: bool = False
    load_n: float = 1000.0
    clearance_um: float = 2.0  # below 0, a preload
    scatter_um: float = 0.0  # of the elements' diameters
    unbalance: float = 0.05  # the rotating force at the mean speed, as a share of the load
    slip: float = 0.01  # the scatter of the time from one element to the next, as a share of it
    sensor_deg: float = 0.0
    # The share of the signal from the housing's breathing mode, under all contacts, whatever their direction.
    breathing: float = 0.0

    @property
    def size(self) -> float:
        """The scale against a 6205. Similar machines have equal stresses, and ring more slowly as they grow."""
        return self.geometry.element_diameter_mm / REFERENCE.element_diameter_mm

    @property
    def rings(self) -> np.ndarray:
        return RINGS * self.size ** np.array([3, 2, 1])

    @property
    def load(self) -> float:
        return self.load_n * self.size**2

    @property
    def sensor(self) -> tuple[float, float, float]:
        """Its sensitivity to the outer ring's motion across the load, along it, and to its breathing."""
        angle, directed = math.radians(self.sensor_deg), 1 - self.breathing
        return directed * math.sin(angle), directed * math.cos(angle), self.breathing

    def draw_gaps(self, rng: np.random.Generator) -> np.ndarray:
        """Each element's own clearance, in metres."""
        return 1e-6 * self.size * rng.normal(self.clearance_um, self.scatter_um, int(self.geometry.elements))

    @property
    def contact(self) -> tuple[float, float]:
        """K and n of one element's force, K deflection^n."""
        stiffness, exponent = (
            (ROLLER_STIFFNESS, ROLLER_EXPONENT) if self.rollers else (BALL_STIFFNESS, BALL_EXPONENT)
        )
        return stiffness * self.size ** (2 - exponent), exponent
