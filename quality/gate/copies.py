"""Recognise a real window that was only shifted, rescaled, mirrored or given a little noise."""

import numpy as np
from scipy import fft

from augment.quality.gate.overlap import overlaps
from augment.signal.spectra import centred, nonzero

SHORTLIST = 4
CALIBRATION_WINDOWS = 48
# Below this correlation nothing is called a copy, however unlike each other the real windows are.
MIN_CORRELATION = 0.8
ROUNDING = 3e-6  # of a correlation in float32


class Originals:
    """One class's real windows. A copy is at least twice as close to one as they usually get to each other."""

    def __init__(self, X: np.ndarray) -> None:
        self._length, self._overlaps = X.shape[-1], overlaps(X)
        self._spectra = _unit_spectra(X)
        self._magnitudes = _magnitudes(self._spectra, self._length)
        usual = self._closest(self._spectra[:CALIBRATION_WINDOWS], 0.0, self._overlaps[:CALIBRATION_WINDOWS])[
            0
        ]
        # Rescaled repeats among the real windows must not excuse copies.
        distinct = usual[usual < 1 - 1e-5]
        closest = np.quantile(distinct, 0.95, method="higher") if len(distinct) else 1 - 2e-5
        # Where real windows nearly coincide, they differ in few ways, and two can come far closer by chance.
        gap = 1 - float(closest)
        self.limit = max(MIN_CORRELATION, 1 - max(gap * min(0.5, gap**0.5), ROUNDING))

    def copied_by(self, X: np.ndarray, parents: np.ndarray) -> np.ndarray:
        """Which windows copy a real one, other than their (n, k) parents and those that overlap a parent."""
        hidden = (self._overlaps[parents] & (parents >= 0)[..., None]).any(1)
        return self._closest(_unit_spectra(X), self.limit, hidden)[0] > self.limit

    def most_correlated(self, X: np.ndarray) -> np.ndarray:
        """The real window that each correlates with best, at any shift."""
        return self._closest(_unit_spectra(X), 0.0)[1]

    def _closest(
        self, spectra: np.ndarray, above: float, hidden: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        # No shift can correlate better than the magnitudes do, and those take one matrix product.
        bounds = _magnitudes(spectra, self._length) @ self._magnitudes.T
        if hidden is not None:
            bounds[hidden] = -1
        best, which = np.zeros(len(spectra)), bounds.argmax(1)
        for _ in range(min(SHORTLIST, bounds.shape[1])):
            nearest = bounds.argmax(1)
            if not len(rows := np.flatnonzero(bounds.max(1) > above)):
                break
            bounds[np.arange(len(bounds)), nearest] = -1
            originals = self._spectra[nearest[rows]]
            for direction in (originals.conj(), originals):
                correlation = fft.irfft((spectra[rows] * direction).sum(1), self._length)
                peak = np.abs(correlation).max(-1)
                which[rows] = np.where(peak > best[rows], nearest[rows], which[rows])
                best[rows] = np.maximum(best[rows], peak)
        return best, which


def _unit_spectra(X: np.ndarray) -> np.ndarray:
    """Spectra of windows in which every moving channel has the same weight, and all together length 1."""
    shapes = centred(X - X[..., :1])
    lengths = np.sqrt(np.vecdot(shapes, shapes))[..., None]
    moving = (lengths > 0).sum(1, keepdims=True, dtype=lengths.dtype)
    return fft.rfft(shapes / nonzero(lengths * np.sqrt(moving)))


def _magnitudes(spectra: np.ndarray, length: int) -> np.ndarray:
    # Every bin stands for two frequencies, except the last of an even length.
    weights = np.full(spectra.shape[-1], np.sqrt(2 / length), np.float32)
    weights[-1] = np.sqrt((1 + length % 2) / length)
    return (np.abs(spectra) * weights).reshape(len(spectra), -1)
