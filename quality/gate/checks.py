"""The tables of calibrated checks, and of every reason that a window can be refused for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from augment.quality.gate import plausibility, resemblance, verification
from augment.quality.gate.reference import Reference


class Check(NamedTuple):
    name: str
    meaning: str
    score: Callable[..., np.ndarray]
    # The least spread that the score is given, for classes whose real windows happen to agree exactly.
    resolution: float
    applies: Callable[[Reference], bool] = lambda real: True
    # A window often fails several checks. The more specific a check, the sooner it is given as the reason.
    specific: float = 1.0
    # The highest score there is. A check is left out for a class whose limit would lie beyond it.
    worst: float = np.inf


def _vibration(real: Reference) -> bool:
    return real.windows.kind == "vibration"


def _process(real: Reference) -> bool:
    return real.windows.kind == "process"


def _has_rivals(real: Reference) -> bool:
    return bool(real.rivals)


def _multichannel(real: Reference) -> bool:
    return real.windows.X.shape[1] > 1


# No change excuses these.
FOR_ALL = (
    Check(
        "other class", "it looks more like another class", resemblance.other_class, 0.015, _has_rivals, 0.4
    ),
    Check("spike", "its peak is a lone sample, with no ringing", plausibility.spike, 0.1, _vibration, 8),
    Check("stuck", "a channel stays flat for too long", plausibility.stuck, 0.015, specific=8, worst=1),
    Check(
        "clipped", "a channel sits at its extremes too much", plausibility.clipped, 0.005, specific=2, worst=1
    ),
)
FOR_NEW_SAMPLES = (
    Check("TRH", "part of its spectrum or trajectory is unlike any real window's", resemblance.trh, 0.01),
    Check("DTW", "its spectrum or trajectory as a whole is unlike the real ones", resemblance.dtw, 0.005),
    Check("K-S", "its amplitudes are distributed unlike the real ones", resemblance.ks, 0.002, worst=1),
    Check("indicators", "its condition indicators are unlike the real ones", resemblance.indicators, 0.01),
    Check(
        "envelope", "its envelope spectrum is unlike the real ones", resemblance.envelope, 0.005, _vibration
    ),
    Check("RMS", "its RMS is much higher or lower than the real windows'", resemblance.rms, 0.03),
    Check(
        "kurtosis",
        "it is less impulsive than the real windows",
        plausibility.too_even,
        0.02,
        _vibration,
        worst=1,
    ),
    Check(
        "flatness",
        "its spectrum is flatter than the real ones",
        plausibility.too_flat,
        0.01,
        _vibration,
        worst=1,
    ),
    Check("range", "it leaves the range of the real windows", plausibility.out_of_range, 0.05),
    Check("slew", "it jumps faster than the real windows ever do", plausibility.slew, 0.1),
    Check(
        "relations",
        "its channels do not move together as real ones do",
        plausibility.relations,
        0.02,
        _multichannel,
    ),
    Check(
        "no impacts",
        "it lacks the impacts that real windows show at the fault frequency",
        plausibility.no_impacts,
        0.02,
        lambda real: real.impacts is not None,
    ),
)
# These take `(copies, real)`. Their resolutions are about what a transform disturbs that changes nothing.
FOR_COPIES = (
    Check(
        "spectrum change",
        "its spectrum changed more than it declares",
        verification.spectrum_change,
        0.1,
        _vibration,
    ),
    Check(
        "shape change",
        "its trajectory changed more than it declares",
        verification.trajectory_change,
        0.05,
        _process,
    ),
    Check("RMS change", "its RMS changed more than it declares", verification.rms_change, 0.04),
    Check(
        "speed change",
        "its impacts kept the parent's speed",
        verification.speed_unchanged,
        0.14,
        _vibration,
        worst=2,
    ),
)
CHECKS = (*FOR_ALL, *FOR_NEW_SAMPLES, *FOR_COPIES)

# Breaking one of these refuses a window whatever the calibrated checks say.
RULES = {
    "not finite": "it holds NaN or infinite values",
    "unknown class": "no real window of a running machine has its label",
    "limit": "it breaks a hard limit that you set",
    "copy": "it is a real window, perhaps shifted, rescaled or with a little noise",
    "sign": "a channel has a sign that it never has in the real data",
    "integer": "a channel of whole numbers has fractions",
    "order": "a channel passes another that it never passes in the real data",
    "white noise": "its spectrum is nearer to white noise than to its parent's",
    "unmodulated": "it shows no more of the class's impacts or modulation than noise does",
}
SET_REASONS = {
    "repeat": "it equals a real or an earlier synthetic window",
    "MMD": "the set as a whole is distributed unlike the real windows",
    "collapse": "the windows of the set are far more like each other than real ones are",
    "selection": "--select found it in no subset from which a VAE learns to rebuild the real windows",
}
MEANINGS = RULES | SET_REASONS | {check.name: check.meaning for check in CHECKS}
