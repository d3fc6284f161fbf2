"""Vibration as the GAN sees it: band envelopes that follow tracked phases, laid on a measured carrier."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft

from augment.generators.codecs import Encoding
from augment.generators.codecs.bands import FRAME, band_envelopes, impose
from augment.generators.codecs.matching import match_statistics
from augment.generators.codecs.noise import condensed, recombine
from augment.generators.codecs.phase_tracking import PhaseTracker
from augment.generators.codecs.relations import Relations
from augment.generators.codecs.tones import Tones
from augment.signal.resonances import Resonances
from augment.signal.spectra import centred, nonzero, power_spectrum, tapered_spectrum

TRACKERS = 3
ROUNDS = 2


@dataclass(frozen=True)
class VibrationCodec:
    """What was measured of one cluster. Apart from its tones, a window is a source through a filter."""

    real: np.ndarray  # (n, channels, length): the windows, centred and in units of `unit`
    offsets: np.ndarray  # (n, channels, 1)
    unit: np.ndarray  # (channels, 1); 0 for a dead channel
    relations: Relations
    tones: Tones
    resonances: Resonances
    carriers: np.ndarray  # (k, channels, bins): condensed spectra of the real sources
    trackers: list[PhaseTracker]
    baseline: np.ndarray  # (channels * bands, 1): the mean envelope
    spread: np.ndarray  # (channels * bands, 1): the unit of guides
    spectrum: np.ndarray  # (channels, bins): the mean power of windows at equal RMS
    rms: np.ndarray  # (channels, 1)

    @classmethod
    def encode(cls, X: np.ndarray) -> tuple[Self, Encoding]:
        length, size = X.shape[-1], _padded_length(X.shape[-1])
        offsets = X.mean(-1, keepdims=True, dtype=np.float64)
        unit = _mean_rms(X - X[..., :1].astype(np.float64))
        real = ((X - offsets) / nonzero(unit)).astype(np.float32)
        tones = Tones.find(real)
        signal = real - tones.synthesise(np.arange(len(X)), np.zeros(len(X)), length)
        resonances = Resonances.fit(signal)
        source = resonances.remove(signal)
        source /= nonzero(_mean_rms(source))

        envelopes = band_envelopes(source)
        baseline, spread = envelopes.mean((0, 2))[:, None], nonzero(envelopes.std((0, 2)))[:, None]
        residuals, trackers, guides = envelopes - baseline, [], []
        for _ in range(TRACKERS):
            trackers.append(PhaseTracker.find(residuals))
            expected = trackers[-1].expected(trackers[-1].phases)
            residuals -= expected
            guides.append(expected / spread)
        codec = cls(
            real=real,
            offsets=offsets,
            unit=unit,
            relations=Relations.find(real),
            tones=tones,
            resonances=resonances,
            carriers=condensed(tapered_spectrum(source, size)),
            trackers=trackers,
            baseline=baseline,
            spread=spread,
            spectrum=_mean_spectrum(signal, size),
            rms=_mean_rms(signal),
        )
        return codec, Encoding(np.concatenate(guides, 1), residuals)

    @property
    def length(self) -> int:
        return self.real.shape[-1]

    def guide(self, anchors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Run each tracked phase from a random start, at the speed that it has in the anchor windows."""
        frames = _padded_length(self.length) // FRAME
        guides = [tracker.expected(tracker.restart(anchors, frames, rng)) for tracker in self.trackers]
        return np.concatenate([guide / self.spread for guide in guides], 1)

    def decode(self, encoding: Encoding, anchors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Impose the envelopes and the batch's mean spectrum on noise in turn, add tones, and match statistics."""
        size = _padded_length(self.length)
        expected = self.spread * sum(np.split(encoding.guides, TRACKERS, 1))
        envelopes = self.baseline + expected + encoding.residuals
        response = self.resonances.response(size)
        spectrum = recombine(self.carriers, len(anchors), rng) * response
        for _ in range(ROUNDS):
            source = fft.irfft(spectrum / response, size)
            spectrum = fft.rfft(impose(source / nonzero(_mean_rms(source)), envelopes)) * response
            present = _mean_spectrum(self._crop(fft.irfft(spectrum, size)), size)
            spectrum *= np.sqrt(self.spectrum / nonzero(present))
        X = self._crop(fft.irfft(spectrum, size))
        X *= self.rms / nonzero(_mean_rms(X))
        X += self.tones.synthesise(anchors, rng.uniform(-2, 2, len(anchors)) * self.length, self.length)
        matched = match_statistics(centred(X), self.real, anchors, self.rms)
        return self.offsets[anchors] + self.relations.restore(matched, anchors) * self.unit

    def _crop(self, signal: np.ndarray) -> np.ndarray:
        margin = (signal.shape[-1] - self.length) // 4
        return signal[..., -self.length - margin : -margin]


def _padded_length(length: int) -> int:
    """Filtering by FFT wraps around, so windows are cut from a longer signal."""
    return FRAME * fft.next_fast_len(-(-length * 9 // 8 // FRAME), real=True)


def _mean_spectrum(signal: np.ndarray, size: int) -> np.ndarray:
    return power_spectrum(signal / nonzero(signal.std(-1, keepdims=True)), size).mean(0)


def _mean_rms(signal: np.ndarray) -> np.ndarray:
    return signal.std(-1).mean(0)[:, None]
