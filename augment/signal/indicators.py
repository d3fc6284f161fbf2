"""Condition indicators: the few numbers by which an analyst describes each channel of a window."""

import numpy as np

from augment.core.parallel import kernel
from augment.signal.spectra import centred, log_spectrum, pooled

# RMS is that of the AC part. Mobility (Hjorth 1970) is the RMS of the steps over it: a mean frequency.
WAVEFORM_INDICATORS = ("RMS", "crest factor", "kurtosis", "skewness", "mobility")
BANDS, SEGMENTS = 32, 8
# Keeps the logarithm of a flat channel finite, and near that of a quiet one.
RMS_FLOOR = 1e-3


def waveform_indicators(X: np.ndarray) -> np.ndarray:
    """The (n, channels, WAVEFORM_INDICATORS) of any windows, in their own units. A flat channel has zeros.

    >>> waveform_indicators(np.sin(np.arange(6283)[None, None] / 10)).round(2)[..., :3].tolist()
    [[[0.71, 1.41, 1.5]]]
    """
    return _waveform_indicators(np.ascontiguousarray(X, np.result_type(X, np.float32)))


def compressed_waveform_indicators(X: np.ndarray) -> np.ndarray:
    """The same on scales that suit a distance or a classifier: RMS, for one, as its log."""
    rms, crest, kurtosis, skewness, mobility = np.moveaxis(waveform_indicators(X), -1, 0)
    shape = np.log1p(crest), np.log1p(kurtosis), np.arcsinh(skewness), np.log(mobility + 0.01)
    return np.stack([np.log(rms + RMS_FLOOR), *shape], -1)


def condition_indicators(X: np.ndarray, kind: str) -> np.ndarray:
    """(n, channels, k) features for a classifier, of windows that are scaled to a usual spread of about 1.

    The compressed waveform indicators come first. Vibration adds the shape of its log
    spectrum in bands, and process data its minimum, its maximum and the means of its segments.
    """
    if kind == "vibration":
        rest = [centred(log_spectrum(X, BANDS))]
    else:
        rest = [X.min(-1, keepdims=True), X.max(-1, keepdims=True), pooled(X, SEGMENTS)]
    return np.concatenate([compressed_waveform_indicators(X), *rest], -1, dtype=np.float32)


@kernel
def _waveform_indicators(X: np.ndarray) -> np.ndarray:
    result, length = np.zeros((X.shape[0], X.shape[1], 5)), X.shape[2]
    for w in range(X.shape[0]):
        for c in range(X.shape[1]):
            x, total = X[w, c], 0.0
            for t in range(length):
                total += x[t] - x[0]
            mean, peak, second, third, fourth, steps = x[0] + total / length, 0.0, 0.0, 0.0, 0.0, 0.0
            for t in range(length):
                ac = x[t] - mean
                peak, second, third, fourth = (
                    max(peak, abs(ac)),
                    second + ac**2,
                    third + ac**3,
                    fourth + ac**4,
                )
            for t in range(1, length):
                steps += (np.float64(x[t]) - x[t - 1]) ** 2
            if second > 0:
                rms = np.sqrt(second / length)
                result[w, c, 0], result[w, c, 1] = rms, peak / rms
                result[w, c, 2], result[w, c, 3] = fourth / length / rms**4, third / length / rms**3
                result[w, c, 4] = np.sqrt(steps / (length - 1)) / rms
    return result
