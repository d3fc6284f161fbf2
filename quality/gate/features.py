"""Windows as the checks see them: in standard units, with each view computed once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy import ndimage

from augment.data.context import Kind
from augment.signal import spectra
from augment.signal.arrays import rms
from augment.signal.indicators import compressed_waveform_indicators, condition_indicators

TRAJECTORY_POINTS = 128
POOLED_POINTS = 16
ENVELOPE_WEIGHT = 4.0
COARSE_BANDS = 32
# The shape of a spectrum is taken above this share of its mean power, where a little noise changes nothing.
SHAPE_FLOOR = 0.03

Measure = Callable[[np.ndarray], np.ndarray]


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

    def see(self, X: np.ndarray, rpm: np.ndarray) -> Features:
        # Far enough out for any check to refuse, and near enough for float32 to square.
        precision = np.result_type(X, np.float32)
        with np.errstate(over="ignore"):
            standard = (X - self.origin.astype(precision)) / self.unit.astype(precision)
        standard = standard.clip(-1e9, 1e9, out=standard).astype(np.float32, copy=False)
        speed = rpm / self.rpm
        return Features(standard, self.kind, np.where(speed > 0, speed, 1.0))


def view(compute: Callable[[Features], np.ndarray]) -> Any:
    """A property that is computed once. `cached_property` would make all threads wait for each other."""

    def get(self: Features) -> np.ndarray:
        if (name := compute.__name__) not in self.views:
            whole, rows = self.part_of or (None, None)
            self.views[name] = compute(self) if whole is None else getattr(whole, name)[rows]
        return self.views[name]

    return property(get, doc=compute.__doc__)


@dataclass(frozen=True)
class Features:
    X: np.ndarray
    kind: Kind
    speed: np.ndarray  # relative to the usual one
    part_of: tuple[Features, np.ndarray] | None = None
    views: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.X)

    def take(self, rows: np.ndarray) -> Features:
        """Some of the windows, perhaps several times each. Their views are computed once, for the whole."""
        return Features(self.X[rows], self.kind, self.speed[rows], (self, rows))

    def measured(self, measure: Measure) -> np.ndarray:
        """A function of the samples that is computed once, like a view."""
        if measure.__name__ not in self.views:
            self.views[measure.__name__] = measure(self.X)
        return self.views[measure.__name__]

    def resized(self, X: np.ndarray) -> Features:
        """The same windows at another size or severity. The shapes of vibration's spectra do not depend on that."""
        blind = ("band_shares", "envelope_spectrum", "envelope_bands") if self.kind == "vibration" else ()
        return Features(X, self.kind, self.speed, views={name: getattr(self, name) for name in blind})

    @view
    def log_rms(self) -> np.ndarray:
        """The (n, channels) log of the RMS of the AC part."""
        return np.log(rms(spectra.centred(self.X))[..., 0] + 1e-3)

    @view
    def spectrum(self) -> np.ndarray:
        """The shape of the log spectrum, apart from RMS."""
        return spectra.centred(spectra.log_spectrum(self.X))

    @view
    def band_shares(self) -> np.ndarray:
        """Each wide band's share of the power. Neighbours overlap, so that a tone can cross between them."""
        power = ndimage.convolve1d(spectra.pooled(np.exp(self.spectrum), 2 * COARSE_BANDS), [1, 2, 1])[
            ..., ::2
        ]
        return power / power.sum(-1, keepdims=True)

    @view
    def spectral_shape(self) -> np.ndarray:
        """One vector per window, which is 0 for a flat spectrum."""
        shares = self.band_shares
        return spectra.centred(np.log(shares + SHAPE_FLOOR / shares.shape[-1])).reshape(len(self), -1)

    @view
    def indicators(self) -> np.ndarray:
        """Condition indicators, one vector per window. Vibration's spectrum is left to other views."""
        if self.kind == "process":
            return condition_indicators(self.X, self.kind).reshape(len(self), -1)
        return compressed_waveform_indicators(self.X).reshape(len(self), -1)

    @view
    def envelope_spectrum(self) -> np.ndarray:
        return spectra.envelope_spectrum(self.X)

    @view
    def envelope_bands(self) -> np.ndarray:
        return spectra.envelope_bands(self.envelope_spectrum, self.speed)

    @view
    def amplitudes(self) -> np.ndarray:
        """Quantiles about the mean. Those of vibration are in units of its RMS, which is judged apart."""
        quantiles = spectra.amplitudes(self.X)
        return quantiles / np.exp(self.log_rms)[..., None] if self.kind == "vibration" else quantiles

    @view
    def trajectory(self) -> np.ndarray:
        return spectra.pooled(self.X, TRAJECTORY_POINTS)

    @view
    def features(self) -> np.ndarray:
        """One vector per window, for comparing classes and sets."""
        if self.kind == "vibration":
            parts = [self.spectrum, ENVELOPE_WEIGHT * self.envelope_bands]
        else:
            parts = [np.arcsinh(spectra.pooled(self.X, POOLED_POINTS))]
        return np.concatenate([*parts, self.log_rms[..., None]], -1, dtype=np.float64).reshape(len(self), -1)
