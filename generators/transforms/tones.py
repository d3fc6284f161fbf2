"""Change a known tone apart from the rest of the signal, which would smear it."""

from dataclasses import dataclass

import numpy as np

from augment.generators.transforms.base import Changed, Step
from augment.signal.arrays import dc_and_ac
from augment.signal.harmonics import harmonic_waves, harmonic_weights

HARMONICS = 4


@dataclass(frozen=True, kw_only=True)
class ToneChange(Step):
    """For one batch of arrays. Each window's tone and its first harmonics start again at a random phase.

    All channels share that phase, so the balance between them stays. Frequencies are in cycles a sample.
    """

    frequency: np.ndarray
    new_frequency: np.ndarray
    gain: np.ndarray | float = 1.0
    rest: Step | None = None  # what happens to everything else

    def change(self, X: np.ndarray, rng: np.random.Generator) -> Changed:
        times, phase = np.arange(X.shape[-1]), rng.random(len(X))
        rest, weights = without_harmonics(X, self.frequency)
        rest, changes = self.rest.change(rest, rng) if self.rest else (rest, {})
        waves = harmonic_waves(self.new_frequency, HARMONICS, times + (phase / self.new_frequency)[:, None])
        tones = (weights * np.reshape(self.gain, (-1, 1, 1)).astype(X.dtype)) @ waves
        return Changed(rest + tones, changes | {"tone_phase": phase})


def without_harmonics(X: np.ndarray, frequency: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What is left of each window beside its tone, and the weights of the harmonics that were taken out."""
    waves = harmonic_waves(frequency, HARMONICS, np.arange(X.shape[-1]))
    weights = harmonic_weights(dc_and_ac(X)[1], waves)
    return X - weights @ waves, weights
