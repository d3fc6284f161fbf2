"""Two views of vibration that are steady enough to measure distances in."""

import numpy as np

from augment.core.errors import InputError
from augment.data.windows import Windows
from augment.models.preprocessing import Preprocessor
from augment.signal import spectra

BANDS = 64
# A shorter window gives noisier views, which would pass for a change in the machine.
LEAST_SHARE = 0.9


def usual_rpm(windows: Windows) -> float | None:
    speeds = windows.speeds[windows.speeds > 0]
    return float(np.median(speeds)) if len(speeds) else None


def spectral_features(preprocessor: Preprocessor, windows: Windows, rpm: float | None) -> list[np.ndarray]:
    """The log spectrum, and the envelope spectrum as it would be at `rpm`. Each is (n, channels, bands).

    A window that is longer than the model's gives the mean over its parts.
    """
    X = preprocessor.standard(windows)
    if X.shape[-1] < LEAST_SHARE * preprocessor.length:
        raise InputError(
            f"at the model's rate these windows have {X.shape[-1]} samples, and its threshold holds for "
            f"{preprocessor.length}; cut them to the same duration with --window"
        )
    X = np.pad(X, ((0, 0), (0, 0), (0, max(preprocessor.length - X.shape[-1], 0))), "reflect")
    parts = [
        X[..., end - preprocessor.length : end]
        for end in range(preprocessor.length, X.shape[-1] + 1, preprocessor.length)
    ]
    speed = np.where(windows.speeds > 0, windows.speeds / rpm, 1) if rpm else np.ones(len(X))
    return [
        np.mean([spectra.pooled(spectra.log_spectrum(part), BANDS) for part in parts], 0),
        np.mean([spectra.envelope_bands(spectra.envelope_spectrum(part), speed) for part in parts], 0),
    ]
