"""Checks by distance to the nearest real windows. Each has the view in which its distance means something.

On raw vibration every distance prefers a quiet fake to a real window at another phase.
"""

import numpy as np

from augment.quality import distances
from augment.quality.distances.hausdorff import trh_to_nearest
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.quality.gate.features import Features
from augment.quality.gate.reference import NEIGHBOURS, Reference, nearest
from augment.signal.indicators import WAVEFORM_INDICATORS
from augment.signal.spectra import channel_spread

# A shift by one part in 32 of the spectrum costs as much as a factor e in power.
SPECTRUM_TIME_WEIGHT = 32.0
SPECTRUM_BAND = 2
SAME_SPEED = 0.05
TRAJECTORY_BAND_SHARE = 0.1


def trh(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The worst local mismatch: in the log spectrum of vibration, or in the trajectory of process data."""
    A, B = _curves(new, real.windows)
    weight = SPECTRUM_TIME_WEIGHT if new.kind == "vibration" else 1.0
    return np.log1p(nearest(trh_to_nearest(A, B, weight, usable=usable, count=NEIGHBOURS), usable))


def dtw(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The overall mismatch in the same curves."""
    A, B = _curves(new, real.windows)
    band = SPECTRUM_BAND if new.kind == "vibration" else int(TRAJECTORY_BAND_SHARE * A.shape[-1]) + 1
    return np.log1p(nearest(distances.dtw(A, B, band=band), usable) / A.shape[-1] ** 0.5)


def envelope(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """DTW between envelope spectra, at equal speed."""
    A, B = new.envelope_bands, real.windows.envelope_bands
    return nearest(distances.dtw(A, B, band=1), usable) / A[0].size ** 0.5


def ks(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    return nearest(distances.ks(new.amplitudes, real.windows.amplitudes), usable)


def rms(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The log of how many times higher or lower than the real windows' the channels' RMS is."""
    gaps = np.abs(new.log_rms[:, None] - real.windows.log_rms)
    # Vibration can grow with up to the square of speed.
    allowed = 2 * np.abs(np.log(new.speed[:, None] / real.windows.speed)) * (new.kind == "vibration")
    return nearest(np.maximum(gaps.mean(-1) - allowed, 0), usable)


def indicators(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The distance between condition indicators, each in units of its usual spread."""
    A, B = (own.indicators / real.indicator_spread for own in (new, real.windows))
    if new.kind == "vibration":
        # At a speed that was not recorded, RMS is for its own check, which allows for that.
        elsewhere = np.abs(np.log(new.speed[:, None] / real.windows.speed)).min(1) > SAME_SPEED
        of_rms = np.arange(A.shape[1]) % len(WAVEFORM_INDICATORS) == 0
        A = np.where(elsewhere[:, None] & of_rms, np.median(B, 0), A)
    return np.log1p(np.sqrt(nearest(squared_distances(A - B[0], B - B[0]), usable) / A.shape[1]))


def other_class(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The log of how many times nearer another class is than the window's own, or 0."""
    own = nearest(squared_distances(new.features, real.windows.features), usable)
    other = np.min([nearest(squared_distances(new.features, rival.features)) for rival in real.rivals], 0)
    return np.maximum(np.log((own + 1e-9) / (other + 1e-9)) / 2, 0)


def _curves(new: Features, real: Features) -> tuple[np.ndarray, np.ndarray]:
    """Both sets in units that give all channels together the weight of one."""
    channels = np.float32(new.X.shape[1] ** 0.5)
    if new.kind == "vibration":
        return new.spectrum / channels, real.spectrum / channels
    unit = np.maximum(channel_spread(real.trajectory), 1).astype(np.float32) * channels
    return new.trajectory / unit, real.trajectory / unit
