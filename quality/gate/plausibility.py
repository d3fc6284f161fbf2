"""Checks of whether a window could physically occur, by what the real windows of its class ever do."""

import numpy as np

from augment.core.parallel import kernel
from augment.quality.gate.features import Features, Measure
from augment.quality.gate.reference import Reference, nearest
from augment.signal.indicators import WAVEFORM_INDICATORS, waveform_indicators
from augment.signal.spectra import centred, nonzero

RIDGE = 0.01
RINGING_SAMPLES = 8


def out_of_range(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """How far the worst channel leaves the real range, in widths of that range, compressed."""
    high, low = _most(real.windows.X.max(-1), usable), -_most(-real.windows.X.min(-1), usable)
    beyond = np.maximum(new.X.max(-1) - high, low - new.X.min(-1))
    return np.log1p(np.maximum(beyond / np.maximum(high - low, 1), 0).max(1))


def slew(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The log of how many times steeper than any real step the worst channel's steepest is."""
    return _excess(_steepest, new, real, usable)


def spike(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The log of how much more the peak towers over its neighbours than real peaks do. A real impact rings."""
    return _excess(_loneliness, new, real, usable)


def too_even(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """How much lower the kurtosis is than the real windows', on a scale that heavy tails cannot stretch."""

    def evenness(windows: Features) -> np.ndarray:
        return 3 / np.maximum(
            windows.measured(waveform_indicators)[..., WAVEFORM_INDICATORS.index("kurtosis")], 3
        ).max(1)

    return nearest(np.maximum(evenness(new)[:, None] - evenness(real.windows), 0), usable)


def too_flat(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """By what share the spectrum has less of the class's usual shape than real windows, as with added noise."""
    shapes = real.windows.spectral_shape
    usual = (usable @ shapes) / usable.sum(1, keepdims=True)
    kept = (new.spectral_shape * usual).sum(1) / nonzero(np.square(usual).sum(1))
    return np.maximum(1 - kept, 0)


def stuck(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The share of the window by which a flat stretch outlasts the real ones."""
    return _excess(_longest_flat_share, new, real, usable)


def clipped(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """The share of samples at a channel's extremes, beyond that in real windows."""
    return _excess(_share_at_extremes, new, real, usable)


def relations(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """How much of a window's movement goes against the correlations between real channels."""
    moves = centred(real.windows.X).astype(np.float64)
    covariance = np.tensordot(usable / usable.sum(1, keepdims=True), moves @ moves.swapaxes(1, 2), 1)
    spread = nonzero(np.sqrt(np.diagonal(covariance, axis1=1, axis2=2)))[..., None]
    precision = np.linalg.inv(covariance / spread / spread.swapaxes(1, 2) + RIDGE * np.eye(moves.shape[1]))
    standard = centred(new.X) / spread
    return np.log1p(
        ((precision @ standard) * standard).sum((1, 2)) / nonzero(np.square(standard).sum((1, 2)))
    )


def no_impacts(new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """How faint the line at the labelled fault's frequency is."""
    assert real.impacts
    return 1 / np.sqrt(real.impacts.contrast(new))


def _most(values: np.ndarray, usable: np.ndarray) -> np.ndarray:
    return np.where(usable[..., None], values, -np.inf).max(1)


def _excess(measure: Measure, new: Features, real: Reference, usable: np.ndarray) -> np.ndarray:
    """How far the worst channel's measure lies above that of every real window."""
    return np.maximum(new.measured(measure) - _most(real.windows.measured(measure), usable), 0).max(1)


def _steepest(X: np.ndarray) -> np.ndarray:
    return np.log(np.abs(np.diff(X)).max(-1) + 0.05)


def _loneliness(X: np.ndarray) -> np.ndarray:
    size = np.abs(centred(X))
    peak = size.argmax(-1, keepdims=True)
    around = np.r_[-RINGING_SAMPLES:0, 1 : RINGING_SAMPLES + 1]
    neighbours = np.take_along_axis(size, (peak + around) % X.shape[-1], -1).max(-1)
    return np.log((size.max(-1) + 1e-3) / (neighbours + 1e-3))


def _share_at_extremes(X: np.ndarray) -> np.ndarray:
    at_either = (X.max(-1, keepdims=True) == X) | (X.min(-1, keepdims=True) == X)
    return at_either.sum(-1, np.int32) / X.shape[-1]


@kernel
def _longest_flat_share(X: np.ndarray) -> np.ndarray:
    longest = np.zeros(X.shape[:2])
    for w in range(X.shape[0]):
        for c in range(X.shape[1]):
            run = most = 0
            for t in range(1, X.shape[2]):
                run = run + 1 if X[w, c, t] == X[w, c, t - 1] else 0
                most = max(most, run)
            longest[w, c] = most / X.shape[2]
    return longest
