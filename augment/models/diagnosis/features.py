"""One vector per window, for the classifiers that are not networks."""

import numpy as np
from scipy import signal

from augment.data.windows import Windows
from augment.models.base import State
from augment.models.preprocessing import Preprocessor
from augment.signal import spectra

SEGMENT = 1024
# Directions in which healthy windows move less than this are magnified no further.
RIDGE = 0.002


def fit_features(preprocessor: Preprocessor, source: Windows) -> State:
    """For process data, the mixture that makes healthy channels uncorrelated. A broken relation stands out in it."""
    if preprocessor.kind == "vibration":
        return {}
    X = preprocessor.standard(usual_windows(source)).astype(np.float64)
    variances, axes = np.linalg.eigh((X @ X.swapaxes(1, 2)).mean(0) / X.shape[-1])
    return {"whitener": (axes / np.sqrt(variances + RIDGE) @ axes.T).astype(np.float32)}


def features(preprocessor: Preprocessor, state: State, windows: Windows) -> np.ndarray:
    X = preprocessor.standard(windows)
    parts = (
        [_statistics(X), _statistics(state["whitener"] @ X)]
        if "whitener" in state
        else [_spectrum(X, preprocessor.length)]
    )
    return np.concatenate(parts, -1).reshape(len(X), -1)


def usual_windows(source: Windows) -> Windows:
    """The real healthy windows, or failing that the real ones, or all."""
    real = ~source.is_synthetic
    return source[next(rows for rows in (real & (source.y == source.healthy), real, ~real) if rows.any())]


def _spectrum(X: np.ndarray, model_length: int) -> np.ndarray:
    """The shape of the log spectrum, from segments of one length so that any window gives the same bands."""
    segment = min(SEGMENT, model_length)
    X = np.pad(spectra.centred(X), ((0, 0), (0, 0), (0, max(segment - X.shape[-1], 0))))
    # Welch's method. `signal.welch` gives the same at half the speed.
    taper, overlap = spectra.taper(segment, X.dtype), segment - segment // 4
    density = signal.spectrogram(X, window=taper, noverlap=overlap)[2].mean(-1)
    density[..., -1] *= 2 - segment % 2  # scipy doubles every bin but that at half the rate.
    power = spectra.pooled(density[..., 1:], segment // 4)
    return spectra.centred(np.log(power + 1e-5 * power.mean(-1, keepdims=True) + 1e-30))


def _statistics(X: np.ndarray) -> np.ndarray:
    sizes = [X.std(-1), np.diff(X).std(-1), np.sqrt(np.square(X).mean(-1) + 0.1)]
    return np.concatenate([np.arcsinh(spectra.pooled(X, 3)), np.log(np.stack(sizes, -1) + 0.03)], -1)
