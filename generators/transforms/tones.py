"""Take a known tone apart from the rest of a signal, since a change to the whole would smear it."""

from typing import NamedTuple, Self

import numpy as np

from augment.generators.transforms.base import Changed
from augment.signal.arrays import dc_and_ac
from augment.signal.harmonics import harmonic_sum, harmonic_waves, harmonic_weights

HARMONICS = 4


class Tones(NamedTuple):
    """Each window's tone, in cycles a sample, and the weights of its first harmonics in each channel."""

    frequency: np.ndarray
    weights: np.ndarray

    @classmethod
    def split(cls, X: np.ndarray, frequency: np.ndarray) -> tuple[Self, np.ndarray]:
        """The tones, and what is left of the windows beside them."""
        waves = harmonic_waves(frequency, HARMONICS, np.arange(X.shape[-1]))
        weights = harmonic_weights(dc_and_ac(X)[1], waves)
        return cls(frequency, weights), X - weights @ waves

    def added_to(self, rest: Changed, rng: np.random.Generator) -> Changed:
        """Each starts at a random phase. All channels share it, so the balance between them stays."""
        phase = rng.random(len(rest.X))
        tones = harmonic_sum(self.weights.astype(rest.X.dtype), self.frequency, phase, rest.X.shape[-1])
        return Changed(rest.X + tones, rest.changes | {"tone_phase": phase})
