"""The ensemble in models of format 1, whose weights were fixed. It only predicts."""

from functools import cached_property

import numpy as np
from scipy.special import softmax

from augment.data.windows import Windows
from augment.models.diagnosis.base import Method, Task
from augment.models.diagnosis.deep import Deep
from augment.models.diagnosis.fault_frequencies import Lines
from augment.models.diagnosis.shallow import OnFeatures
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.signal.spectra import pooled

WEIGHTS = {
    "vibration": (1.0, 0.6),
    "process": (0.2, 1.0),
}  # of the networks, and of the classifier on features
LINES_WEIGHT, FOREIGN_WEIGHT, FOREIGN_DISTANCE = 2.0, 0.02, 1.4
PROBABILITY_FLOOR, SIMULATED_SHARE, SPECTRUM_BANDS = 0.01, 0.3, 64


class FixedEnsemble(Method):
    def fit(self, task: Task) -> None:
        raise TypeError("models of format 1 are only read")

    def predict(self, windows: Windows) -> np.ndarray:
        networks, features, lines = self.members
        learned = np.mean([own.predict(windows) for own in networks], 0), features.predict(windows)
        scores = np.tensordot(WEIGHTS[self.preprocessor.kind], [self._log(own) for own in learned], 1)
        scores[self._from_another_machine(windows) & lines.applies(windows)] *= FOREIGN_WEIGHT
        return softmax(scores + LINES_WEIGHT * np.log(lines.predict(windows)), axis=-1)

    @cached_property
    def members(self) -> tuple[list[Deep], OnFeatures, Lines]:
        return (
            [self.part(Deep, "source-only", own) for own in (self.state, *self.state["other_networks"])],
            self.part(OnFeatures, "features", self.state["on_features"]),
            self.part(Lines, self.name, self.state["lines"]),
        )

    def _log(self, probabilities: np.ndarray) -> np.ndarray:
        faulty = 1 if self.healthy is None else 1 - probabilities[:, self.healthy, None]
        least = SIMULATED_SHARE * faulty * self.state["simulated"]
        return np.log(np.maximum(probabilities, least) + PROBABILITY_FLOOR)

    def _from_another_machine(self, windows: Windows) -> np.ndarray:
        own = self.preprocessor
        if "spectra" not in self.state:
            return np.ones(len(windows), bool)
        if (
            own.rate_ratio(windows) == 1
            and windows.geometry in (None, own.geometry)
            and not self.state["foreign_target"]
        ):
            return np.zeros(len(windows), bool)
        spectra = pooled(self.members[1].describe(windows).astype(float), SPECTRUM_BANDS * len(own.unit))
        distances = squared_distances(spectra, self.state["spectra"].astype(float)).min(1)
        return distances > FOREIGN_DISTANCE**2 * spectra.shape[1]
