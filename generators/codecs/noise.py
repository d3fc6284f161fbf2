"""Gaussian noise with the second-order statistics of a few real windows."""

import numpy as np
from scipy import fft


def recombine(coefficients: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw (count, channels, terms) coefficients with the covariance of (n, channels, terms) real ones.

    Each term is a fresh random blend of the windows. Channels share the blend, which keeps their
    relations, and terms do not, so the result is none of the windows even if there is only one.
    """
    n, _, terms = coefficients.shape
    blend: np.ndarray
    if np.iscomplexobj(coefficients):
        blend = rng.standard_normal((terms, count, 2 * n), np.float32).view(np.complex64) / np.float32(2**0.5)
    else:
        blend = rng.standard_normal((terms, count, n), np.float32)
    by_term = np.ascontiguousarray(coefficients.transpose(2, 0, 1)) / np.float32(n**0.5)
    return np.ascontiguousarray((blend @ by_term).transpose(1, 2, 0))


def condensed(coefficients: np.ndarray) -> np.ndarray:
    """At most one row per channel with the same covariance, from which `recombine` draws faster."""
    factors = np.asarray(np.linalg.qr(coefficients.transpose(2, 0, 1), "r")).transpose(1, 2, 0)
    return factors * np.float32(len(factors) / len(coefficients)) ** 0.5


def colour_of(series: np.ndarray) -> np.ndarray:
    """The spectra and cross-spectra of (n, channels, length) series, as `coloured` takes them."""
    # Unlike the Fourier transform, the cosine transform does not turn a trend into a jump at the ends.
    return condensed(fft.dct(series, norm="ortho"))


def coloured(colour: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw series of this colour."""
    return fft.idct(recombine(colour, count, rng), norm="ortho")
