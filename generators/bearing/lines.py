"""Find which defect's frequency recorded windows show, and how far it lies from where their speed puts it."""

import numpy as np

from augment.generators.bearing.variation import MIN_IMPACTS, Fault, Setup
from augment.quality.gate.impacts import HARMONICS, MIN_CONTRAST, OFFSETS, OVERSAMPLING
from augment.signal.spectra import envelope_spectrum, nonzero, spectral_floor


def find_line(X: np.ndarray, rpm: np.ndarray, setup: Setup, named: Fault) -> tuple[str, float]:
    """The clearest defect, among any `named`, and the true speed over the stated one: 1 if no line stands out."""
    spectra = envelope_spectrum(X, OVERSAMPLING * setup.length).mean(1)
    contrasts = [spectrum / nonzero(spectral_floor(spectrum, OVERSAMPLING)) for spectrum in spectra]
    turns, orders = rpm / 60 * setup.length / setup.rate, setup.geometry.fault_orders()

    def heights(name: str) -> np.ndarray:
        bins = OVERSAMPLING * orders[name] * np.outer(HARMONICS, 1 + OFFSETS)
        each = [np.interp(n * bins, np.arange(len(c)), c) for n, c in zip(turns, contrasts, strict=True)]
        return np.mean(each, (0, 1))

    kinds = named or [name for name in orders if orders[name] * turns.max() >= MIN_IMPACTS]
    kind = max(kinds, key=lambda name: heights(name).max(), default="inner")
    found = heights(kind)
    return kind, (1 + OFFSETS[found.argmax()] if found.max() >= MIN_CONTRAST else 1.0)
