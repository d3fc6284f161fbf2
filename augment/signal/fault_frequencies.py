"""The search for a bearing's fault frequencies (BPFO, BPFI, BSF) in envelope spectra."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from augment.signal.arrays import at_times
from augment.signal.bearing import Geometry
from augment.signal.spectra import centred, nonzero

FAULTS = ("outer", "inner", "ball")
HARMONICS = np.arange(1, 4)
# Stated speeds are often a few per cent off. Within one window, a wider search would find too much by chance.
SET_SPEED_ERRORS, SPEED_ERRORS = np.linspace(-0.06, 0.06, 49), np.linspace(0.975, 1.025, 21)
OVERSAMPLING = 8  # of the spectra that a set of windows is searched in
# A peak counts if it stands this many times above the envelope spectrum around it.
MIN_CONTRAST = 1.6
# Combs at these multiples of a fault's frequency show what chance alone scores.
DECOYS = np.r_[np.linspace(0.75, 0.92, 4), np.linspace(1.08, 1.25, 4)]
BANDS = 4
POINTS_PER_OUTER_ORDER = 180
# Whitened bins are limited to this many times the usual one. Tones would beat with each other, like impacts.
TONE_LIMIT = 2.0


class Demodulation(NamedTuple):
    """How the envelope spectra of single windows are made and searched."""

    bands: Callable[[np.ndarray], list[np.ndarray]]
    harmonics: int
    span: float  # of the spectra, in multiples of the highest fault order


def harmonic_comb(
    spectra: np.ndarray, bins: np.ndarray, harmonics: int, *, nearest: bool = False
) -> np.ndarray:
    """The mean height of the first harmonics in (n, channels, bins) spectra, for each of (n, ...) fundamentals."""
    places = np.minimum(bins[..., None] * np.arange(1, harmonics + 1), spectra.shape[-1] - 1)
    heights = at_times(spectra, (np.rint(places) if nearest else places).reshape(len(bins), -1))
    return heights.astype(spectra.dtype).reshape(*spectra.shape[:2], *places.shape[1:]).mean(-1)


def find_fault_frequency(spectra: np.ndarray, cycles: np.ndarray) -> tuple[float, float]:
    """The speed error at which a set's oversampled spectra peak highest near their `cycles`, and that height."""
    heights = harmonic_comb(
        spectra, np.outer(OVERSAMPLING * cycles, 1 + SET_SPEED_ERRORS), len(HARMONICS)
    ).mean((0, 1))
    return float(SET_SPEED_ERRORS[heights.argmax()]), float(heights.max())


def line_strengths(X: np.ndarray, turns: np.ndarray, geometry: Geometry, how: Demodulation) -> np.ndarray:
    """The (n, FAULTS) log contrast of the harmonics in the envelope spectrum, beyond chance, in the best channel.

    `turns` is how often the shaft turns within each window. The contrast is averaged over several bands,
    since nothing says in which one the impacts ring.
    """
    orders = np.array([geometry.fault_orders()[fault] for fault in FAULTS])
    step = orders[0] / POINTS_PER_OUTER_ORDER
    grid = np.arange(0, how.span * orders.max(), step)
    contrast = np.mean([_log_contrast(band, turns[:, None] * grid) for band in how.bands(X)], 0)

    def comb(fundamentals: np.ndarray) -> np.ndarray:
        bins = fundamentals[None, ..., None] * SPEED_ERRORS / step
        return harmonic_comb(contrast, bins, how.harmonics, nearest=True).max(-1)

    return (comb(orders) - np.median(comb(np.outer(orders, DECOYS)), (-2, -1))[..., None]).max(1)


def overlapping_bands(X: np.ndarray) -> list[np.ndarray]:
    """One-sided spectra: all but the lowest frequencies, then whitened and without tones, whole and in parts.

    The halves and quarters overlap by half, so that no resonance is only seen cut in two.
    """
    spectrum = fft.rfft(centred(X))
    bins, size = spectrum.shape[-1], np.abs(spectrum)
    # Unlike the mean power, the geometric mean is hardly raised by a tone.
    floor = np.exp(ndimage.uniform_filter1d(np.log(size + np.finfo(size.dtype).tiny), max(bins // 32, 3)))
    white = (spectrum / nonzero(np.maximum(floor, size / TONE_LIMIT))).astype(np.complex64)
    widths = {parts: bins // parts for parts in (2, BANDS)}
    return [
        spectrum[..., bins // 16 :],
        white[..., bins // 16 : -bins // 16],
        *(white[..., k * width // 2 :][..., :width] for n, width in widths.items() for k in range(2 * n - 1)),
    ]


def adjacent_bands(X: np.ndarray) -> list[np.ndarray]:
    """Those of models in format 1: whitened with their tones, and in quarters that do not overlap."""
    spectrum = fft.rfft(centred(X))
    bins = spectrum.shape[-1]
    smooth = ndimage.uniform_filter1d(np.square(np.abs(spectrum), dtype=np.float64), max(bins // 32, 3))
    white = (spectrum / nonzero(np.sqrt(np.abs(smooth)))).astype(np.complex64)
    return [
        spectrum[..., bins // 16 :],
        white[..., bins // 16 : -bins // 16],
        *np.array_split(white, BANDS, -1),
    ]


def _log_contrast(band: np.ndarray, cycles: np.ndarray) -> np.ndarray:
    """The band's envelope spectrum at these (n, points) cycles a window, over its running median, from 0 up."""
    envelope = np.abs(fft.ifft(band, fft.next_fast_len(band.shape[-1])))
    envelope = centred(envelope / nonzero(envelope.mean(-1, keepdims=True))).astype(np.float32)
    size = envelope.shape[-1]
    fine = np.abs(fft.rfft(envelope * np.sqrt(np.hanning(size), dtype=np.float32), 4 * size))
    heights = at_times(fine, np.minimum(4 * cycles, 2 * size).astype(np.float32))
    stride = POINTS_PER_OUTER_ORDER // 12
    floor = ndimage.median_filter(heights[..., ::stride], (1, 1, 17), mode="mirror").repeat(stride, -1)
    return np.log(np.maximum(heights / nonzero(floor[..., : heights.shape[-1]]), 1))
