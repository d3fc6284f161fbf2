"""Faults that were never recorded: each window is another machine, heard over a healthy background."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from augment.core.parallel import in_threads
from augment.data.context import Label
from augment.data.schema import NO_PARENT
from augment.generators.bearing.housing import Housing, MeasuredHousing
from augment.generators.bearing.variation import Fault, Setup
from augment.generators.samples import Samples
from augment.generators.transforms.base import log_uniform
from augment.generators.transforms.vibration import AimedSpeedChange, PathChange, PhaseShift
from augment.signal.arrays import dc_and_ac, rms, to_unit_rms

# The bearing against the background, in dB.
HEALTHY_DB, FAULT_DB = (-25.0, -5.0), (-8.0, 22.0)
# Surface noise against the model's own signal, in dB. A damaged ball scuffs both races, and can drown its own blows.
HEALTHY_HISS_DB, RACE_HISS_DB, BALL_HISS_DB = (15.0, 25.0), (-20.0, 0.0), (-15.0, 15.0)
GAINS = (0.7, 1.4)
# Recorded speeds within about this share of the nearest are as good a background.
SPEED_REACH = 0.1
MAX_SPEED_RATIO = 4.0


@dataclass(frozen=True)
class VariedSimulator:
    """`healthy` is (m, channels, length) real windows at `healthy_rpm`. Without them the background is simulated.

    `measured` has, for each recorded fault, its housing in each channel. Half of the machines get one of those.
    """

    setup: Setup
    healthy: np.ndarray | None = None
    healthy_rpm: np.ndarray | None = None
    measured: Sequence[Sequence[MeasuredHousing]] = ()

    def draw(self, label: Label, fault: Fault, rpm: np.ndarray, rng: np.random.Generator) -> Samples:
        """A window at each stated speed. Its parent is the healthy window that lies under it."""
        count = len(rpm)
        error = self.setup.speed_errors(count, rng)
        true_rpm = rpm * (1 + error)
        background, donors = self._backgrounds(true_rpm, rng)
        sounds, widths = self._bearings(fault, true_rpm, background.shape[1], rng)
        bearing_db = rng.uniform(*(FAULT_DB if fault else HEALTHY_DB), count)
        ratio = 10 ** (bearing_db[:, None, None] / 20)
        level, ac = dc_and_ac(background)
        # Recorders change range and users normalise, so a fault keeps only a random part of the loudness it adds.
        gain = log_uniform(*GAINS, count, rng)[:, None, None] / np.hypot(1, ratio) ** rng.random(
            (count, 1, 1)
        )
        X = PathChange(min_rms_db=0)(level + gain * (ac + ratio * rms(ac) * sounds), rng)
        drawn = {"speed_error": error, "bearing_db": bearing_db, "defect_mm": widths}
        return Samples(X, np.full(count, label), rpm, np.zeros(count, int), donors[:, None], drawn)

    def _bearings(
        self, fault: Fault, rpm: np.ndarray, channels: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Windows of unit strength, and the width of each one's widest defect."""
        hiss_db = BALL_HISS_DB if fault == ("ball",) else RACE_HISS_DB if fault else HEALTHY_HISS_DB

        def bearing(job: tuple[float, np.random.Generator]) -> tuple[np.ndarray, float]:
            speed, own = job
            machine, housings = self.setup.machine(fault, own), self._housings(channels, speed, own)
            hiss = 10 ** (own.uniform(*hiss_db) / 20) * self.setup.hiss(housings, own)
            width = max((defect.width_mm for defect in machine.defects), default=np.nan)
            return to_unit_rms(self.setup.sound(machine, speed, housings, own) + hiss), width

        sounds, widths = zip(*in_threads(bearing, zip(rpm, rng.spawn(len(rpm)), strict=True)), strict=True)
        return np.array(sounds, np.float32), np.array(widths)

    def _housings(
        self, channels: int, rpm: float, rng: np.random.Generator
    ) -> Sequence[Housing | MeasuredHousing]:
        if self.measured and rng.random() < 0.5:
            return self.measured[int(rng.integers(len(self.measured)))]
        impacts_hz = self.setup.geometry.fault_orders()["inner"] * rpm / 60
        return [Housing.draw(self.setup.rate, impacts_hz, rng) for _ in range(channels)]

    def _backgrounds(self, rpm: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        count = len(rpm)
        if self.healthy is None or self.healthy_rpm is None:
            floor = rng.standard_normal((count, 1, self.setup.length), np.float32)
            return to_unit_rms(self._bearings((), rpm, 1, rng)[0] + floor / 2), np.full(count, NO_PARENT)
        ratios = np.nan_to_num(rpm[:, None] / self.healthy_rpm, nan=1.0)
        donors = np.argmin(np.abs(np.log(ratios)) + SPEED_REACH * rng.random(ratios.shape), 1)
        X = PhaseShift()(self.healthy[donors], rng)
        # Gears follow the shaft, and an inverter or the next machine does not. Which this is, nobody knows.
        follows = rng.random(count) < 0.5
        if follows.any():
            X[follows] = at_speed(self.healthy[donors[follows]], ratios[follows, donors[follows]], rng)
        return X, donors


def at_speed(noise: np.ndarray, ratios: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Recorded noise at other speeds, as far as its grains can be spaced anew."""
    return AimedSpeedChange(ratios=np.clip(ratios, 1 / MAX_SPEED_RATIO, MAX_SPEED_RATIO)).change(noise, rng).X
