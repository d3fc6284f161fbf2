"""How a machine's vibration follows its speed, as far as its recordings show."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from augment.data.context import Context
from augment.generators.transforms.base import Changed
from augment.generators.transforms.speed import SourceFilter
from augment.generators.transforms.tones import HARMONICS, Tones
from augment.signal.harmonics import strongest_tone

MAINS_HZ = np.array([50, 60])
SAME_FREQUENCY = 0.02
TONE_SAMPLE = 16  # windows of each class
MIN_TURNS = 1.5
# Where one speed is recorded: from the rumble of a bearing to the force of an unbalance.
USUAL_EXPONENTS = (0.5, 2.0)
MEASURED_SPEED_SPREAD, MEASURED_MARGIN = 0.1, 0.5


@dataclass(frozen=True)
class SpeedResponse:
    rate: float | None
    exponents: tuple[float, float]  # RMS goes as speed to a power between these
    standardised: bool  # The recordings were scaled to one RMS.
    tonal: bool  # One tone has most of the power in every class.
    steady_tone: bool  # That tone does not follow the shaft.

    @classmethod
    def fit(cls, X: np.ndarray, y: np.ndarray, context: Context) -> Self:
        rpm, classes = context.speeds(len(X)), [np.flatnonzero(y == label) for label in np.unique(y)]
        spread = X.std(-1, dtype=np.float64)
        log_rms = np.log(spread[:, spread.any(0)].mean(1) + 1e-30) if spread.any() else np.zeros(len(X))
        at_one = len(classes) > 1 and all(abs(log_rms[rows].mean()) < 0.25 for rows in classes)
        standardised = at_one or (len(X) > 2 and log_rms.std() < 1e-4)
        tones = [strongest_tone(X[rows[:TONE_SAMPLE]]) for rows in classes]
        tonal = all(np.median(share) > 0.5 for _, share in tones)
        steady = tonal and _is_steady(np.concatenate([own for own, _ in tones]), rpm, context.rate)
        exponents = (0.0, 0.0) if standardised else _exponents(log_rms, rpm, classes)
        return cls(context.rate, exponents, bool(standardised), tonal, steady)

    def analyse(self, X: np.ndarray, rpm: np.ndarray) -> Analysis:
        """Take windows apart, to play each at any number of other speeds."""
        shaft, unbalance = rpm / 60 / (self.rate or np.nan), 0 if self.standardised else 2
        frequency, powers = (
            (shaft, (1, unbalance)) if (shaft * X.shape[-1] >= MIN_TURNS).all() else (None, (0, 0))
        )
        if self.tonal:
            tone = strongest_tone(X)[0]
            if self.steady_tone or not _is_low_order(tone, shaft):
                frequency, powers = tone, (int(not self.steady_tone), 0)
        tones, rest = (None, X) if frequency is None else Tones.split(X, frequency)
        return Analysis(SourceFilter.of(rest), self.exponents, tones, powers, X.shape[-1])


class Analysis(NamedTuple):
    rest: SourceFilter
    exponents: tuple[float, float]
    tones: Tones | None
    tone_powers: tuple[int, int]  # of speed, that the tones' frequency and their amplitude follow
    length: int

    def at_speed(self, rows: np.ndarray, ratios: np.ndarray, rng: np.random.Generator) -> Changed:
        """These windows, at `ratios` times their speed."""
        rest = SourceFilter(*(own[rows] for own in self.rest)).at_speed(
            ratios, self.exponents, self.length, rng
        )
        if self.tones is None:
            return rest
        pitch, gain = (ratios**power for power in self.tone_powers)
        moved = Tones(self.tones.frequency[rows] * pitch, self.tones.weights[rows] * gain[:, None, None])
        return moved.added_to(rest, rng)


def _is_steady(tones: np.ndarray, rpm: np.ndarray, rate: float | None) -> bool:
    """A constant tone is the mains' if it has that frequency, or if nothing shows that it follows the shaft."""
    usual = np.median(tones)
    if np.quantile(np.abs(tones / usual - 1), 0.9) > SAME_FREQUENCY:
        return False
    if not rate or not (rpm > 0).all() or np.ptp(np.log(rpm)) > 2 * SAME_FREQUENCY:
        return True
    at_shaft = abs(usual * rate * 60 / np.median(rpm) - 1) < SAME_FREQUENCY / 4
    return bool(np.abs(usual * rate / MAINS_HZ - 1).min() < SAME_FREQUENCY / 2 and not at_shaft)


def _is_low_order(tone: np.ndarray, shaft: np.ndarray) -> bool:
    return bool(np.abs(np.median(tone / shaft) / np.arange(1, HARMONICS + 1) - 1).min() < SAME_FREQUENCY / 4)


def _exponents(log_rms: np.ndarray, rpm: np.ndarray, classes: list[np.ndarray]) -> tuple[float, float]:
    """From the slope within classes, if some were recorded at clearly different speeds."""
    if not (rpm > 0).all():
        return USUAL_EXPONENTS
    speed, size = (
        np.concatenate([v[rows] - v[rows].mean() for rows in classes]) for v in (np.log(rpm), log_rms)
    )
    if speed.std() < MEASURED_SPEED_SPREAD:
        return USUAL_EXPONENTS
    low, high = np.clip(speed @ size / (speed @ speed) + np.array([-1, 1]) * MEASURED_MARGIN, 0, 3)
    return float(low), float(high)
