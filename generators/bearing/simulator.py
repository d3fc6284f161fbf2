"""Faults that were never recorded, by domain randomisation: another machine for each window, on a healthy one."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from augment.core.parallel import in_threads
from augment.data.context import Context
from augment.data.instruments import Instruments
from augment.data.schema import NO_PARENT
from augment.generators.base import spread_over
from augment.generators.bearing.fitted import FittedSimulator, at_speed
from augment.generators.bearing.housing import Housing, Housings, MeasuredHousing
from augment.generators.bearing.unbalance import Unbalance
from augment.generators.bearing.variation import UNBALANCE, Fault, Sampling, Setup, in_bearing
from augment.generators.samples import Samples, join
from augment.generators.transforms.base import log_uniform
from augment.generators.transforms.vibration import PathChange, PhaseShift
from augment.signal.arrays import dc_and_ac, rms, to_unit_rms

# The bearing's RMS against the background's, in dB.
HEALTHY_DB, FAULT_DB = (-25.0, -5.0), (-8.0, 22.0)
# Surface noise against the model's signal, in dB. A damaged ball scuffs both races, and can mask its own impacts.
HEALTHY_NOISE_DB, RACE_NOISE_DB, BALL_NOISE_DB = (15.0, 25.0), (-20.0, 0.0), (-15.0, 15.0)
GAINS = (0.7, 1.4)
# Recorded speeds within about this share of the nearest are as good a background.
SPEED_TOLERANCE = 0.1


class Simulator:
    """Every window is of a random machine, unless a fault was recorded. Then half of each recorded class is fitted.

    Without recordings, the background is simulated too.
    """

    def __init__(self, setup: Sampling, faults: Mapping[str, Fault]) -> None:
        """`faults` has the defects of each label that names them. Only a `Setup` has a bearing."""
        self.setup, self.faults, self.fitted = setup, faults, FittedSimulator()
        self._measured: list[list[MeasuredHousing]] = []  # of each recorded fault, in each channel
        self._healthy_rows = self._fitted_rows = np.empty(0, int)
        self._unbalance: Unbalance | None = None

    def fit(self, X: np.ndarray, y: np.ndarray, context: Context, seed: int) -> None:
        """Take the background from the healthy windows, and the resonances from any of a faulty bearing."""
        rows, speeds = np.flatnonzero(y == context.healthy), context.speeds(len(X))
        self._healthy_rows, self._healthy, self._healthy_rpm = rows, X[rows], speeds[rows]
        self._instruments = Instruments.fit(X)
        if unbalanced := [label for label, fault in self.faults.items() if UNBALANCE in fault]:
            self._unbalance, self._healthy = Unbalance.separate(X[rows], speeds[rows], self.setup)
        own = np.flatnonzero(~np.isin(y, unbalanced))
        if isinstance(self.setup, Setup) and len(own) > len(rows):
            self._fitted_rows, self.fitted.known = own, self.setup
            fits = self.fitted.fit(X[own], y[own], replace(context, rpm=speeds[own]), seed=seed).fits
            self._measured = [fit.housings for fit in fits.values() if fit.machines]

    def draw(self, job: tuple[str, int, tuple[float, float], int]) -> Samples:
        """Make windows, given their label, count, range of speeds and seed."""
        (label, count, speeds), rng = job[:-1], np.random.default_rng(job[-1])
        recorded, parts = self._measured and label in self.fitted.labels, []
        fitted = count if label not in self.faults else rng.binomial(count, 0.5) if recorded else 0
        if fitted:
            made = self.fitted.sample({label: fitted}, rng, {"rpm": speeds})
            parts.append(replace(made, parents=self._fitted_rows[made.parents]))
        if fitted < count:
            parts.append(self._randomised(label, spread_over(speeds, np.zeros(count - fitted), rng), rng))
        return join(parts)

    def _randomised(self, label: str, rpm: np.ndarray, rng: np.random.Generator) -> Samples:
        """A window at each stated speed. Its parent is the healthy window that lies under it."""
        count, fault = len(rpm), in_bearing(self.faults[label])
        drawn = {"speed_error": self.setup.speed_errors(count, rng)}
        true_rpm = rpm * (1 + drawn["speed_error"])
        background, donors = self._backgrounds(true_rpm, rng)
        (level, ac), ratio = dc_and_ac(background), np.zeros((count, 1, 1))
        if isinstance(self.setup, Setup):
            bearings, drawn["defect_mm"] = self._bearings(fault, true_rpm, background.shape[1], rng)
            drawn["bearing_db"] = rng.uniform(*(FAULT_DB if fault else HEALTHY_DB), count)
            ratio = 10 ** (drawn["bearing_db"][:, None, None] / 20)
            ac = ac + ratio * rms(ac) * bearings
        # Recorders change range and users normalise, so a fault keeps only a random part of the RMS that it adds.
        gain = log_uniform(*GAINS, count, rng)[:, None, None] / np.hypot(1, ratio) ** rng.random(ratio.shape)
        X = PathChange(min_rms_db=0)(level + gain * ac, rng)
        if self._unbalance:
            # It comes after the random path and gain, since its size is all that tells it from a healthy rotor's.
            faulty = UNBALANCE in self.faults[label]
            tone, drawn["unbalance_ratio"] = self._unbalance.draw(faulty, donors, true_rpm, rng)
            X = X + tone
        X = self._instruments.report(X) if len(self._healthy_rows) else X
        parents = np.append(self._healthy_rows, NO_PARENT)[donors, None]
        return Samples(X, np.full(count, label), rpm, np.zeros(count, int), parents, drawn)

    def _bearings(
        self, fault: Fault, rpm: np.ndarray, channels: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Windows of unit RMS, and the width of each one's widest defect."""
        setup = self.setup
        assert isinstance(setup, Setup)
        noise_db = BALL_NOISE_DB if fault == ("ball",) else RACE_NOISE_DB if fault else HEALTHY_NOISE_DB

        def bearing(job: tuple[float, np.random.Generator]) -> tuple[np.ndarray, float]:
            speed, own = job
            machine, housings = setup.machine(fault, own), self._housings(setup, channels, speed, own)
            noise = 10 ** (own.uniform(*noise_db) / 20) * setup.surface_noise(housings, own)
            width = max((defect.width_mm for defect in machine.defects), default=np.nan)
            return to_unit_rms(setup.vibration(machine, speed, housings, own) + noise), width

        X, widths = zip(*in_threads(bearing, zip(rpm, rng.spawn(len(rpm)), strict=True)), strict=True)
        return np.array(X, np.float32), np.array(widths)

    def _housings(self, setup: Setup, channels: int, rpm: float, rng: np.random.Generator) -> Housings:
        if self._measured and rng.random() < 0.5:
            return self._measured[int(rng.integers(len(self._measured)))]
        impacts_hz = setup.geometry.fault_orders()["inner"] * rpm / 60
        return [Housing.draw(setup.rate, impacts_hz, rng) for _ in range(channels)]

    def _backgrounds(self, rpm: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        count = len(rpm)
        if not len(self._healthy_rows):
            floor = rng.standard_normal((count, 1, self.setup.length), np.float32)
            return to_unit_rms(self._bearings((), rpm, 1, rng)[0] + floor / 2), np.full(count, NO_PARENT)
        ratios = np.nan_to_num(rpm[:, None] / self._healthy_rpm, nan=1.0)
        donors = np.argmin(np.abs(np.log(ratios)) + SPEED_TOLERANCE * rng.random(ratios.shape), 1)
        X = PhaseShift()(self._healthy[donors], rng)
        # Gears follow the shaft, and an inverter or the next machine does not. Which this is, nobody knows.
        follows = rng.random(count) < 0.5
        if follows.any():
            X[follows] = at_speed(self._healthy[donors[follows]], ratios[follows, donors[follows]], rng)
        return X, donors
