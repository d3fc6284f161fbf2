"""A small simulated bearing set for the demo, and a picture of what was made from it."""

import numpy as np

from augment.evidence import context_of
from augment.windows import Windows
from generators.bearing.housing import Housing
from generators.bearing.machine import Defect, Machine
from generators.bearing.variation import Setup
from quality.bearing import CATALOGUE
from quality.report.exhibits import Pair
from quality.report.figures import comparison

BEARING, RATE_HZ, RPM, LENGTH = "6205", 12_000, 1800, 2048
COUNTS = {"normal": 40, "inner": 10, "outer": 10, "ball": 10}
RESONANCES_HZ = {"normal": (1100, 2900), "inner": (2600, 3700), "outer": (3300, 1400), "ball": (3000, 4400)}
DAMPING, MOBILITY, DEFECT_MM = 0.04, 50.0, 0.5
HEALTHY_G, FAULT_G, NOISE_G = 0.04, 0.2, 0.05


def simulated_bearings(seed: int) -> Windows:
    """Each class is one machine, recorded several times."""
    rng, setup = np.random.default_rng(seed), Setup(geometry=CATALOGUE[BEARING], rate=RATE_HZ, length=LENGTH)

    def window(label: str) -> np.ndarray:
        defects = () if label == "normal" else (Defect(label, DEFECT_MM),)
        machine = Machine(geometry=setup.geometry, defects=defects, clearance_um=-10, swelling=0.5)
        housing = Housing(np.array(RESONANCES_HZ[label]) / RATE_HZ, np.full(2, DAMPING), np.full(2, MOBILITY))
        bearing = (FAULT_G if defects else HEALTHY_G) * setup.sound(machine, RPM, [housing], rng)
        return bearing + NOISE_G * rng.standard_normal(LENGTH)

    y = np.repeat(list(COUNTS), list(COUNTS.values()))
    X = np.array([window(label) for label in y], np.float32)
    return Windows(X, y, rate=RATE_HZ, rpm=np.full(len(y), RPM), bearing=BEARING, units=np.array(["g"]))


def picture_of(result: Windows) -> bytes:
    """A PNG of each class's input beside its synthetic windows."""

    def pair(label: str) -> Pair:
        real, new = (result[(result.y == label) & (result.is_synthetic == side)] for side in (False, True))
        return Pair(label, real.X[:, 0], new.X[:, 0], real.speeds, new.speeds, context_of(result), "g")

    return comparison([pair(label) for label in COUNTS], real_name="simulated input")
