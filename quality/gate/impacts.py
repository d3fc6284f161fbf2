"""Look for impacts at the frequency that a class's label, the bearing and the speed imply."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from augment.data.context import Context, Label
from augment.quality.gate.features import Features
from augment.signal.bearing import fault_named_by
from augment.signal.spectra import envelope_spectrum

# Stated speeds are often a few per cent off.
OFFSETS = np.linspace(-0.06, 0.06, 49)
SLIP = np.array([-0.01, 0.0, 0.01])
HARMONICS = (1, 2, 3)
MIN_IMPACTS = 3
OVERSAMPLING = 8
SEARCH_WINDOWS = 16
# The line must stand this many times above the envelope spectrum around it, in the median real window.
MIN_CONTRAST = 1.6


@dataclass(frozen=True)
class Impacts:
    """A line in the envelope spectrum of the real windows."""

    fault: str
    expected_bin: float  # at the usual speed
    offset: float  # from the expected frequency, as a share of it

    @classmethod
    def find(cls, real: Features, label: Label, context: Context, usual_rpm: float) -> Self | None:
        """Return the line of the labelled fault, if all is known and the real windows show it."""
        fault = fault_named_by(str(label))
        if real.kind != "vibration" or not (fault and context.geometry and context.rate and usual_rpm > 0):
            return None
        length = real.X.shape[-1]
        expected = context.geometry.fault_orders()[fault] * usual_rpm / 60 * length / context.rate
        if not MIN_IMPACTS <= expected * np.median(real.speed) <= length / 16:
            return None
        fine = envelope_spectrum(real.X[:SEARCH_WINDOWS], OVERSAMPLING * length)
        bins = OVERSAMPLING * expected * (1 + OFFSETS)
        heights = sum(_height(fine, real.speed[:SEARCH_WINDOWS], k * bins).mean((0, 1)) for k in HARMONICS)
        line = cls(fault, expected, float(OFFSETS[np.argmax(heights)]))
        return line if np.median(line.contrast(real)) >= MIN_CONTRAST else None

    def __str__(self) -> str:
        return f"{self.fault} impacts {100 * self.offset:+.1f}% from the expected frequency"

    def contrast(self, windows: Features) -> np.ndarray:
        """How far each window's line stands above the spectrum from half to twice its frequency."""
        centre = self.expected_bin * (1 + self.offset)
        line = _height(windows.envelope_spectrum, windows.speed, centre * (1 + SLIP)).max(-1)
        floor = np.median(
            _height(windows.envelope_spectrum, windows.speed, centre * np.linspace(0.5, 2, 31)), -1
        )
        return ((line + 1e-6) / (floor + 1e-6)).max(-1)


def _height(spectrum: np.ndarray, speed: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """The (n, channels, bins) envelope spectrum between its bins, which move with each window's speed."""
    position = np.minimum(speed[:, None, None] * bins, spectrum.shape[-1] - 2)
    below, above = (np.take_along_axis(spectrum, position.astype(int) + step, -1) for step in (0, 1))
    return below + (above - below) * (position % 1)
