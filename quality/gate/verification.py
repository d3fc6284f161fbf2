"""Checks of a changed copy against its parent. Each scores what the declared changes leave unexplained."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from augment.quality.gate.changes import Sizes
from augment.quality.gate.features import Features
from augment.quality.gate.reference import Reference
from augment.signal.arrays import at_times, rms, to_unit_rms
from augment.signal.spectra import centred, envelope_bands, nonzero

# Vibration grows with speed, and at most with this power of it, as an unbalance does below a critical speed.
MAX_SPEED_EXPONENT = 3
# A band with less than this share of the power holds mostly leakage from the others.
LEAKAGE = 1e-5

Rows = np.ndarray | slice


@dataclass(frozen=True)
class Copies:
    """Windows with their exactly known changes undone, beside their parents."""

    windows: Features
    parents: Features
    sizes: Sizes

    def beyond_retiming(
        self, unexplained: np.ndarray, gap: Callable[[Features, Rows], np.ndarray]
    ) -> np.ndarray:
        """What is still `unexplained`, less the `gap` that resampling the parent at the declared pace opens."""
        left = np.maximum(unexplained, 0)
        # Resampling is dear, and most copies need no such excuse.
        if len(rows := np.flatnonzero(left.reshape(len(left), -1).any(1) & (self.sizes.pace > 0))):
            parents, pace = self.parents.take(rows), np.minimum(self.sizes.pace[rows], 4)
            last, slower = parents.X.shape[-1] - 1, self.windows.speed[rows] < parents.speed
            times = np.arange(last + 1) * np.exp(np.where(slower, -pace, pace))[:, None] + 0.5
            X = at_times(parents.X, (times - np.floor(times / (2 * last)) * (2 * last)).astype(np.float32))
            left[rows] -= gap(Features(X, parents.kind, parents.speed), rows)
        return np.maximum(left, 0)


def spectrum_change(copies: Copies, real: Reference) -> np.ndarray:
    """The RMS change of the log spectrum, above the level of any added signal."""
    floor = np.square(copies.sizes.added)[:, None, None] + LEAKAGE

    def distance(other: Features, rows: Rows) -> np.ndarray:
        gaps = np.log((other.band_shares + floor[rows]) / (copies.parents.band_shares[rows] + floor[rows]))
        return np.sqrt(np.square(centred(gaps)).mean((1, 2)))

    return copies.beyond_retiming(distance(copies.windows, slice(None)) - copies.sizes.filter, distance)


def trajectory_change(copies: Copies, real: Reference) -> np.ndarray:
    """How far the worst channel of either window leaves the other's envelope (Keogh 2002), compressed."""
    A, B, sizes = copies.windows.X, copies.parents.X, copies.sizes
    radii, gaps = np.ceil(np.minimum(sizes.pace / 2, 1) * A.shape[-1]).astype(int), np.empty(A.shape[:2])
    for radius in np.unique(radii):
        a, b = A[radii == radius], B[radii == radius]
        gaps[radii == radius] = np.maximum(_outside(a, b, radius), _outside(b, a, radius))
    explained = (sizes.added + np.expm1(np.minimum(sizes.gain, 9)))[:, None] * rms(centred(B))[..., 0]
    return np.log1p((np.maximum(gaps - explained, 0) / real.channel_gaps).max(1))


def rms_change(copies: Copies, real: Reference) -> np.ndarray:
    """The log of how many times higher or lower the channels' RMS is."""
    new, parents, sizes = copies.windows, copies.parents, copies.sizes
    change = new.log_rms - parents.log_rms
    if new.kind == "vibration":
        most = MAX_SPEED_EXPONENT * np.log(new.speed / parents.speed)[:, None]
        change = change - np.clip(change, np.minimum(most, 0), np.maximum(most, 0))
    unexplained = np.abs(change) - (sizes.gain + np.log(np.hypot(1, sizes.added)))[:, None]
    return copies.beyond_retiming(
        unexplained, lambda own, rows: np.abs(own.log_rms - parents.log_rms[rows])
    ).mean(1)


def speed_unchanged(copies: Copies, real: Reference) -> np.ndarray:
    """How much better the envelope spectrum correlates with the parent's at the old speed than at the declared one."""
    new, parents = copies.windows, copies.parents
    stated, unmoved = new.envelope_bands, envelope_bands(new.envelope_spectrum, parents.speed)

    def peaks(bands: np.ndarray) -> np.ndarray:
        return to_unit_rms((bands - ndimage.uniform_filter1d(bands, 5)).reshape(len(bands), -1))

    return np.maximum((peaks(parents.envelope_bands) * (peaks(unmoved) - peaks(stated))).mean(1), 0)


def nearer_white_noise(new: Features, parents: Features, real: Reference) -> np.ndarray:
    """Which windows have a spectrum nearer to flat than to their parent's, where the parent's is clearly not flat.

    A random filter or added noise moves a spectrum in no particular direction, so no declaration excuses this.
    """
    contrast = np.square(parents.spectral_shape).sum(1)
    kept = (new.spectral_shape * parents.spectral_shape).sum(1) / nonzero(contrast)
    return (kept < 0.5) & (contrast > real.white_noise_contrast)


def _outside(X: np.ndarray, other: np.ndarray, radius: int) -> np.ndarray:
    low, high = (edge(other, 2 * radius + 1) for edge in (ndimage.minimum_filter1d, ndimage.maximum_filter1d))
    return rms(X - np.clip(X, low, high))[..., 0]
