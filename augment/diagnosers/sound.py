"""How vibration sounds, in two views that are steady enough to measure distances in."""

import numpy as np

from augment.diagnosers.intake import Intake
from augment.windows import Windows
from quality import views
from quality.errors import InputError

BANDS = 64
# A shorter window gives noisier views, which would pass for a change in the machine.
LEAST_SHARE = 0.9


def usual_rpm(windows: Windows) -> float | None:
    speeds = windows.speeds[windows.speeds > 0]
    return float(np.median(speeds)) if len(speeds) else None


def sound(intake: Intake, windows: Windows, rpm: float | None) -> list[np.ndarray]:
    """The log spectrum, and the rhythm of the impacts as it would be at `rpm`. Each is (n, channels, bands).

    A window that is longer than the model's gives the mean over its parts.
    """
    X = intake.standard(windows)
    if X.shape[-1] < LEAST_SHARE * intake.length:
        raise InputError(
            f"at the model's rate these windows have {X.shape[-1]} samples, and its threshold holds for "
            f"{intake.length}; cut them to the same duration with --window"
        )
    X = np.pad(X, ((0, 0), (0, 0), (0, max(intake.length - X.shape[-1], 0))), "reflect")
    parts = [
        X[..., end - intake.length : end] for end in range(intake.length, X.shape[-1] + 1, intake.length)
    ]
    speed = np.where(windows.speeds > 0, windows.speeds / rpm, 1) if rpm else np.ones(len(X))
    return [
        np.mean([views.pooled(views.log_spectrum(part), BANDS) for part in parts], 0),
        np.mean([views.rhythm(views.envelope_spectrum(part), speed) for part in parts], 0),
    ]
