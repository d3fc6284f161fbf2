"""What every detection method takes and keeps."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from augment.data.windows import Windows
from augment.models.diagnosis.base import State
from augment.models.preprocessing import Preprocessor


@dataclass(frozen=True)
class Lesson:
    healthy: Windows
    faults: Windows | None
    rng: np.random.Generator
    steps: int | None = None


@dataclass
class Scorer(ABC):
    """One model of healthy windows. It works on their profiles, which are shaped (n, channels, values)."""

    preprocessor: Preprocessor
    device: str = "cpu"
    state: State = field(default_factory=dict)

    @classmethod
    def prepare_faults(
        cls, faults: Windows, device: str, steps: int | None, rng: np.random.Generator
    ) -> Windows:
        """Work on the known faults that all of a detector's models can share."""
        return faults

    @abstractmethod
    def fit(self, profiles: np.ndarray, lesson: Lesson) -> None:
        """Add to `state`, from the profiles of the lesson's healthy windows."""

    @abstractmethod
    def errors(self, profiles: np.ndarray) -> np.ndarray:
        """Each channel's part of each window's score, never below 0."""
