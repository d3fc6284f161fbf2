"""Checks by distance to the nearest real windows. Each has the view in which its distance means something.

On raw vibration every distance prefers a quiet fake to a real window at another phase.
"""

import numpy as np

from augment.quality import distances
from augment.quality.distances.hausdorff import trh_to_nearest
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.quality.gate.features import Features
from augment.quality.gate.reference import NEIGHBOURS, Reference, nearest
from augment.signal.spectra import channel_spread

# A shift by one part in 32 of the spectrum costs as much as a factor e in power.
SPECTRUM_TIME_WEIGHT = 32.0
SPECTRUM_BAND = 2
COURSE_BAND_SHARE = 0.1


def trh(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The worst local mismatch: in the log spectrum of vibration, or in the course of process data."""
    A, B = _curves(new, real.windows)
    weight = SPECTRUM_TIME_WEIGHT if new.kind == "vibration" else 1.0
    return np.log1p(nearest(trh_to_nearest(A, B, weight, usable=usable, count=NEIGHBOURS), usable))


def dtw(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The overall mismatch in the same curves."""
    A, B = _curves(new, real.windows)
    band = SPECTRUM_BAND if new.kind == "vibration" else int(COURSE_BAND_SHARE * A.shape[-1]) + 1
    return np.log1p(nearest(distances.dtw(A, B, band=band), usable) / A.shape[-1] ** 0.5)


def rhythm(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """DTW between envelope spectra, at equal speed."""
    A, B = new.rhythm, real.windows.rhythm
    return nearest(distances.dtw(A, B, band=1), usable) / A[0].size ** 0.5


def ks(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    return nearest(distances.ks(new.amplitudes, real.windows.amplitudes), usable)


def strength(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The log of how many times louder or quieter than the real windows the channels are."""
    gaps = np.abs(new.strength[:, None] - real.windows.strength)
    # Vibration can grow with up to the square of speed.
    allowed = 2 * np.abs(np.log(new.speed[:, None] / real.windows.speed)) * (new.kind == "vibration")
    return nearest(np.maximum(gaps.mean(-1) - allowed, 0), usable)


def other_class(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The log of how many times nearer another class is than the window's own, or 0."""
    own = nearest(squared_distances(new.features, real.windows.features), usable)
    other = np.min([nearest(squared_distances(new.features, rival)) for rival in real.rivals], 0)
    return np.maximum(np.log((own + 1e-9) / (other + 1e-9)) / 2, 0)


def _curves(new: Features, real: Features) -> tuple[np.ndarray, np.ndarray]:
    """Both sets in units that give all channels together the weight of one."""
    channels = np.float32(new.X.shape[1] ** 0.5)
    if new.kind == "vibration":
        return new.spectrum / channels, real.spectrum / channels
    unit = np.maximum(channel_spread(real.course), 1).astype(np.float32) * channels
    return new.course / unit, real.course / unit
