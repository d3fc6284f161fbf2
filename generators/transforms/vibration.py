"""Changes that a vibrating machine really undergoes."""

import math
from dataclasses import dataclass, field

import numpy as np
from array_api_compat import array_namespace
from scipy.fft import next_fast_len

from augment.generators.transforms.amplitude import add_at_snr
from augment.generators.transforms.base import Parameters, Shape, Transform, log_uniform
from augment.generators.transforms.timing import Stretch
from augment.signal.arrays import (
    Array,
    at_samples,
    at_times,
    dc_and_ac,
    like,
    rms,
    smooth_curves,
    to_unit_rms,
)
from augment.signal.resonances import Resonances

# A short filter takes out the broad resonances and the loudest tones, and cannot learn the impacts' rhythm.
FILTER_ORDER = 16
GRAIN = 48  # samples: longer than a blow, and shorter than the gap between two
RUN_IN = 128  # samples in which a filter forgets how it started
ENVELOPE_FRAME = 16
OVERSAMPLING = 3


@dataclass(frozen=True, kw_only=True)
class PhaseShift(Transform):
    """Start at a random point of a loop through the window, whose seam keeps the rhythm."""

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        return {"shift": rng.random(shape[0])}

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        samples = like(np.arange(X.shape[-1])[None], X)
        return _looped(X, _loop_length(dc_and_ac(X)[1]), drawn["shift"][:, None], samples)


@dataclass(frozen=True, kw_only=True)
class SpeedChange(Transform):
    """Run the machine faster or slower: impacts move closer or apart, and resonances stay where they are.

    The resonances are filtered out, short grains of what is left are spaced anew, and the resonances ring
    again. Loudness follows speed to a random power from 0 to 1.
    """

    min_ratio: float = 0.95
    max_ratio: float = 1.05

    def draw_ratios(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return log_uniform(self.min_ratio, self.max_ratio, count, rng)

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        n, _, length = shape
        ratio = self.draw_ratios(n, rng)
        size = next_fast_len(length + RUN_IN, real=True)
        gain = ratio[:, None, None] ** rng.random((n, 1, 1))
        return {"speed_ratio": ratio, "gain": gain, "start": rng.random((n, 1))} | _grains(ratio, size)

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        xp, (level, ac) = array_namespace(X), dc_and_ac(X)
        unit = to_unit_rms(ac)
        resonances = Resonances.fit(unit, FILTER_ORDER, each=True)
        source, loop = resonances.remove(unit), _loop_length(unit)
        layers = zip(drawn["grain_samples"], drawn["grain_sounds"], strict=True)
        moved = sum(
            _looped(source, loop, drawn["start"], samples) * sounds[:, None] for samples, sounds in layers
        )
        size = drawn["grain_samples"].shape[-1]
        rung = xp.fft.irfft(xp.fft.rfft(moved) * resonances.response(size), n=size)[..., -X.shape[-1] :]
        return level + to_unit_rms(dc_and_ac(rung)[1]) * (rms(ac) * drawn["gain"])


@dataclass(frozen=True, kw_only=True)
class AimedSpeedChange(SpeedChange):
    """For one batch, whose windows each have a speed to reach."""

    ratios: np.ndarray

    def draw_ratios(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.ratios


@dataclass(frozen=True, kw_only=True)
class Retuning(Stretch):
    """Move every frequency a little, as load and temperature move resonances. It dulls no band, unlike `Stretch`."""

    min_ratio: float = 0.985
    max_ratio: float = 1.015

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        xp, (level, ac), length = array_namespace(X), dc_and_ac(X), X.shape[-1]
        padded, before = _padded(ac)
        finer = OVERSAMPLING * xp.fft.irfft(xp.fft.rfft(padded), n=OVERSAMPLING * padded.shape[-1])
        finer = finer[..., OVERSAMPLING * before : OVERSAMPLING * (before + length - 1) + 1]
        return level + at_times(
            finer, OVERSAMPLING * self.times(like(np.arange(length, dtype=float), X), drawn)
        )


@dataclass(frozen=True, kw_only=True)
class PathChange(Transform):
    """Hear the machine through another structure: a smooth random gain over frequency, at equal loudness."""

    min_rms_db: float = 2.0
    max_rms_db: float = 7.0
    ripples: int = 40

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        n, channels, length = shape
        curve = rng.standard_normal((n, channels, min(self.ripples, length // 4)))
        return {"path_db": rng.uniform(self.min_rms_db, self.max_rms_db, n), "curve": curve}

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        xp, (level, ac), length = array_namespace(X), dc_and_ac(X), X.shape[-1]
        padded, before = _padded(ac)
        size = padded.shape[-1]
        gain_db = smooth_curves(drawn["curve"] * drawn["path_db"][:, None, None], size // 2 + 1)
        heard = xp.fft.irfft(xp.fft.rfft(padded) * xp.exp(gain_db * (math.log(10) / 20)), n=size)
        return level + to_unit_rms(dc_and_ac(heard[..., before : before + length])[1]) * rms(ac)


@dataclass(frozen=True, kw_only=True)
class Background(Transform):
    """Mix in one of the (m, channels, length) `healthy` windows."""

    healthy: np.ndarray = field(repr=False)
    min_snr_db: float = 3.0
    max_snr_db: float = 20.0

    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        donor = rng.integers(len(self.healthy), size=shape[0])
        snr_db = rng.uniform(self.min_snr_db, self.max_snr_db, shape[0])
        return {"background_snr_db": snr_db, "donor": donor, "sound": self.healthy[donor].reshape(shape)}

    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        return add_at_snr(X, to_unit_rms(dc_and_ac(drawn["sound"])[1]), drawn["background_snr_db"])


def _padded(X: Array) -> tuple[Array, int]:
    """The windows with reflected margins for a filter to wrap around in, and the width of the first."""
    length = X.shape[-1]
    margins = next_fast_len(length + RUN_IN, real=True) - length
    samples = np.pad(np.arange(length), (margins // 2, margins - margins // 2), "reflect")
    return array_namespace(X).take(X, like(samples, X), axis=-1), margins // 2


def _grains(ratio: np.ndarray, size: int) -> Parameters:
    """Which source sample sounds at each moment, in (layers, n, size) layers since faster grains overlap."""
    spacing, moments = (GRAIN / ratio[:, None]).astype(np.float32), np.arange(size, dtype=np.float32)
    grain = np.floor(moments / spacing) - np.arange(math.ceil(ratio.max()), dtype=np.float32)[:, None, None]
    into = moments - np.floor(grain * spacing)
    return {"grain_samples": (grain * GRAIN + into).astype(np.int32), "grain_sounds": into < GRAIN}


def _loop_length(ac: Array) -> Array:
    """The (n, 1) lag, from half to most of the window, after which the envelope and the waveform best repeat."""
    xp, length = array_namespace(ac), ac.shape[-1]
    size, shortest, longest = next_fast_len(2 * length, real=True), length // 2, length * 7 // 8
    smoothing = np.sinc(np.fft.rfftfreq(size) * ENVELOPE_FRAME) ** 2

    def share_by_frequency(signal: Array, weights: Array | float) -> Array:
        power = xp.abs(xp.fft.rfft(to_unit_rms(signal), n=size)) ** 2 * weights
        return xp.sum(power / (xp.sum(power, axis=-1, keepdims=True) + 1), axis=1)

    envelope = dc_and_ac(xp.abs(ac))[1]
    power = share_by_frequency(envelope, like(smoothing, ac)) + 0.5 * share_by_frequency(ac, 1.0)
    overlap = like(1.1 - np.arange(shortest, longest) / length, ac)
    likeness = xp.fft.irfft(power + 0j, n=size)[:, shortest:longest] / overlap
    return shortest + xp.argmax(likeness, axis=-1, keepdims=True)


def _looped(X: Array, loop: Array, start: Array, samples: Array) -> Array:
    """Read (n, count) samples of an endless loop. `start`, from 0 to 1, places the loop and its beginning."""
    xp = array_namespace(X)
    first = xp.astype(start * 997 % 1 * (X.shape[-1] - loop), xp.int64)
    return at_samples(X, first + (samples + xp.astype(start * loop, xp.int64)) % loop)
