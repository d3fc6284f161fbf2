"""Run a vibrating machine faster or slower."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from array_api_compat import array_namespace
from scipy.fft import next_fast_len

from augment.generators.transforms.base import Changed, Parameters, Shape, Transform, log_uniform
from augment.generators.transforms.looping import loop_length, looped
from augment.generators.transforms.vibration import RUN_IN
from augment.signal.arrays import Array, dc_and_ac, irfft, like, rfft, rms, to_unit_rms
from augment.signal.resonances import Resonances
from augment.signal.spectra import taper

# A short filter takes out the broad resonances, and is too short to learn how the impacts repeat.
FILTER_ORDER = 32
GRAIN = 48  # samples: longer than an impact, and shorter than the gap between two
RESAMPLED_SHARE = 0.5
BANDS = 128
# The fine spectrum is drawn this far back to the original, and less once the speed differs by about this share.
MATCHED_SHARE, MATCHED_SPEEDS = 0.75, 0.1


@dataclass(frozen=True, kw_only=True)
class SpeedChange(Transform):
    """Impacts move closer or apart, and resonances stay where they are. RMS follows speed to a random power.

    The resonances are filtered out, the excitation that is left is played at the new speed, and the resonances
    ring again. One speed cannot show whether a tone follows the shaft. So half the windows are resampled, which
    moves the tones, and in the others short grains are spaced anew, which leaves them.

    Parameters
    ----------
    min_ratio, max_ratio : float
        The range of the ratio.
    min_exponent, max_exponent : float
        The range of the power of speed that RMS follows.
    probability : float
        The chance that a window is changed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> SpeedChange()(X, seed=0).shape
    (8, 1, 256)
    """

    min_ratio: float = 0.95
    max_ratio: float = 1.05
    min_exponent: float = 0.0
    max_exponent: float = 1.0

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        ratios = log_uniform(self.min_ratio, self.max_ratio, shape[0], rng)
        return draw_speed_change(ratios, (self.min_exponent, self.max_exponent), shape[-1], rng)

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        return SourceFilter.of(X).played(drawn, X.shape[-1])


class SourceFilter(NamedTuple):
    """Windows as an excitation and the resonances that it rings. One analysis serves any number of speeds."""

    level: Array
    rms: Array
    source: Array
    loop: Array  # the length at which the source repeats best
    response: Array
    power: Array  # the smooth spectrum of the whole

    @classmethod
    def of(cls, X: Array) -> Self:
        (level, ac), length = dc_and_ac(X), X.shape[-1]
        unit, size = to_unit_rms(ac), _with_run_in(length)
        resonances = Resonances.fit(unit, FILTER_ORDER, each=True)
        power = _smooth_power(rfft(unit * like(taper(length, np.dtype(float)), unit), n=size))
        source = array_namespace(X).asarray(resonances.remove(unit), copy=True)
        return cls(level, rms(ac), source, loop_length(unit), resonances.response(size), power)

    def played(self, drawn: dict[str, Array], length: int) -> Array:
        """The windows at other speeds, by the parameters of `draw_speed_change`."""
        xp, size = array_namespace(self.source), _with_run_in(length)
        layers = zip(drawn["grain_samples"], drawn["grain_mask"], strict=True)
        moved = sum(looped(self.source, self.loop, drawn["start"], at) * mask[:, None] for at, mask in layers)
        spectrum = rfft(moved) * self.response
        # Grains smear sharp resonances and fill the gaps between them.
        share = MATCHED_SHARE / (1 + (xp.log(drawn["speed_ratio"]) / MATCHED_SPEEDS) ** 2)
        spectrum = spectrum * xp.exp(
            xp.log(self.power / _smooth_power(spectrum)) * (share[:, None, None] / 2)
        )
        rung = irfft(spectrum, n=size)[..., -length:]
        return self.level + to_unit_rms(dc_and_ac(rung)[1]) * (self.rms * drawn["gain"])

    def at_speed(
        self, ratios: np.ndarray, exponents: tuple[float, float], length: int, rng: np.random.Generator
    ) -> Changed:
        """Each window at its own ratio of speeds."""
        drawn = draw_speed_change(ratios, exponents, length, rng)
        made = self.played({name: like(values, self.source) for name, values in drawn.items()}, length)
        return Changed(made, {"speed_ratio": ratios})


def draw_speed_change(
    ratios: np.ndarray, exponents: tuple[float, float], length: int, rng: np.random.Generator
) -> Parameters:
    n = len(ratios)
    gain = ratios[:, None, None] ** rng.uniform(*exponents, (n, 1, 1))
    grains = _grains(ratios, np.where(rng.random(n) < RESAMPLED_SHARE, 1, GRAIN), _with_run_in(length))
    return {"speed_ratio": ratios, "gain": gain, "start": rng.random((n, 1))} | grains


def _with_run_in(length: int) -> int:
    return next_fast_len(length + RUN_IN, real=True)


def _grains(ratio: np.ndarray, grain: np.ndarray, size: int) -> Parameters:
    """Which source sample plays at each moment, in (layers, n, size) layers since faster grains overlap."""
    grain, moments = grain[:, None].astype(np.float32), np.arange(size, dtype=np.float32)
    spacing = grain / ratio[:, None].astype(np.float32)
    latest = np.ceil((moments + 1) / spacing) - 1
    number = latest - np.arange(math.ceil(ratio.max()), dtype=np.float32)[:, None, None]
    into = moments - np.floor(number * spacing)
    return {
        "grain_samples": (number * grain + into).astype(np.int32),
        "grain_mask": (into >= 0) & (into < grain),
    }


def _smooth_power(spectrum: Array) -> Array:
    """Power under a moving average that is one band wide."""
    xp, bins = array_namespace(spectrum), spectrum.shape[-1]
    power, reach = xp.abs(spectrum) ** 2, max(bins // (2 * BANDS), 2)
    totals = xp.cumulative_sum(xp.astype(power, xp.float64), axis=-1, include_initial=True)
    first, last = (like(np.clip(np.arange(bins) + step, 0, bins), power) for step in (-reach, reach + 1))
    bands = xp.take(totals, last, axis=-1) - xp.take(totals, first, axis=-1)
    return xp.astype(bands + 1e-12 * totals[..., -1:] + 1e-20, power.dtype)
