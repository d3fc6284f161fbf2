"""Separate process windows into a mean trajectory, which new windows keep, and variation, which they draw afresh."""

from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from augment.signal.spectra import centred, nonzero

# A cluster with fewer windows borrows this many from the nearest cluster that has them.
ENOUGH_WINDOWS = 8
# A difference between windows this many times the usual one is an event, and stays with its window.
EVENT_SIZE = 4.0
# How much noisier than its donor a small cluster may seem, beyond what its roughness explains.
DONOR_MARGIN = 2.0


class Parts(NamedTuple):
    """Each window is its trajectory, plus a level per channel, plus moves. Borrowed rows come last."""

    trajectories: np.ndarray  # (n, channels, length)
    levels: np.ndarray  # (n + borrowed, channels, 1)
    moves: np.ndarray  # (n + borrowed, channels, length)


class Spread(NamedTuple):
    """The usual difference between two windows, per channel."""

    level: np.ndarray
    shape: np.ndarray


class Donor:
    """A large cluster, measured once, that shows its noise to clusters that are too small to show their own."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = X.astype(np.float64)
        self.usual = _usual_difference(self.X)
        self.parts = _smooth_across_windows(self.X, self.usual)


def separate(X: np.ndarray, donor: Donor | None) -> Parts:
    """Split the windows of one cluster, with the help of a donor's if there is one."""
    if donor is None:
        return _without_averaged_noise(_smooth_across_windows(X, _usual_difference(X)), 0.0)
    lent, scale = donor.parts, _relative_roughness(X, donor.X)
    # Two or three windows cannot tell an event from noise by themselves.
    limit = np.minimum(_usual_difference(X), DONOR_MARGIN * scale * np.array(donor.usual))
    own = _smooth_across_windows(X, Spread(*limit))
    levels = np.concatenate([own.levels, lent.levels[:ENOUGH_WINDOWS]])
    pooled = Parts(own.trajectories, levels, np.concatenate([own.moves, scale * lent.moves[:ENOUGH_WINDOWS]]))
    return _without_averaged_noise(pooled, np.median(lent.trajectories, 0))


def _differences(window: np.ndarray, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How one window differs from each of the others, in level and in shape."""
    gaps = window - X
    # On rows this short, sorting is several times quicker than numpy's median.
    level = np.sort(gaps)[..., [(X.shape[-1] - 1) // 2, X.shape[-1] // 2]].mean(-1, keepdims=True)
    return level, gaps - level


def _usual_difference(X: np.ndarray) -> Spread:
    if len(X) == 1:
        return Spread(np.zeros((X.shape[1], 1)), np.zeros((X.shape[1], 1)))
    levels, nearest_shapes = [], []
    for row, window in enumerate(X):
        level, shape = _differences(window, np.delete(X, row, 0))
        levels.append(np.abs(level))
        nearest_shapes.append(shape.std(-1, keepdims=True).min(0))
    shape = np.median(nearest_shapes, 0)
    return Spread(np.hypot(np.median(np.concatenate(levels), 0), shape / EVENT_SIZE), shape)


def _smooth_across_windows(X: np.ndarray, usual: Spread) -> Parts:
    """Average each window with the others wherever they agree: a bilateral filter across windows."""

    def agreeing_mean(gaps: np.ndarray, power: np.ndarray, spread: np.ndarray) -> np.ndarray:
        weights = 1 / (1 + np.square(power / np.square(EVENT_SIZE * nonzero(spread))))
        return (spread > 0) * (weights * gaps).sum(0) / weights.sum(0)

    levels, moves = np.empty((*X.shape[:2], 1)), np.empty(X.shape)
    for row, window in enumerate(X):
        level, shape = _differences(window, X)
        local_power = ndimage.uniform_filter1d(np.square(shape), 3, mode="nearest")
        levels[row] = agreeing_mean(level, np.square(level), usual.level)
        moves[row] = agreeing_mean(shape, local_power, usual.shape)
    return Parts(X - levels - moves, levels, moves)


def _without_averaged_noise(parts: Parts, expected: np.ndarray | float) -> Parts:
    """Move what is only the mean of a few windows' noise out of the trajectories, and back into the variation.

    Left in, it would be the same in every new window, and a classifier would take it for the fault.
    """
    degrees = max(len(parts.trajectories) - 1, 1)
    deviation = fft.dct(centred(np.median(parts.trajectories, 0) - expected), norm="ortho")
    chance = np.square(fft.dct(parts.moves, norm="ortho")).mean(0) / degrees
    chance, seen = (ndimage.uniform_filter1d(power, 5) for power in (chance, np.square(deviation)))
    noise = fft.idct(deviation * np.clip(chance / nonzero(seen), 0, 1), norm="ortho")
    levels, moves = parts.levels * np.sqrt(1 + 2 / degrees), parts.moves * np.sqrt(1 + 1 / degrees)
    return Parts(parts.trajectories - noise, levels, moves)


def _relative_roughness(X: np.ndarray, donor: np.ndarray) -> np.ndarray:
    """How much larger each channel's usual step is than the donor's, less what chance could explain."""
    mine, its = (np.median(np.quantile(np.abs(np.diff(w)), 0.75, axis=-1), 0)[:, None] for w in (X, donor))
    ratio = np.log(np.where((mine > 0) & (its > 0), mine / nonzero(its), 1))
    return np.exp(ratio - np.clip(ratio, -0.3, 0.3))
