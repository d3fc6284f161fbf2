"""The default: a linear denoising autoencoder, which has a closed form and needs no torch."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from augment.models.detection.base import Scorer, Task

COMPONENTS = 48
# The variance of the noise that it learns to remove. Only patterns that many values share stand above it.
NOISE = 10.0


class Linear(Scorer):
    """Each principal component is rebuilt in part. PCA rebuilds it whole, and so misses any move along it."""

    def fit(self, profiles: np.ndarray, task: Task) -> None:
        F = profiles.reshape(len(profiles), -1)
        _, sizes, axes = randomized_svd(F, min(COMPONENTS, *F.shape), random_state=task.rng.integers(2**31))
        variances = np.square(sizes) / len(F)
        self.state["axes"] = (axes.T * np.sqrt(variances / (variances + NOISE))).astype(np.float32)

    def errors(self, profiles: np.ndarray) -> np.ndarray:
        return np.square(self.residuals(profiles)).mean(-1)

    def residuals(self, profiles: np.ndarray) -> np.ndarray:
        axes = self.state["axes"]
        return profiles - (profiles.reshape(len(profiles), -1) @ axes @ axes.T).reshape(profiles.shape)
