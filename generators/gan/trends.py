"""How each channel's level and loudness follow numbers such as load, within a class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from augment.signal.arrays import dc_and_ac, rms
from augment.signal.spectra import nonzero


@dataclass(frozen=True)
class Trends:
    """(numbers, channels) slopes that all classes share, so that one seen at a single load can borrow them."""

    level: np.ndarray
    log_loudness: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, y: np.ndarray, numbers: np.ndarray) -> Self:
        same_class = y[:, None] == y

        def slopes(values: np.ndarray) -> np.ndarray:
            causes, effects = (
                v - same_class @ v / same_class.sum(1, keepdims=True) for v in (numbers, values - values[0])
            )
            return np.linalg.solve(causes.T @ causes + 1e-6 * np.eye(causes.shape[1]), causes.T @ effects)

        level, ac = dc_and_ac(X.astype(np.float64))
        return cls(slopes(level[..., 0]), slopes(np.log(nonzero(rms(ac)[..., 0]))))

    def move(self, X: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The windows after each number has changed by its (n, numbers) steps."""
        gain, shift = np.expm1(steps @ self.log_loudness), steps @ self.level
        return X + gain[..., None] * dc_and_ac(X)[1] + shift[..., None]
