"""The structural similarity (Wang et al. 2004) of spectrograms."""

import numpy as np
from numpy.typing import ArrayLike
from skimage.metrics import structural_similarity

from augment.core.errors import InputError
from augment.quality.distances.arguments import as_equal_sets
from augment.signal.spectra import power_spectrum

RANGE_DB = 80
MIN_LENGTH = 16


def spectrogram_ssim(A: ArrayLike, B: ArrayLike) -> np.ndarray:
    """Return the (len(A), len(B)) matrix of SSIM between spectrograms, averaged over channels; 1 if equal.

    Frames overlap by half, and are twice the root of the window's length. The pictures span the 80 dB below
    the loudest point of either set.

    Parameters
    ----------
    A, B : array-like
        Windows shaped (n, channels, length) or (n, length).

    Examples
    --------
    >>> A = np.random.default_rng(0).normal(size=(40, 64))
    >>> spectrogram_ssim(A[:1], A[:1]).round(3)
    array([[1.]])
    """
    sets = as_equal_sets(A, B)
    length = sets[0].shape[-1]
    if length < MIN_LENGTH:
        raise InputError(f"a spectrogram needs windows of {MIN_LENGTH} samples or more, not {length}")
    hop = int(length**0.5)
    frames = (np.lib.stride_tricks.sliding_window_view(X, 2 * hop, -1)[..., ::hop, :] for X in sets)
    levels = [10 * np.log10(power_spectrum(own.astype(np.float64)) + 1e-100) for own in frames]
    floor = np.maximum(*(own.max((0, 2, 3), keepdims=True) for own in levels)) - RANGE_DB
    first, second = (np.maximum(own - floor, 0) for own in levels)
    size = min(7, (min(first.shape[2:]) - 1) | 1)
    options = {"win_size": size, "data_range": RANGE_DB, "channel_axis": 0}
    return np.array([[structural_similarity(a, b, **options) for b in second] for a in first])
