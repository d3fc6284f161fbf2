"""Vibration as the GAN sees it: band envelopes that follow clocks, laid on a measured carrier."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft

from augment.generators.codecs.bands import FRAME, band_envelopes, impose
from augment.generators.codecs.clocks import Clock
from augment.generators.codecs.encoding import Encoding
from augment.generators.codecs.finishing import finish
from augment.generators.codecs.noise import condensed, recombine
from augment.generators.codecs.relations import Relations
from augment.generators.codecs.tones import Tones
from augment.signal.resonances import Resonances
from augment.signal.spectra import centred, nonzero, power_spectrum, tapered_spectrum

CLOCKS = 3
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
    clocks: list[Clock]
    resting: np.ndarray  # (channels * bands, 1): the mean envelope
    spread: np.ndarray  # (channels * bands, 1): the unit of guides
    spectrum: np.ndarray  # (channels, bins): the mean power of windows at equal loudness
    loudness: np.ndarray  # (channels, 1)

    @classmethod
    def encode(cls, X: np.ndarray) -> tuple[Self, Encoding]:
        length, size = X.shape[-1], _padded_length(X.shape[-1])
        offsets = X.mean(-1, keepdims=True, dtype=np.float64)
        unit = _loudness(X - X[..., :1].astype(np.float64))
        real = ((X - offsets) / nonzero(unit)).astype(np.float32)
        tones = Tones.find(real)
        signal = real - tones.play(np.arange(len(X)), np.zeros(len(X)), length)
        resonances = Resonances.fit(signal)
        source = resonances.remove(signal)
        source /= nonzero(_loudness(source))

        envelopes = band_envelopes(source)
        resting, spread = envelopes.mean((0, 2))[:, None], nonzero(envelopes.std((0, 2)))[:, None]
        departures, clocks, guides = envelopes - resting, [], []
        for _ in range(CLOCKS):
            clocks.append(Clock.find(departures))
            expected = clocks[-1].play(clocks[-1].phases)
            departures -= expected
            guides.append(expected / spread)
        codec = cls(
            real=real,
            offsets=offsets,
            unit=unit,
            relations=Relations.find(real),
            tones=tones,
            resonances=resonances,
            carriers=condensed(tapered_spectrum(source, size)),
            clocks=clocks,
            resting=resting,
            spread=spread,
            spectrum=_mean_spectrum(signal, size),
            loudness=_loudness(signal),
        )
        return codec, Encoding(np.concatenate(guides, 1), departures)

    @property
    def length(self) -> int:
        return self.real.shape[-1]

    def guide(self, anchors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Run each clock from a random start, at the pace that it has in the anchor windows."""
        frames = _padded_length(self.length) // FRAME
        return np.concatenate([c.play(c.restart(anchors, frames, rng)) / self.spread for c in self.clocks], 1)

    def decode(self, encoding: Encoding, anchors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Impose the envelopes and the batch's mean spectrum on noise in turn, add the tones, and finish."""
        size = _padded_length(self.length)
        expected = self.spread * sum(np.split(encoding.guides, CLOCKS, 1))
        envelopes = self.resting + expected + encoding.departures
        response = self.resonances.response(size)
        spectrum = recombine(self.carriers, len(anchors), rng) * response
        for _ in range(ROUNDS):
            source = fft.irfft(spectrum / response, size)
            spectrum = fft.rfft(impose(source / nonzero(_loudness(source)), envelopes)) * response
            heard = _mean_spectrum(self._crop(fft.irfft(spectrum, size)), size)
            spectrum *= np.sqrt(self.spectrum / nonzero(heard))
        drafts = self._crop(fft.irfft(spectrum, size))
        drafts *= self.loudness / nonzero(_loudness(drafts))
        drafts += self.tones.play(anchors, rng.uniform(-2, 2, len(anchors)) * self.length, self.length)
        finished = self.relations.restore(finish(centred(drafts), self.real, anchors, self.loudness), anchors)
        return self.offsets[anchors] + finished * self.unit

    def _crop(self, signal: np.ndarray) -> np.ndarray:
        margin = (signal.shape[-1] - self.length) // 4
        return signal[..., -self.length - margin : -margin]


def _padded_length(length: int) -> int:
    """Filtering by FFT wraps around, so windows are cut from a longer signal."""
    return FRAME * fft.next_fast_len(-(-length * 9 // 8 // FRAME), real=True)


def _mean_spectrum(signal: np.ndarray, size: int) -> np.ndarray:
    return power_spectrum(signal / nonzero(signal.std(-1, keepdims=True)), size).mean(0)


def _loudness(signal: np.ndarray) -> np.ndarray:
    return signal.std(-1).mean(0)[:, None]
