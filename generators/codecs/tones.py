"""Signals that are mostly one steady tone and its harmonics, such as motor currents.

Any seam would be louder than all else in such a signal. So the tone is written whole, from its slowly varying
amplitudes and phase, and only the remainder is made in segments.
"""

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy import fft, signal

from augment.generators.codecs.neighbourhoods import (
    NEIGHBOURS,
    Examples,
    Neighbourhoods,
    Sampler,
    within_reach,
)
from augment.generators.codecs.vibration import VibrationCodec
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.signal.arrays import dc_and_ac, to_unit_rms
from augment.signal.spectra import channel_spread, nonzero, power_spectrum

OVERSAMPLING = 4
LINE_BINS = 3
TONAL_SHARE, STRONG = 0.95, 0.01
MAX_TONES, MAX_HARMONICS, MAX_TERMS = 8, 13, 32
# Amplitudes get a term for so many turns of the tone, which keeps harmonics apart.
TURNS_PER_TERM = 1.5
# A tone has no noise to set new windows apart, and a few real ones understate how far it wanders.
WIDENING = 10


def vibration_codec(
    X: np.ndarray, rng: np.random.Generator, tones: int = MAX_TONES
) -> ToneCodec | VibrationCodec:
    """Where a few tones hold nearly all the power of every window, take them out one after another."""
    size = fft.next_fast_len(OVERSAMPLING * X.shape[-1], real=True)
    power = np.array([power_spectrum(to_unit_rms(window), size).sum(0) for window in dc_and_ac(X)[1]])
    width = LINE_BINS * OVERSAMPLING
    lines = np.sort(power)[:, -max(min(tones * width, power.shape[1] // 16), width) :]
    # Among tones of like strength, all windows must follow the same one. Otherwise speed varies.
    usual = power.sum(0).argmax()
    near = power * (np.abs(np.arange(power.shape[1]) - usual) <= 0.05 * usual + OVERSAMPLING)
    peaks = (near if (near.max(1) > 0.1 * power.max(1)).all() else power).argmax(1)
    resolved = min(peaks.min(), size // 2 - peaks.max()) >= OVERSAMPLING
    if tones and resolved and (lines.sum(1) > TONAL_SHARE * power.sum(1)).all():
        return ToneCodec(X, peaks / size, rng, tones - 1)
    return VibrationCodec(X, rng)


class ToneCodec:
    """One cluster. One code blends the amplitudes of real windows, and another their phases."""

    def __init__(self, X: np.ndarray, frequencies: np.ndarray, rng: np.random.Generator, tones: int) -> None:
        (n, _, length), (level, ac) = X.shape, dc_and_ac(X.astype(np.float64))
        room = min(frequencies.min(), 1 - 2 * frequencies.max()) * length
        terms = int(np.clip(room / TURNS_PER_TERM, 2, MAX_TERMS))
        self.basis = legvander(np.linspace(-1, 1, length), terms - 1)
        below_nyquist = (0.5 - terms / length) / frequencies.max()
        self.orders = np.arange(2, int(np.clip(below_nyquist, 1, MAX_HARMONICS)) + 1)
        self.unit = channel_spread(ac)
        ac /= nonzero(self.unit)
        phases, fits = [], []
        for x, frequency in zip(ac, frequencies, strict=True):
            others = self._other_tones(x, frequency)
            phases.append(self._phase(x, frequency, others))
            fits.append(_fitted(x, self._waves(phases[-1], self.orders), others))
        self.phases = np.array(phases)
        self.amplitudes, tone = (np.array(part) for part in zip(*fits, strict=True))
        self.rest = vibration_codec(level + (ac - tone) * self.unit, rng, tones)
        flat = self.amplitudes.reshape(n, -1)
        others = (squared_distances(flat, flat) - np.eye(n)).argsort(1)[:, min(n - 1, 1) :]
        self.nearest = others[:, np.arange(NEIGHBOURS) % others.shape[1]]
        gaps = self.amplitudes[self.nearest] - self.amplitudes[:, None]
        self.near = Neighbourhoods(self.amplitudes, within_reach(gaps))

    def examples(self, rng: np.random.Generator) -> Examples:
        return Examples.mixed(
            [self.near.examples(np.arange(len(self.phases)), rng), self.rest.examples(rng)], rng
        )

    def calibrate(self, sampler: Sampler, rng: np.random.Generator) -> None:
        self.rest.calibrate(sampler, rng)

    def draw(self, anchors: np.ndarray, sampler: Sampler, rng: np.random.Generator) -> np.ndarray:
        X, both = self.rest.draw(anchors, sampler, rng), np.tile(anchors, 2)
        widening = np.sqrt(1 + WIDENING / max(len(self.phases) - 1, 1))
        weights, timing = np.split(widening * self.near.weights(sampler, both, both), 2)
        amplitudes, phases = self.near.blends(anchors, weights[:, None])[:, 0], self.phases[anchors]
        steps = self.phases[self.nearest[anchors]] - phases[:, None]
        steps[..., 0] = np.angle(np.exp(1j * steps[..., 0]))
        phases += np.vecmat(timing, steps)
        # The slow wander of amplitude, and of frequency, is as likely backwards.
        backwards, parity = rng.random((2, len(X))) < 0.5, (-1) ** np.arange(self.basis.shape[1])
        amplitudes[backwards[0]] *= np.tile(np.r_[parity, np.ones(len(self.orders))], 2)
        phases[backwards[1], 1:] *= -parity[1:]
        for x, own, phase in zip(X, amplitudes, phases, strict=True):
            x += self.unit * (own @ self._waves(phase, self.orders))
        return X

    def _other_tones(self, x: np.ndarray, frequency: float) -> np.ndarray:
        """Waves for the other strong lines of a window, and its offset. Unfitted, they would leak into this tone."""
        length, terms = self.basis.shape
        power = power_spectrum(x, OVERSAMPLING * length).sum(0)
        found = signal.find_peaks(power, STRONG * power.max(), distance=LINE_BINS * OVERSAMPLING)[0]
        bins, own = found[np.argsort(-power[found])[:MAX_TONES]] / OVERSAMPLING, frequency * length
        apart = np.abs(bins - own) > terms / 2
        apart &= (np.abs(bins[:, None] - own * np.r_[0, self.orders]) > 2).all(1)
        waves = np.exp(2j * np.pi * bins[apart, None, None] * np.arange(length) / length) * self.basis.T[:3]
        return np.r_[np.r_[waves.real, waves.imag].reshape(-1, length), np.ones((1, length))]

    def _phase(self, x: np.ndarray, frequency: float, others: np.ndarray) -> np.ndarray:
        """The terms of the tone's phase in one window, as all channels together show it."""
        phase = np.zeros(self.basis.shape[1])
        phase[1] = np.pi * frequency * (x.shape[-1] - 1)
        for _ in range(3):
            cosines, sines = np.split(_fitted(x, self._waves(phase, self.orders[:0]), others)[0], 2, -1)
            curves = (cosines - 1j * sines) @ self.basis.T
            leading = np.argmax(self.unit[:, 0])
            angle = np.angle((curves @ curves[leading].conj()).conj() @ curves)
            phase += np.linalg.lstsq(self.basis, np.unwrap(angle))[0]
        return phase

    def _waves(self, phase: np.ndarray, orders: np.ndarray) -> np.ndarray:
        """Cosines, then sines: of the tone under each term of its amplitude, and of these steady harmonics."""
        angle = self.basis @ phase
        waves = np.r_[np.exp(1j * angle) * self.basis.T, np.exp(1j * orders[:, None] * angle)]
        return np.r_[waves.real, waves.imag]


def _fitted(x: np.ndarray, waves: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The amplitudes of the waves in (channels, length) samples, and their sum. The `others` are left out."""
    both = np.r_[waves, others]
    # Soft ends keep what is not fitted from leaking into faint harmonics.
    weighted = both * (np.hanning(x.shape[-1]) + 0.01)
    amplitudes = np.linalg.lstsq(weighted @ both.T, weighted @ x.T)[0].T[:, : len(waves)]
    return amplitudes, amplitudes @ waves
