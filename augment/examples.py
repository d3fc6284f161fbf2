"""Two small simulated machines to try things on. They are far tidier than real ones."""

import numpy as np
from scipy.signal import lfilter

from augment.data.windows import Windows
from augment.generators.bearing.housing import Housing
from augment.generators.bearing.machine import Defect, Machine
from augment.generators.bearing.variation import Setup
from augment.signal.bearing import CATALOGUE

__all__ = ["bearing", "pump"]

RECORDINGS = 4

BEARING, RATE_HZ, BEARING_WINDOW = "6205", 12_000, 2048
RESONANCES_HZ = {"normal": (1100, 2900), "inner": (2600, 3700), "outer": (3300, 1400), "ball": (3000, 4400)}
DAMPING, MOBILITY, DEFECT_MM = 0.04, 50.0, 0.5
HEALTHY_G, FAULT_G, NOISE_G = 0.04, 0.2, 0.05

PUMP_WINDOW = 60
# Each sensor's unit, its reading at full load, the power of the load that it follows, and its noise as a share.
SENSORS = {
    "flow": ("l/min", 120, 1, 0.01),
    "pressure": ("bar", 6, 2, 0.015),
    "current": ("A", 14, 1.5, 0.01),
    "temperature": ("°C", 55, 0.3, 0.003),
}
# The share by which a full fault moves each sensor.
PUMP_FAULTS = {
    "normal": (0, 0, 0, 0),
    "leak": (-0.02, -0.09, 0.02, 0),
    "clog": (-0.06, 0.05, -0.02, 0.005),
    "friction": (0, 0, 0.06, 0.015),
}


def bearing(*, healthy: int = 40, faulty: int = 10, rpm: float = 1800, seed: int = 0) -> Windows:
    """Vibration of a 6205 bearing: `healthy` windows, and `faulty` of each of three faults.

    Parameters
    ----------
    healthy, faulty : int
        How many windows.
    rpm : float
        The shaft speed.
    seed : int
        The same seed gives the same result.

    Examples
    --------
    >>> bearing(healthy=4, faulty=1)
    <Windows: 7 of 1 x 2048 samples, 4 classes, 0 synthetic>
    """
    rng = np.random.default_rng(seed)
    setup = Setup(geometry=CATALOGUE[BEARING], rate=RATE_HZ, length=BEARING_WINDOW)

    def window(label: str) -> np.ndarray:
        defects = () if label == "normal" else (Defect(label, DEFECT_MM),)
        machine = Machine(geometry=setup.geometry, defects=defects, clearance_um=-10, breathing=0.5)
        housing = Housing(np.array(RESONANCES_HZ[label]) / RATE_HZ, np.full(2, DAMPING), np.full(2, MOBILITY))
        vibration = (FAULT_G if defects else HEALTHY_G) * setup.vibration(machine, rpm, [housing], rng)
        return vibration + NOISE_G * rng.standard_normal(BEARING_WINDOW)

    y, group = _labels_and_groups(list(RESONANCES_HZ), healthy, faulty)
    X = np.array([window(label) for label in y], np.float32)
    return Windows(
        X, y, group=group, rate=RATE_HZ, rpm=np.full(len(y), rpm), bearing=BEARING, units=np.array(["g"])
    )


def pump(*, healthy: int = 200, faulty: int = 5, seed: int = 0) -> Windows:
    """Minutes of four sensors on a pump at 70 to 100% load: `healthy` windows, and `faulty` of each of three faults.

    Parameters
    ----------
    healthy, faulty : int
        How many windows.
    seed : int
        The same seed gives the same result.

    Examples
    --------
    >>> pump(healthy=4, faulty=1)
    <Windows: 7 of 4 x 60 samples, 4 classes, 0 synthetic>
    """
    rng = np.random.default_rng(seed)
    y, group = _labels_and_groups(list(PUMP_FAULTS), healthy, faulty)
    units, levels, powers, noises = (
        np.array(column)[:, None] for column in zip(*SENSORS.values(), strict=True)
    )
    wander = lfilter([0.002], [1, -0.9], rng.standard_normal((len(y), 1, PUMP_WINDOW)))
    load, severity = rng.uniform(0.7, 1, (len(y), 1, 1)) + wander, rng.uniform(0.5, 1.5, (len(y), 1, 1))
    faults = severity * np.array([PUMP_FAULTS[label] for label in y])[..., None]
    X = (
        levels
        * load**powers
        * (1 + faults + noises * rng.standard_normal((len(y), len(SENSORS), PUMP_WINDOW)))
    )
    return Windows(
        X.astype(np.float32), y, group=group, rate=1, channels=np.array(list(SENSORS)), units=units[:, 0]
    )


def _labels_and_groups(classes: list[str], healthy: int, faulty: int) -> tuple[np.ndarray, np.ndarray]:
    y = np.repeat(classes, [healthy] + [faulty] * (len(classes) - 1))
    return y, np.array([f"{label}-{row % RECORDINGS}" for row, label in enumerate(y)])
