"""Views of lagged inputs that keep the latest samples apart, and average the older ones."""

import numpy as np

FEATURE_BLOCKS = 9


def lag_means(X: np.ndarray, blocks: int) -> np.ndarray:
    """Means over up to `blocks` runs of samples, oldest first, which get longer with age.

    >>> lag_means(np.arange(8.0), 3).tolist()
    [2.0, 5.5, 7.0]
    """
    edges = np.unique(np.r_[0, np.geomspace(1, X.shape[-1], blocks).round()]).astype(int)
    means = np.add.reduceat(X[..., ::-1], edges[:-1], axis=-1) / np.diff(edges).astype(X.dtype)
    return np.ascontiguousarray(means[..., ::-1])


def lag_features(X: np.ndarray) -> np.ndarray:
    """A row per window: each channel's lag means, and the level and the slope of its straight line."""
    time = np.linspace(-1, 1, X.shape[-1], dtype=X.dtype)
    line = np.stack([X.mean(-1), (X * time).sum(-1) / (time @ time)], -1)
    return np.concatenate([lag_means(X, FEATURE_BLOCKS), line], -1).reshape(len(X), -1)
