"""Diagnose a bearing by which fault frequency its impacts have. That holds on machines never seen."""

import numpy as np
from scipy.special import softmax

from augment.core.errors import InputError
from augment.core.parallel import in_threads
from augment.data.windows import Windows
from augment.models.diagnosis.base import Method, Task
from augment.signal.bearing import Geometry, fault_named_by
from augment.signal.fault_frequencies import (
    FAULTS,
    Demodulation,
    adjacent_bands,
    line_strengths,
    overlapping_bands,
)

# By the format of the model: the search, the strength at which a peak is as likely real as not, and the log odds
# for each unit beyond. Both are set by white noise's scores: about 6.5 standard deviations, and 0.8 for each.
SEARCHES = {
    1: (Demodulation(adjacent_bands, 3, 4.5), 0.45, 12),
    2: (Demodulation(overlapping_bands, 5, 7.2), 0.28, 20),
}
# The share of recorded faults of each kind that show no peak. A ball's defect often faces away from both races.
HIDDEN_SHARE = {"outer": 0.15, "inner": 0.15, "ball": 0.6}
# Physics and the training windows have equal weight in which fault frequency a class shows.
PRIOR_SHARE = 0.5
WINDOWS_PER_CLASS = 128
CHUNK_VALUES = 2**17


class Lines(Method):
    """Each class has a probability of showing no fault frequency, and of showing each one."""

    def fit(self, task: Task) -> None:
        if self.name == "lines" and not self.applies(task.source.windows).all():
            raise InputError(
                "lines needs vibration with --rate, --rpm and --bearing, and labels such as inner or outer"
            )
        self.state["search"] = max(SEARCHES)
        seen: list[list[np.ndarray]] = [[] for _ in self.classes]
        for windows, y in task.known:
            for k in np.unique(y):
                own = windows[task.rng.permutation(np.flatnonzero(y == k))[:WINDOWS_PER_CLASS]]
                seen[k] += list(self._patterns(own)[self.applies(own)])
        priors = np.array([_expected_pattern(str(label)) for label in self.classes])
        shown = np.array([np.mean(own, 0) if own else prior for own, prior in zip(seen, priors, strict=True)])
        self.state["chances"] = PRIOR_SHARE * priors + (1 - PRIOR_SHARE) * shown + 1e-3

    def predict(self, windows: Windows) -> np.ndarray:
        likelihood = np.where(
            self.applies(windows)[:, None], self._patterns(windows) @ self.state["chances"].T, 1
        )
        return likelihood / likelihood.sum(1, keepdims=True)

    def applies(self, windows: Windows) -> np.ndarray:
        """Which windows have a known rate, speed and bearing, for a model whose labels name bearing faults."""
        named = any(fault_named_by(str(label)) in FAULTS for label in self.classes)
        known = named and all(self._bearing_and_rate(windows)) and self.preprocessor.kind == "vibration"
        return (windows.speeds > 0) & known

    def _bearing_and_rate(self, windows: Windows) -> tuple[Geometry | None, float | None]:
        return windows.geometry or self.preprocessor.geometry, windows.rate or self.preprocessor.rate

    def _patterns(self, windows: Windows) -> np.ndarray:
        """The (n, 1 + faults) probability of no fault frequency, and of each one."""
        rows, strengths = np.flatnonzero(self.applies(windows)), np.zeros((len(windows), len(FAULTS)))
        geometry, rate = self._bearing_and_rate(windows)
        how, clear, sharpness = SEARCHES[self.state.get("search", 1)]
        if len(rows) and geometry and rate:
            X, turns = self.preprocessor.in_order(windows), windows.speeds / 60 * windows.X.shape[-1] / rate
            chunks = np.array_split(rows, min(len(rows) * X[0].size // CHUNK_VALUES + 1, len(rows)))
            strengths[rows] = np.concatenate(
                in_threads(lambda own: line_strengths(X[own], turns[own], geometry, how), chunks)
            )
        return softmax(np.c_[np.zeros(len(windows)), sharpness * (strengths - clear)], axis=-1)


def _expected_pattern(label: str) -> list[float]:
    fault = fault_named_by(label)
    hidden = HIDDEN_SHARE.get(fault or "", 1.0)
    return [hidden, *((1 - hidden) * (fault == name) for name in FAULTS)]
