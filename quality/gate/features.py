"""Windows as the checks see them: in standard units, with each view computed once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from augment.data.context import Kind
from augment.signal import spectra

COURSE_POINTS = 128
OUTLINE_POINTS = 16
RHYTHM_WEIGHT = 4.0


@dataclass(frozen=True)
class Units:
    """An origin and a unit per channel, and a usual speed. They come from the real data as a whole."""

    kind: Kind
    origin: np.ndarray
    unit: np.ndarray
    rpm: float

    @classmethod
    def fit(cls, classes: list[np.ndarray], rpm: np.ndarray, kind: Kind) -> Self:
        origin = np.median([X.mean((0, 2), dtype=np.float64) for X in classes], 0)[:, None]
        spreads = np.array(
            [spectra.channel_spread(spectra.centred(X) if kind == "vibration" else X) for X in classes]
        )
        unit = np.median(spreads, 0)
        # A channel that is constant within classes has no spread to go by, and any change in it is large.
        for fallback in (spreads.max(0), 1e-3 * np.abs(origin), 1e-3 * spreads.max()):
            unit = np.where(unit > 0, unit, fallback)
        known = rpm[rpm > 0]
        return cls(kind, origin, spectra.nonzero(unit), float(np.median(known)) if len(known) else np.nan)

    def see(self, X: np.ndarray, rpm: np.ndarray) -> "Features":
        # Far enough out for any check to refuse, and near enough for float32 to square.
        standard = np.clip((X - self.origin) / self.unit, -1e9, 1e9).astype(np.float32)
        speed = rpm / self.rpm
        return Features(standard, self.kind, np.where(speed > 0, speed, 1.0))


@dataclass(frozen=True)
class Features:
    X: np.ndarray
    kind: Kind
    speed: np.ndarray  # relative to the usual one

    def __len__(self) -> int:
        return len(self.X)

    @cached_property
    def strength(self) -> np.ndarray:
        """The (n, channels) log of how far each channel strays from its mean."""
        return np.log(np.abs(spectra.centred(self.X)).mean(-1) + 1e-3)

    @cached_property
    def spectrum(self) -> np.ndarray:
        """The shape of the log spectrum, apart from loudness."""
        return spectra.centred(spectra.log_spectrum(self.X))

    @cached_property
    def envelope_spectrum(self) -> np.ndarray:
        return spectra.envelope_spectrum(self.X)

    @cached_property
    def rhythm(self) -> np.ndarray:
        return spectra.envelope_bands(self.envelope_spectrum, self.speed)

    @cached_property
    def amplitudes(self) -> np.ndarray:
        """Quantiles about the mean. Those of vibration are in units of its loudness, which is judged apart."""
        quantiles = spectra.amplitudes(self.X)
        return quantiles / np.exp(self.strength)[..., None] if self.kind == "vibration" else quantiles

    @cached_property
    def course(self) -> np.ndarray:
        return spectra.pooled(self.X, COURSE_POINTS)

    @cached_property
    def features(self) -> np.ndarray:
        """One vector per window, for comparing classes and sets."""
        if self.kind == "vibration":
            parts = [self.spectrum, RHYTHM_WEIGHT * self.rhythm]
        else:
            parts = [np.arcsinh(spectra.pooled(self.X, OUTLINE_POINTS))]
        return np.concatenate([*parts, self.strength[..., None]], -1, dtype=np.float64).reshape(len(self), -1)
