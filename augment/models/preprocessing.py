"""A model's own preprocessing: any windows, at its rate and in its units."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np

from augment.core.errors import InputError
from augment.data.context import MIN_VIBRATION_LENGTH, Kind
from augment.data.units import in_units
from augment.data.windows import Windows
from augment.signal.arrays import dc_and_ac, rms
from augment.signal.bearing import Geometry
from augment.signal.resampling import filtered_to, ratio_of
from augment.signal.spectra import channel_spread, nonzero


@dataclass(frozen=True)
class Preprocessor:
    kind: Kind
    rate: float | None
    length: int
    channels: list[str] | None
    units: list[str] | None
    geometry: Geometry | None
    origin: np.ndarray  # (channels, 1)
    unit: np.ndarray

    @classmethod
    def fit(cls, source: Windows, usual: np.ndarray) -> Self:
        """`usual` holds the real healthy windows, or all real ones if none is healthy."""
        assert source.kind
        unit = channel_spread(usual if source.kind == "process" else dc_and_ac(usual)[1])
        unit = nonzero(np.where(unit > 0, unit, 0.1 * channel_spread(source.X)))
        channels = None if source.channels is None else source.channel_names
        units = None if source.units is None else source.units.tolist()
        origin = usual.mean((0, 2), dtype=np.float64)[:, None]
        return cls(
            source.kind, source.rate, source.X.shape[-1], channels, units, source.geometry, origin, unit
        )

    @classmethod
    def restored(cls, fields: dict[str, Any]) -> Self:
        return replace(cls(**fields), geometry=fields["geometry"] and Geometry(*fields["geometry"]))

    def standard(self, windows: Windows) -> np.ndarray:
        """The windows at the model's rate, with its channels in order, in units of the usual spread."""
        X, ratio = (self.in_order(windows) - self.origin) / self.unit, self.rate_ratio(windows)
        X = X if ratio == 1 else filtered_to(ratio, X)
        length = X.shape[-1]
        # At another rate, a whole number of samples may not give the same duration.
        if (
            length < MIN_VIBRATION_LENGTH
            if self.kind == "vibration"
            else abs(length - self.length) > math.ceil(ratio)
        ):
            raise InputError(
                f"at the model's rate these windows have {length} samples, and it learned from {self.length}; "
                "cut them to the same duration with --window"
            )
        if self.kind == "process":
            X = X[..., np.minimum(np.arange(self.length), length - 1)]
        return np.clip(X, -1e9, 1e9).astype(np.float32)

    def rate_ratio(self, windows: Windows) -> Fraction:
        """The model's rate over the windows'."""
        return ratio_of(self.rate, windows.rate)

    def waveforms(self, windows: Windows) -> np.ndarray:
        """What a network sees: vibration at unit RMS, and process data with its far values compressed."""
        X = self.standard(windows)
        if self.kind == "process":
            return np.arcsinh(X)
        ac = dc_and_ac(X)[1]
        return ac / nonzero(rms(ac).mean(1, keepdims=True))

    def in_order(self, windows: Windows) -> np.ndarray:
        names = windows.channel_names
        places = {name.casefold(): place for place, name in enumerate(names)} | {
            n: p for p, n in enumerate(names)
        }
        order = [places.get(name, places.get(name.casefold(), -1)) for name in self.channels or []]
        by_name = bool(order) and -1 not in order
        order = order if by_name else list(range(len(names)))
        # One channel under another name can only be the one that is meant.
        renamed = not by_name and self.channels and windows.channels is not None and len(names) > 1
        if len(order) != len(self.unit) or renamed:
            own = ", ".join(self.channels or map(str, range(len(self.unit))))
            raise InputError(
                f"the model has channels {own}, and the data has {', '.join(names)}; "
                "choose the same with --channels, or train a model on these"
            )
        X = windows.X.take(order, 1)
        return (
            in_units(X, windows.units[order].tolist(), self.units)
            if self.units and windows.units is not None
            else X
        )
