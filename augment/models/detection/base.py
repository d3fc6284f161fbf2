"""What every detection method takes and keeps."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from augment.data.windows import Windows
from augment.models.base import BaseMethod, BaseTask
from augment.models.preprocessing import Preprocessor


@dataclass(frozen=True)
class Task(BaseTask):
    healthy: Windows
    faults: Windows | None


@dataclass
class Scorer(BaseMethod, ABC):
    """One model of healthy windows. It works on their profiles, which are shaped (n, channels, values)."""

    preprocessor: Preprocessor

    @classmethod
    def prepare_faults(
        cls, faults: Windows, device: str, steps: int | None, rng: np.random.Generator
    ) -> Windows:
        """Work on the known faults that all of a detector's models can share."""
        return faults

    @abstractmethod
    def fit(self, profiles: np.ndarray, task: Task) -> None:
        """Add to `state`, from the profiles of the task's healthy windows."""

    @abstractmethod
    def errors(self, profiles: np.ndarray) -> np.ndarray:
        """Each channel's part of each window's score, never below 0."""
