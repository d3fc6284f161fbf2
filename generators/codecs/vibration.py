"""Vibration as overlapping segments, each a blend of the real stretches whose impacts fall at the same times."""

import numpy as np
from scipy import ndimage

from augment.generators.codecs.neighbourhoods import Examples, Neighbourhoods, Sampler
from augment.generators.codecs.normalisation import BLOCK, Normalisation
from augment.generators.codecs.search import SegmentBank
from augment.generators.transforms.looping import loop_length
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.signal.arrays import dc_and_ac
from augment.signal.spectra import channel_spread, envelope_bands, envelope_spectrum, nonzero

# Longer segments hold so many impacts that no two agree in all their times. Shorter ones would blur tones.
SEGMENT = 512
EXAMPLE_SEGMENTS = 96
ENVELOPE_EXCESS = 1.25
CALIBRATION_WINDOWS, CALIBRATION_VALUES = (12, 128), 2**17


class VibrationCodec:
    """One cluster. A new window takes its timing from a loop through one real window, from a random start."""

    def __init__(self, X: np.ndarray, rng: np.random.Generator) -> None:
        self.offsets, ac = dc_and_ac(X.astype(np.float64))
        self.unit = channel_spread(ac)
        self.real = (ac / nonzero(self.unit)).astype(np.float32)
        self.segment = min(SEGMENT, X.shape[-1] // 2)
        self.fade, self.loops = self.segment // 4, loop_length(self.real)[:, 0]
        self.keeps_envelope = X.shape[-1] > BLOCK
        self.bank = SegmentBank(self.real, self.segment, rng)

    def examples(self, rng: np.random.Generator) -> Examples:
        anchors = np.resize(rng.permutation(len(self.real)), EXAMPLE_SEGMENTS)
        return self._around(self._looped(anchors, self.segment, rng)).examples(anchors, rng)

    def calibrate(self, sampler: Sampler, rng: np.random.Generator) -> None:
        """Measure the last layer's running statistics, once the sampler is trained."""
        count = np.clip(CALIBRATION_VALUES // self.real[0].size, *CALIBRATION_WINDOWS)
        anchors = np.arange(count) % len(self.real)
        made = self._blended(anchors, sampler, rng)
        if not self.keeps_envelope and self._blurs_envelope(made[..., self.fade : -self.fade]):
            self.keeps_envelope = True
            made = self._blended(anchors, sampler, rng)
        self.normalised = Normalisation(self.real, made)

    def _blurs_envelope(self, made: np.ndarray) -> bool:
        """Blends differ in strength from one segment to the next, which shows where real impacts are regular."""
        real, new = (envelope_bands(envelope_spectrum(X)).reshape(len(X), -1) for X in (self.real, made))
        if len(real) < 3:
            return False
        usual = np.median(np.sort(squared_distances(real, real))[:, 1])
        return bool(np.median(squared_distances(new, real).min(1)) > ENVELOPE_EXCESS**2 * usual)

    def draw(self, anchors: np.ndarray, sampler: Sampler, rng: np.random.Generator) -> np.ndarray:
        return self.offsets[anchors] + self.unit * self.normalised(self._blended(anchors, sampler, rng))

    def _blended(self, anchors: np.ndarray, sampler: Sampler, rng: np.random.Generator) -> np.ndarray:
        """Windows with a margin at both ends, at a random phase of the segments' seams."""
        size, hop, rows = (
            self.real.shape[-1] + 2 * self.fade,
            self.segment - self.fade,
            np.arange(len(anchors)),
        )
        timing = self._looped(anchors, (size // hop + 2) * hop + self.fade, rng)
        X, rise = np.zeros_like(timing), _rise(self.fade)
        fade = np.r_[rise, np.ones(hop - self.fade, np.float32), rise[::-1]]
        for start in range(0, X.shape[-1] - self.fade, hop):
            near = self._around(own := timing[..., start : start + self.segment])
            made = near.blends(rows, near.weights(sampler, rows, anchors)[:, None])[:, 0]
            # What two segments share adds up in amplitude, and what they do not, in power.
            shared = own * (np.vecdot(made, own) / nonzero(np.vecdot(own, own)))[..., None]
            X[..., start : start + self.segment] += (shared * fade + made - shared) * fade
        if self.keeps_envelope:
            wanted, found = (ndimage.gaussian_filter1d(np.abs(own), self.fade / 4) for own in (timing, X))
            X *= wanted / nonzero(found)
        first = rng.integers(self.fade, X.shape[-1] - self.fade - size + 1, len(X))
        return np.stack([x[:, start : start + size] for x, start in zip(X, first, strict=True)])

    def _looped(self, anchors: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
        """The seam is faded, as a click would fill the quiet bands."""
        length, rows = self.real.shape[-1], []
        fade = min(self.fade, length // 8)
        for window, loop in zip(self.real[anchors], self.loops[anchors], strict=True):
            part = window[:, rng.integers(length - loop - fade + 1) :]
            turn, (old, new) = part[:, :loop].copy(), (part[:, loop : loop + fade], part[:, :fade])
            weight = np.square(_rise(fade))
            likeness = np.clip(np.vdot(old, new) / nonzero(np.linalg.norm(old) * np.linalg.norm(new)), 0, 1)
            turn[:, :fade] = (old + weight * (new - old)) / np.sqrt(
                1 - 2 * (1 - likeness) * weight * (1 - weight)
            )
            rows.append(turn.take(rng.integers(loop) + np.arange(size), -1, mode="wrap"))
        return np.stack(rows)

    def _around(self, segments: np.ndarray) -> Neighbourhoods:
        return Neighbourhoods(segments, self.bank.neighbours(segments) - segments[:, None])


def _rise(size: int) -> np.ndarray:
    return np.sin(np.pi / 2 * (np.arange(size) + 0.5) / size, dtype=np.float32)
