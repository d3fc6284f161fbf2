"""`--method simulator`: for each class, the simulated machines whose vibration best matches its real windows."""

import logging
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np
from scipy import fft, ndimage

from augment.core.errors import InputError
from augment.core.parallel import in_threads
from augment.data.context import Label
from augment.generators.base import Conditions, Generator, spread_over
from augment.generators.bearing.housing import MeasuredHousing
from augment.generators.bearing.machine import Machine
from augment.generators.bearing.search import Candidate, evolve, impact_features
from augment.generators.bearing.variation import MIN_IMPACTS, UNBALANCE, Fault, Setup, fault_of
from augment.generators.samples import Samples, join
from augment.generators.transforms.speed import SourceFilter
from augment.signal import spectra
from augment.signal.arrays import dc_and_ac, rms, to_unit_rms
from augment.signal.bearing import BEARING_HELP
from augment.signal.fault_frequencies import MIN_CONTRAST, OVERSAMPLING, find_fault_frequency

# The shares of the power in the impacts that each candidate is tried with. The rest is steady noise.
SHARES = np.array([0.1, 0.4, 0.7, 0.9, 0.98])
TRIALS = 3
MAX_MEMBERS = 16
MAX_SPEED_RATIO = 4.0
MARGIN = 64  # samples for the equaliser to wrap around in
SMOOTHING = 0.004  # of spectra, as a share of the rate

log = logging.getLogger("augment")


@dataclass(frozen=True)
class Fit:
    """What one cluster of one class is made from."""

    rows: np.ndarray
    housings: list[MeasuredHousing]
    true_speed: float  # over the stated one
    machines: list[Candidate]  # none for the healthy class


class FittedSimulator(Generator):
    """Measures the true speed, the resonances and the noise, and searches the rest by simulating it."""

    known: Setup | None = None  # set before fitting, if more is known than the context says

    def prepare(self, rng: np.random.Generator) -> None:
        context = self.context
        if context.kind != "vibration":
            raise InputError(
                "the simulator makes a bearing's vibration, not process data; choose another method"
            )
        if context.geometry is None:
            raise InputError(f"the simulator needs --bearing: {BEARING_HELP}")
        if not (context.rate and (self.rpm > 0).all()):
            raise InputError(
                "the simulator needs the rate and the speed of every window; pass --rate and --rpm"
            )
        self.setup = self.known or Setup(
            geometry=context.geometry, rate=context.rate, length=self.X.shape[-1]
        )
        self.fits = {key: self._fit(key[0], rows[:MAX_MEMBERS], rng) for key, rows in self.groups().items()}

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        parts = []
        for key, n in self.shares(label, count, rng).items():
            fit = self.fits[key]
            rows = np.resize(rng.permutation(fit.rows), n)
            rpm = (
                spread_over(conditions["rpm"], self.rpm[rows], rng) if "rpm" in conditions else self.rpm[rows]
            )
            noise, changes = self._noise(rows, rng), {"simulated": np.ones(n)}
            if "rpm" in conditions:
                changes["speed_ratio"] = rpm / self.rpm[rows]
                noise = to_unit_rms(at_speed(noise, changes["speed_ratio"], rng))
            impacts, shares = np.zeros_like(noise), np.zeros(n)
            if fit.machines:
                _, machines, drawn = zip(
                    *(fit.machines[i] for i in rng.integers(len(fit.machines), size=n)), strict=True
                )
                impacts, shares = self._impacts(fit, list(machines), rpm, rng), np.array(drawn)
            X = self._mixed(rows, impacts, noise, shares[:, None, None])
            parts.append(replace(self.children(X, rows[:, None], changes), rpm=rpm))
        return join(parts).take(rng.permutation(count))

    def _fit(self, label: Label, rows: np.ndarray, rng: np.random.Generator) -> Fit:
        ac = dc_and_ac(self.X[rows])[1]
        fit = Fit(rows, MeasuredHousing.fit(ac), 1.0, [])
        if label == self.context.healthy:
            return fit
        named = fault_of(str(label))
        named = () if UNBALANCE in named else named
        kind, true_speed = self._clearest_defect(ac, self.rpm[rows], named)
        fault = named or (kind,)
        self.setup.check(fault, self.rpm[rows].max(), self.rpm[rows].max())
        if not named:
            log.info(f"Class {label} names no defect. It is simulated as {kind}, which fits it best.")
        fit, trials = replace(fit, true_speed=true_speed), np.resize(rows, TRIALS)
        per_rpm = self.setup.impacts(kind, true_speed)
        target, noise = impact_features(self.X[rows], per_rpm * self.rpm[rows]), self._noise(trials, rng)

        def scored(machine: Machine) -> Candidate:
            impacts = self._impacts(fit, [machine] * TRIALS, self.rpm[trials], rng)
            tried = (self._mixed(trials, impacts, noise, share) for share in SHARES)
            misfits = [np.linalg.norm(impact_features(X, per_rpm * self.rpm[trials]) - target) for X in tried]
            return Candidate(float(min(misfits)), machine, SHARES[np.argmin(misfits)])

        return replace(fit, machines=evolve(lambda: self.setup.machine(fault, rng), scored, rng))

    def _clearest_defect(self, X: np.ndarray, rpm: np.ndarray, named: Fault) -> tuple[str, float]:
        """Among any `named`. With it the true speed over the stated one, which is 1 if no peak stands out."""
        envelopes = spectra.envelope_spectrum(X, OVERSAMPLING * self.setup.length).mean(1)
        floors = spectra.nonzero(np.array([spectra.spectral_floor(own, OVERSAMPLING) for own in envelopes]))
        cycles = {kind: self.setup.impacts(kind, rpm) for kind in self.setup.geometry.fault_orders()}
        kinds = named or [kind for kind in cycles if cycles[kind].max() >= MIN_IMPACTS] or ["inner"]
        found = {kind: find_fault_frequency((envelopes / floors)[:, None], cycles[kind]) for kind in kinds}
        kind, (error, height) = max(found.items(), key=lambda item: item[1][1])
        return kind, 1 + error if height >= MIN_CONTRAST else 1.0

    def _impacts(
        self, fit: Fit, machines: list[Machine], rpm: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        jobs = zip(machines, rpm * fit.true_speed, repeat(fit.housings), rng.spawn(len(rpm)))
        return np.array(in_threads(lambda job: self.setup.vibration(*job), jobs), self.X.dtype)

    def _noise(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The spectra of real windows at random phases, which keeps their tones and loses their impacts."""
        spectrum = spectra.tapered_spectrum(dc_and_ac(self.X[rows])[1])
        phases = np.exp(2j * np.pi * rng.random((len(rows), 1, spectrum.shape[-1]))).astype(spectrum.dtype)
        return to_unit_rms(fft.irfft(spectrum * phases, self.setup.length))

    def _mixed(
        self, rows: np.ndarray, impacts: np.ndarray, noise: np.ndarray, share: np.ndarray
    ) -> np.ndarray:
        """Impacts and noise, with the mean, the RMS and the broad spectrum of these real windows."""
        level, ac = dc_and_ac(self.X[rows])
        X = (share**0.5 * impacts + (1 - share) ** 0.5 * noise).astype(ac.dtype)
        padded = np.pad(X, ((0, 0), (0, 0), (MARGIN, MARGIN)), "reflect")
        size = padded.shape[-1]
        wanted, own = (
            ndimage.gaussian_filter1d(
                spectra.power_spectrum(part, size), max(size * SMOOTHING, 1), mode="mirror"
            )
            for part in (to_unit_rms(ac), X)
        )
        X = fft.irfft(fft.rfft(padded) * np.sqrt(wanted / spectra.nonzero(own)), size)[..., MARGIN:-MARGIN]
        return level + rms(ac) * to_unit_rms(spectra.centred(X))


def at_speed(noise: np.ndarray, ratios: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Recorded noise at other speeds, as far as its grains can be spaced anew."""
    ratios = np.clip(ratios, 1 / MAX_SPEED_RATIO, MAX_SPEED_RATIO)
    return SourceFilter.of(noise).at_speed(ratios, (0, 1), noise.shape[-1], rng).X
