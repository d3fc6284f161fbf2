"""Look for impacts at the frequency that a class's label, the bearing and the speed imply."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from augment.data.context import Context, Label
from augment.quality.gate.features import Features
from augment.signal.arrays import at_times
from augment.signal.bearing import fault_named_by
from augment.signal.fault_frequencies import MIN_CONTRAST, OVERSAMPLING, find_fault_frequency
from augment.signal.spectra import envelope_spectrum

SLIP = np.array([-0.01, 0.0, 0.01])
MIN_IMPACTS = 3
SEARCH_WINDOWS = 16


@dataclass(frozen=True)
class Impacts:
    """A fault frequency's peak in the envelope spectrum of the real windows."""

    fault: str
    expected_bin: float  # at the usual speed
    offset: float  # from the expected frequency, as a share of it

    @classmethod
    def find(cls, real: Features, label: Label, context: Context, usual_rpm: float) -> Self | None:
        """Return the labelled fault's peak, if all is known and the median real window shows it."""
        fault = fault_named_by(str(label))
        if real.kind != "vibration" or not (fault and context.geometry and context.rate and usual_rpm > 0):
            return None
        length = real.X.shape[-1]
        expected = context.geometry.fault_orders()[fault] * usual_rpm / 60 * length / context.rate
        if not MIN_IMPACTS <= expected * np.median(real.speed) <= length / 16:
            return None
        fine = envelope_spectrum(real.X[:SEARCH_WINDOWS], OVERSAMPLING * length)
        peak = cls(fault, expected, find_fault_frequency(fine, expected * real.speed[:SEARCH_WINDOWS])[0])
        return peak if np.median(peak.contrast(real)) >= MIN_CONTRAST else None

    def __str__(self) -> str:
        return f"{self.fault} impacts {100 * self.offset:+.1f}% from the expected frequency"

    def contrast(self, windows: Features) -> np.ndarray:
        """How far each window's peak stands above the spectrum from half to twice its frequency."""
        spectra, centre = windows.envelope_spectrum, windows.speed * self.expected_bin * (1 + self.offset)
        peak = at_times(spectra, np.outer(centre, 1 + SLIP)).max(-1)
        floor = np.median(at_times(spectra, np.outer(centre, np.linspace(0.5, 2, 31))), -1)
        return ((peak + 1e-6) / (floor + 1e-6)).max(-1)
