"""The table of calibrated checks, and of every reason that a window can be refused for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from augment.quality.gate import plausibility, resemblance
from augment.quality.gate.features import Features
from augment.quality.gate.reference import Reference


class Check(NamedTuple):
    name: str
    meaning: str
    score: Callable[[Features, Reference, np.ndarray], np.ndarray]
    # The least spread that the score is given, for classes whose real windows happen to agree exactly.
    resolution: float
    applies: Callable[[Reference], bool] = lambda real: True
    # A window often fails several checks. The more specific a check, the sooner it is given as the reason.
    specific: float = 1.0


def _is_vibration(real: Reference) -> bool:
    return real.windows.kind == "vibration"


CHECKS = (
    Check("TRH", "some part of its spectrum or course is unlike any real window's", resemblance.trh, 0.01),
    Check("DTW", "its spectrum or course as a whole is unlike the real windows'", resemblance.dtw, 0.005),
    Check("K-S", "its amplitudes are distributed unlike the real windows'", resemblance.ks, 0.002),
    Check(
        "rhythm", "its impacts do not repeat as the real ones do", resemblance.rhythm, 0.005, _is_vibration
    ),
    Check("strength", "it moves much more or much less than real windows", resemblance.strength, 0.03),
    Check(
        "other class",
        "it looks more like another class",
        resemblance.other_class,
        0.015,
        lambda real: bool(real.rivals),
        0.4,
    ),
    Check("range", "it leaves the range of the real windows", plausibility.out_of_range, 0.05),
    Check("slew", "it jumps faster than the real windows ever do", plausibility.slew, 0.1),
    Check("spike", "its peak is a lone sample, with no ringing", plausibility.spike, 0.1, _is_vibration, 8),
    Check(
        "stuck", "a channel stays flat for longer than in real windows", plausibility.stuck, 0.015, specific=8
    ),
    Check(
        "clipped",
        "a channel sits at its extremes more than in real windows",
        plausibility.clipped,
        0.005,
        specific=2,
    ),
    Check(
        "relations",
        "its channels do not move together as the real ones do",
        plausibility.relations,
        0.02,
        lambda real: real.windows.X.shape[1] > 1,
    ),
    Check(
        "no impacts",
        "it lacks the impacts that real windows show at the fault's frequency",
        plausibility.no_impacts,
        0.02,
        lambda real: real.impacts is not None,
    ),
)

# Breaking one of these refuses a window whatever the calibrated checks say.
RULES = {
    "not finite": "it holds NaN or infinite values",
    "unknown class": "no real window of a running machine has its label",
    "limit": "it breaks a hard limit that you set",
    "copy": "it is a real window, perhaps shifted, rescaled or with a little noise",
    "sign": "a channel has a sign that it never has in the real data",
    "integer": "a channel of whole numbers has fractions",
}
SET_REASONS = {
    "repeat": "it equals a real or an earlier synthetic window",
    "MMD": "the set as a whole is distributed unlike the real windows",
    "collapse": "the windows of the set are far more like each other than real ones are",
    "selection": "--select found it in no subset from which a VAE learns to rebuild the real windows",
}
MEANINGS = RULES | SET_REASONS | {check.name: check.meaning for check in CHECKS}


def score_all(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The (n, checks) scores, NaN for checks that do not apply."""
    missing = np.full(len(new), np.nan)
    return np.stack([c.score(new, real, usable) if c.applies(real) else missing for c in CHECKS], 1)
