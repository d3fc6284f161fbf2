"""Find what repeats in the band envelopes of vibration: impacts, and what modulates them.

A network fed with noise cannot keep time over many impacts. A phase tracker keeps it for the network.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft

from augment.signal.spectra import centred, nonzero, power_spectrum, spectral_floor

MAX_HARMONICS = 64
TABLE_SLOTS = 512
OVERSAMPLING = 16
COMB_TEETH = 24
MIN_TURNS = 1.5
TRACKING_TURNS = 2.0


@dataclass(frozen=True)
class PhaseTracker:
    """One periodicity: its phase in turns through each real window, and each band's synchronous average."""

    phases: np.ndarray  # (n, frames)
    table: np.ndarray  # (bands, TABLE_SLOTS)

    @classmethod
    def find(cls, envelopes: np.ndarray) -> Self:
        """Lock on to the strongest periodicity of (n, bands, frames) envelopes, and follow its slip."""
        envelopes = centred(envelopes)
        frequency = _strongest_frequency(envelopes)
        phases = _follow_fundamental(envelopes, frequency)
        for _ in range(3):
            table = _synchronous_average(envelopes, phases, frequency)
            phases = phases + _phase_error(envelopes, phases, table, frequency)
        return cls(phases, _synchronous_average(envelopes, phases, frequency))

    def expected(self, phases: np.ndarray) -> np.ndarray:
        """The (n, bands, frames) synchronous average at these phases."""
        return _look_up(self.table, phases)

    def restart(self, anchors: np.ndarray, frames: int, rng: np.random.Generator) -> np.ndarray:
        """Phases at the speed of the anchor windows, from a random start. Extra frames go in front."""
        steps = np.diff(self.phases[anchors])
        steps = np.where(rng.random((len(anchors), 1)) < 0.5, steps, steps[:, ::-1])
        steps = np.pad(steps, ((0, 0), (frames - steps.shape[-1], 0)), "edge")
        return rng.random((len(anchors), 1)) + steps.cumsum(-1)


def _strongest_frequency(envelopes: np.ndarray) -> float:
    """The frequency, in turns a frame, whose harmonics together stand out most from the spectrum's floor."""
    size = fft.next_fast_len(OVERSAMPLING * envelopes.shape[-1], real=True)
    power = np.sum([power_spectrum(window, size).sum(0) for window in envelopes], 0)
    contrast = np.log(nonzero(power) / nonzero(spectral_floor(power, OVERSAMPLING)))
    candidates = np.arange(MIN_TURNS * OVERSAMPLING, size / 4, 0.5)
    total, best = np.zeros(len(candidates)), np.zeros(len(candidates))
    for count in range(1, COMB_TEETH + 1):
        total += np.interp(count * candidates, np.arange(len(contrast)), contrast, right=0)
        # Dividing by the root makes both half and twice the true frequency score less.
        best = np.maximum(best, total / count**0.5)
    return float(candidates[best.argmax()] / size)


def _follow_fundamental(envelopes: np.ndarray, frequency: float) -> np.ndarray:
    steady = frequency * np.arange(envelopes.shape[-1])
    line = _local_sum(envelopes * np.exp(-2j * np.pi * steady).astype(np.complex64), frequency)
    by_band = line.swapaxes(0, 1).reshape(line.shape[1], -1)
    bands = np.linalg.eigh(by_band @ by_band.conj().T)[1][:, -1]
    return steady + np.unwrap(np.angle(bands.conj() @ line)) / (2 * np.pi)


def _synchronous_average(envelopes: np.ndarray, phases: np.ndarray, frequency: float) -> np.ndarray:
    """The mean over a turn, without the harmonics that chance alone would explain."""
    orders = np.arange(1, min(MAX_HARMONICS, int(0.5 / frequency)) + 1)
    slots = _slots(phases).ravel()
    by_slot = [np.bincount(slots, band.ravel(), TABLE_SLOTS) for band in envelopes.swapaxes(0, 1)]
    harmonics = fft.rfft(by_slot)[:, orders] / phases.size
    noise = spectral_floor(power_spectrum(envelopes).mean((0, 1)))
    chance = np.interp(orders * frequency, fft.rfftfreq(phases.shape[-1]), noise) / phases.size
    shrinkage = np.clip(1 - chance / nonzero(np.square(np.abs(harmonics)).mean(0)), 0, 1)
    table = fft.irfft(np.pad(harmonics * shrinkage, ((0, 0), (1, 0))), TABLE_SLOTS, norm="forward")
    return table.astype(np.float32)


def _phase_error(
    envelopes: np.ndarray, phases: np.ndarray, table: np.ndarray, frequency: float
) -> np.ndarray:
    """One Gauss-Newton step that slides the synchronous average onto each stretch of each window."""
    slope = _look_up((np.roll(table, -1, -1) - np.roll(table, 1, -1)) * (TABLE_SLOTS / 2), phases)
    pull = _local_sum(((envelopes - _look_up(table, phases)) * slope).sum(1), frequency)
    return np.clip(pull / nonzero(_local_sum(np.square(slope).sum(1), frequency)), -0.05, 0.05)


def _local_sum(values: np.ndarray, frequency: float) -> np.ndarray:
    """A Gaussian-weighted sum over a few turns, by FFT because a slow periodicity needs a long kernel."""
    frames = values.shape[-1]
    size = fft.next_fast_len(2 * frames)
    lag = np.minimum(np.arange(size), size - np.arange(size))
    weights = np.exp(-0.5 * np.square(lag * frequency / TRACKING_TURNS)).astype(np.float32)
    total = fft.ifft(fft.fft(values, size) * fft.fft(weights))[..., :frames]
    return total if np.iscomplexobj(values) else total.real


def _look_up(table: np.ndarray, phases: np.ndarray) -> np.ndarray:
    return table[:, _slots(phases)].swapaxes(0, 1)


def _slots(phases: np.ndarray) -> np.ndarray:
    return np.rint(phases * TABLE_SLOTS).astype(int) % TABLE_SLOTS
