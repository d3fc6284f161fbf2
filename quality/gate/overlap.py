"""Find windows that share samples. They resemble each other more than real windows usually do."""

import numpy as np

from augment.core.parallel import kernel

# Less shared than this hardly moves a distance, and short runs can match by chance.
MIN_SHARE = 1 / 8
KEY_BITS = 14


def overlaps(X: np.ndarray) -> np.ndarray:
    """The (n, n) mask of pairs in which one window starts within the other, or equals it."""
    X = np.ascontiguousarray(X, np.float32)
    shifts = X.shape[-1] - max(int(MIN_SHARE * X.shape[-1]), 2) + 1
    # A hash of each two samples finds the few windows that can start there. Adding 0 makes -0 the same as 0.
    bits = (X[:, 0] + np.float32(0)).view(np.uint32)
    keys = (bits[:, :shifts] * np.uint32(2654435761) + bits[:, 1 : shifts + 1]) * np.uint32(2246822519) >> (
        32 - KEY_BITS
    )
    first, following, found = (
        np.full(2**KEY_BITS, -1),
        np.empty(len(X), int),
        np.zeros((len(X), len(X)), bool),
    )
    for row, key in enumerate(keys[:, 0]):
        first[key], following[row] = row, first[key]
    _starts_within(X, keys, first, following, found)
    return found | found.T


@kernel
def _starts_within(
    X: np.ndarray, keys: np.ndarray, first: np.ndarray, following: np.ndarray, found: np.ndarray
) -> None:
    """Mark each `found[a, b]`. `first` and `following` list the windows that start with each key."""
    channels, length = X.shape[1], X.shape[2]
    for b in range(len(X)):
        for shift in range(keys.shape[1]):
            a = first[keys[b, shift]]
            while a >= 0:
                matched, varied = 0, shift == 0
                while not found[a, b] and matched < channels * (length - shift):
                    t, c = matched // channels, matched % channels
                    if X[a, c, t] != X[b, c, t + shift]:
                        break
                    matched, varied = matched + 1, varied or X[a, c, t] != X[a, c, 0]
                # Cycles that start and end at rest match without having been cut from one stretch.
                if varied and matched == channels * (length - shift):
                    found[a, b] = True
                a = following[a]
