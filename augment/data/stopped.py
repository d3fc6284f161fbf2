"""Recognise windows from a machine that stood still."""

import numpy as np

# A stopped machine moves less than this share of what its class does when running...
SHARE_OF_OWN_CLASS = 0.1
# ...and less than this share of the quietest class, so that the mild start of a growing fault is not taken.
SHARE_OF_QUIETEST_CLASS = 0.5
RUNNING_QUANTILE, QUIET_RUNNING_QUANTILE = 0.95, 0.25


def movement(X: np.ndarray) -> np.ndarray:
    """Each window's (n, channels) standard deviation, exactly 0 where it is flat."""
    return (X - X[..., :1]).std(-1, dtype=np.float64)


def find_stopped(moves: np.ndarray, y: np.ndarray, rpm: np.ndarray) -> np.ndarray:
    """Mark windows at 0 rpm, and those in which every channel is flat or nearly so. See `movement`."""
    stopped = (rpm == 0) | ~moves.any(1)
    classes = [np.flatnonzero((y == label) & ~stopped) for label in np.unique(y[~stopped])]
    running = [_running_level(moves[rows]) for rows in classes]
    for rows, usual in zip(classes, running, strict=True):
        limit = np.minimum(SHARE_OF_OWN_CLASS * usual, SHARE_OF_QUIETEST_CLASS * np.min(running, 0))
        stopped[rows] = (moves[rows] <= limit).all(1)
    return stopped


def _running_level(moves: np.ndarray) -> np.ndarray:
    """Each channel's movement among the quieter windows that surely ran.

    A machine that stops keeps to one level while it runs. One that wears out climbs from its quiet early life
    through every level, so its loudest windows would be no measure of the first.
    """
    ran = (moves > SHARE_OF_OWN_CLASS * np.quantile(moves, RUNNING_QUANTILE, axis=0)).any(1)
    return np.quantile(moves[ran], QUIET_RUNNING_QUANTILE, axis=0)
