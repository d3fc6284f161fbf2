"""What is known about a set of windows beyond its samples, and which kind of data it is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from augment.signal.bearing import Geometry

Kind = Literal["vibration", "process"]
Label = str | int

MIN_VIBRATION_LENGTH = 64
MIN_VIBRATION_RATE_HZ = 20
FAST_RATE_HZ = 500
LONG_WINDOW = 512
MIN_CROSSINGS = 6


@dataclass(frozen=True)
class Context:
    """`rate` is in samples a second, and `rpm` has each window's shaft speed, or NaN."""

    kind: Kind
    rate: float | None = None
    rpm: np.ndarray | None = None
    geometry: Geometry | None = None
    healthy: Label | None = None
    numbers: Mapping[str, np.ndarray] = field(
        default_factory=dict
    )  # other conditions of each window, such as load

    def speeds(self, count: int) -> np.ndarray:
        """The speed of each of `count` windows, whether or not any is known."""
        return np.full(count, np.nan) if self.rpm is None else self.rpm


def infer_kind(X: np.ndarray, rate: float | None) -> Kind:
    """Vibration is long, and at least half its channels swing about a level at an arbitrary phase."""
    if X.shape[-1] < MIN_VIBRATION_LENGTH or (rate is not None and rate < MIN_VIBRATION_RATE_HZ):
        return "process"
    X = X[:, np.ptp(X, axis=-1).any(0)].astype(np.float64)
    if not X.size:
        return "process"
    level, spread = X.mean(-1), X.std(-1)
    ac = (X - level[..., None]) / np.where(spread > 0, spread, 1)[..., None]
    vibrates = np.quantile(np.diff(ac > 0).sum(-1), 0.75, axis=0) >= MIN_CROSSINGS
    # Cycles that start at a trigger share their shape, so averaging them cancels little.
    vibrates &= np.square(ac.mean(0)).mean(-1) < 0.5 + 0.6 / len(X)
    fast = X.shape[-1] >= LONG_WINDOW if rate is None else rate >= FAST_RATE_HZ
    if not fast:
        # Only on a fast sensor can a large level be taken for an offset that means nothing.
        vibrates &= np.abs(level).mean(0) < spread.mean(0)
    return "vibration" if vibrates.mean() >= 0.5 else "process"
