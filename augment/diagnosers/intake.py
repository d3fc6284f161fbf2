"""A model's own preprocessing: any windows, at its rate and in its units."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from augment.windows import Windows
from quality.arrays import level_and_swing, rms
from quality.bearing import Geometry
from quality.context import MIN_VIBRATION_LENGTH, Kind
from quality.errors import InputError
from quality.views import channel_spread, nonzero


@dataclass(frozen=True)
class Intake:
    kind: Kind
    rate: float | None
    length: int
    channels: list[str] | None
    geometry: Geometry | None
    origin: np.ndarray  # (channels, 1)
    unit: np.ndarray

    @classmethod
    def fit(cls, source: Windows, usual: np.ndarray) -> Self:
        """`usual` holds the real healthy windows, or all real ones if none is healthy."""
        assert source.kind
        unit = channel_spread(usual if source.kind == "process" else level_and_swing(usual)[1])
        unit = nonzero(np.where(unit > 0, unit, 0.1 * channel_spread(source.X)))
        channels = None if source.channels is None else source.channel_names
        origin = usual.mean((0, 2), dtype=np.float64)[:, None]
        return cls(source.kind, source.rate, source.X.shape[-1], channels, source.geometry, origin, unit)

    def standard(self, windows: Windows) -> np.ndarray:
        """The windows at the model's rate, with its channels in order, in units of the usual spread."""
        X = (self.in_order(windows) - self.origin) / self.unit
        if self.rate and windows.rate and not np.isclose(self.rate, windows.rate):
            from scipy.signal import resample_poly

            ratio = Fraction(self.rate / windows.rate).limit_denominator(1000)
            X = resample_poly(
                X, *ratio.as_integer_ratio(), axis=-1, padtype="mean" if self.kind == "vibration" else "line"
            )
        least = MIN_VIBRATION_LENGTH if self.kind == "vibration" else self.length
        if X.shape[-1] < least or (self.kind == "process" and X.shape[-1] > self.length + 1):
            raise InputError(
                f"at the model's rate these windows have {X.shape[-1]} samples, and it learned from {self.length}; "
                "cut them to the same duration with --window"
            )
        return np.clip(X if self.kind == "vibration" else X[..., : self.length], -1e9, 1e9).astype(np.float32)

    def waveforms(self, windows: Windows) -> np.ndarray:
        """What a network sees: vibration at unit loudness, and process data with its far values compressed."""
        X = self.standard(windows)
        if self.kind == "process":
            return np.arcsinh(X)
        swing = level_and_swing(X)[1]
        return swing / nonzero(rms(swing).mean(1, keepdims=True))

    def in_order(self, windows: Windows) -> np.ndarray:
        names = windows.channel_names
        if self.channels and set(self.channels) <= set(names):
            return windows.X[:, [names.index(name) for name in self.channels]]
        # One channel under another name can only be the one that is meant.
        if len(names) != len(self.unit) or (
            self.channels and windows.channels is not None and len(names) > 1
        ):
            own = ", ".join(self.channels or map(str, range(len(self.unit))))
            raise InputError(
                f"the model has channels {own}, and the data has {', '.join(names)}; "
                "choose with --channels, or train with --pretrained for other channels"
            )
        return windows.X
