"""A small simulated bearing set for the demo: trains of impacts that ring two resonances, in noise."""

import numpy as np
from scipy import fft

from augment.evidence import context_of
from augment.windows import Windows
from quality.bearing import CATALOGUE
from quality.report.exhibits import Pair
from quality.report.figures import comparison

BEARING, RATE_HZ, RPM, LENGTH = "6205", 12_000, 1800, 2048
COUNTS = {"normal": 40, "inner": 10, "outer": 10, "ball": 10}
RESONANCES_HZ = {"inner": (2600, 3700), "outer": (3300, 1400), "ball": (3000, 4400)}
RING_DOWN_S = 1.2e-3
SLIP = 0.01


def simulated_bearings(seed: int) -> Windows:
    rng = np.random.default_rng(seed)
    y = np.repeat(list(COUNTS), list(COUNTS.values()))
    X = np.array(
        [_background(rng) + (0 if label == "normal" else _impacts(label, rng)) for label in y], np.float32
    )
    return Windows(X, y, rate=RATE_HZ, rpm=np.full(len(y), RPM), bearing=BEARING, units=np.array(["g"]))


def picture_of(result: Windows) -> bytes:
    """A PNG of each class's input beside its synthetic windows."""

    def pair(label: str) -> Pair:
        real, new = (result[(result.y == label) & (result.is_synthetic == side)] for side in (False, True))
        return Pair(label, real.X[:, 0], new.X[:, 0], real.speeds, new.speeds, context_of(result), "g")

    return comparison([pair(label) for label in COUNTS], real_name="simulated input")


def _background(rng: np.random.Generator) -> np.ndarray:
    turns = RPM / 60 * np.arange(LENGTH) / RATE_HZ + rng.random()
    hum = 0.04 * np.sin(2 * np.pi * turns) + 0.03 * np.sin(2 * np.pi * 23 * turns)
    return hum + 0.05 * rng.standard_normal(LENGTH)


def _impacts(fault: str, rng: np.random.Generator) -> np.ndarray:
    orders = CATALOGUE[BEARING].fault_orders()
    # An inner defect passes through the load once a turn, and a ball once a turn of the cage.
    load_order = {"inner": 1, "outer": 0, "ball": orders["cage"]}[fault]
    size = 2 * LENGTH
    count = int(orders[fault] * RPM / 60 * size / RATE_HZ)
    turns = (rng.random() + rng.normal(1, SLIP, count).cumsum()) / orders[fault]
    load = 1 + 0.7 * np.cos(2 * np.pi * (load_order * turns + rng.random())) * bool(load_order)
    blows = (load * rng.lognormal(0, 0.15, count)) @ np.exp(
        -2j * np.pi * np.outer(turns * 60 / RPM, fft.rfftfreq(size, 1 / RATE_HZ))
    )
    time = np.arange(size) / RATE_HZ
    ringing = sum(0.6 * np.sin(2 * np.pi * hz * time) for hz in RESONANCES_HZ[fault]) * np.exp(
        -time / RING_DOWN_S
    )
    return fft.irfft(blows * fft.rfft(ringing))[LENGTH // 2 :][:LENGTH]
