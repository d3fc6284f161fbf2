"""The default recipe for vibration and other fast signals, fitted to the real windows."""

from dataclasses import dataclass

import numpy as np

from augment.data.context import Label
from augment.generators.base import Conditions, spread_over
from augment.generators.recipes.base import Recipe
from augment.generators.recipes.variation import MAX_SEVERITY, Variation, severity_factors
from augment.generators.samples import Samples
from augment.generators.speeds import Analysis
from augment.generators.transforms.amplitude import Scaling
from augment.generators.transforms.base import Changed, Parameters, Shape, Transform, log_uniform
from augment.generators.transforms.tones import Tones
from augment.generators.transforms.vibration import PathChange
from augment.signal.arrays import Array, dc_and_ac
from augment.signal.harmonics import strongest_tone
from augment.signal.spectra import centred, log_spectrum

DB = 10 / np.log(10)  # in a unit of log power
BANDS = 32
SLIP = 1.03  # How far load moves the speed of an induction motor.
PATH_DB = (1.0, 4.0)
# A spectrum at another speed differs by about this much for each factor e of speed, up to twice the speed.
PATH_DB_BY_SPEED = 10.0
GAIN = 1.5  # How far load and mounting move the RMS, where that is not what tells two classes apart.
# A few windows show only part of the range, so a steady tone and its noise vary by so many standard deviations.
WANDER = 3.0
MAX_REST_GAIN = 3.0


@dataclass(frozen=True, kw_only=True)
class SizedPathChange(PathChange):
    """For one batch, whose windows each have a usual size of change."""

    usual_db: np.ndarray

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        return super().draw(shape, rng) | {"path_db": self.usual_db * rng.uniform(0.25, 1.75, shape[0])}


@dataclass(frozen=True, kw_only=True)
class ChannelGains(Transform):
    """For one batch, with the (n, channels) logs of its gains."""

    log_gains: np.ndarray

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        return {"channel_gain": np.abs(self.log_gains).max(1), "gains": np.expm1(self.log_gains)[..., None]}

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        return X + dc_and_ac(X)[1] * drawn["gains"]


class VibrationRecipe(Recipe):
    """Vibration changes in speed, transfer path and RMS. A steady tone, such as a current, keeps all three."""

    def prepare(self, rng: np.random.Generator) -> None:
        spread = self.X.std(-1, dtype=np.float64)
        self.log_rms = np.log(spread + 1e-6 * spread.mean(0) + 1e-30)
        self.recipe = self._fit_tone() if self.speed_response.steady_tone else self._fit_broadband()

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        made = self.real_windows(label, count, rng)
        if self.speed_response.steady_tone:
            return self._draw_tone(made, label, rng)
        ratios = log_uniform(1 / SLIP, SLIP, count, rng)
        if "rpm" in conditions:
            ratios = spread_over(conditions["rpm"], made.rpm, rng) / made.rpm
        places = np.flatnonzero(self.y == label).searchsorted(made.parents[:, 0])
        made = self.recorded(made, self._analysis(label).at_speed(places, ratios, rng))
        by_speed = PATH_DB_BY_SPEED * np.minimum(np.abs(np.log(ratios)), np.log(2))
        path = SizedPathChange(usual_db=np.hypot(self.path_db, by_speed))
        made = self.transform(made, path, rng)
        return self.transform(made, Scaling(min_factor=1 / self.gain, max_factor=self.gain), rng)

    def _analysis(self, label: Label) -> Analysis:
        if label not in self._analyses:
            self._analyses[label] = self.speed_response.analyse(
                self.X[self.y == label], self.rpm[self.y == label]
            )
        return self._analyses[label]

    def _fit_broadband(self) -> list[str]:
        self._analyses: dict[Label, Analysis] = {}
        shapes = DB * centred(log_spectrum(self.X / np.exp(self.log_rms)[..., None], BANDS))
        spectrum, level = Variation.of(shapes, self.y), Variation.of(self.log_rms, self.y)
        apart = spectrum.to_nearest if np.isfinite(spectrum.to_nearest) else spectrum.within
        self.path_db = float(np.clip(np.sqrt(spectrum.within * apart), *PATH_DB))
        only_by_level = level.between[level.separated & ~spectrum.separated]
        response, usual = self.speed_response, np.exp(level.within)
        self.gain = (
            usual
            if response.standardised
            else max(min(GAIN, np.exp(only_by_level.min(initial=9) / 4)), usual)
        )
        if response.standardised:
            why = "and not with speed, since the recordings are standardised"
        else:
            why = "and as speed to a power of {:.1f} to {:.1f}".format(*response.exponents)
            why += "; no more, since RMS alone tells some classes apart" * bool(len(only_by_level))
        return [
            f"Speed varies over --rpm-range, or else by {SLIP - 1:.0%}. Impacts and the shaft's tones follow it.",
            f"The spectrum varies by about {self.path_db:.1f} dB, and more at other speeds. Real ones vary by "
            f"{spectrum.within:.1f} dB within a class, and classes lie {apart:.1f} dB apart.",
            f"RMS varies by up to {self.gain - 1:.0%}, {why}.",
        ]

    def _fit_tone(self) -> list[str]:
        self.tones, self.rest = Tones.split(self.X, strongest_tone(self.X)[0])
        self.wander, healthy = WANDER * self.tones.frequency.std(), self.y == self.context.healthy
        self.residuals = self.log_rms - self.log_rms[healthy].mean(0) if healthy.any() else 0 * self.log_rms
        self.severity = severity_factors(self.residuals, self.y, MAX_SEVERITY)
        rest = np.log(self.rest.std(-1) + 1e-30)
        self.rest_gain = min(np.exp(WANDER * Variation.of(rest, self.y).within), MAX_REST_GAIN)
        tone = np.median(self.tones.frequency) * (self.context.rate or 1)
        return [
            f"One tone of {tone:.3g} {'Hz' if self.context.rate else 'cycles a sample'} rules every class, so its "
            "frequency and the balance of the channels are kept. Its phase varies.",
            "Each channel's RMS varies as it does within the class, and with the severity of the fault.",
        ]

    def _draw_tone(self, made: Samples, label: Label, rng: np.random.Generator) -> Samples:
        count, rows, own = len(made.y), made.parents[:, 0], centred(self.log_rms[self.y == label].T).T
        tones = Tones(
            self.tones.frequency[rows] + self.wander * rng.standard_normal(count), self.tones.weights[rows]
        )
        rest, drawn = Scaling(min_factor=1 / self.rest_gain, max_factor=self.rest_gain).change(
            self.rest[rows], rng
        )
        made = self.recorded(made, tones.added_to(Changed(rest, {"residual_scale": drawn["scale"]}), rng))
        severity = log_uniform(1 / self.severity[label], self.severity[label], count, rng)
        within = rng.standard_normal((count, len(own))) @ own / (2 * len(own) ** 0.5)
        return self.transform(
            made, ChannelGains(log_gains=within + (severity[:, None] - 1) * self.residuals[rows]), rng
        )
