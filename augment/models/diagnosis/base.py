"""What every diagnosis method takes and keeps."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from augment.data.context import Label
from augment.data.windows import Windows
from augment.models.base import BaseMethod, BaseTask, State
from augment.models.preprocessing import Preprocessor


class Labelled(NamedTuple):
    windows: Windows
    y: np.ndarray  # positions in the task's classes


@dataclass(frozen=True)
class Task(BaseTask):
    """`target` never has labels. Those that the user does know of it come apart, in `labelled_target`."""

    source: Labelled
    target: Windows | None
    labelled_target: Labelled | None
    pretrained: Method | None = None
    parts: Mapping[str, str] = field(default_factory=dict)
    false_alarms: float | None = None  # the share of healthy windows that may be called faulty

    @property
    def known(self) -> list[Labelled]:
        return [self.source] if self.labelled_target is None else [self.source, self.labelled_target]


@dataclass
class Method(BaseMethod, ABC):
    name: str
    preprocessor: Preprocessor
    classes: list[Label]
    healthy: int | None  # its position in `classes`
    network: Any = None  # the user's own feature extractor

    limits_false_alarms: ClassVar = False  # whether it honours `Task.false_alarms` by itself

    def part[Part: Method](self, kind: type[Part], name: str, state: State | None = None) -> Part:
        """Another method for the same classes, as a member of this one."""
        shared = self.preprocessor, self.classes, self.healthy, self.network
        return kind(name, *shared, device=self.device, state=state or {})

    @abstractmethod
    def fit(self, task: Task) -> None:
        """Fill `state`."""

    @abstractmethod
    def predict(self, windows: Windows) -> np.ndarray:
        """The (n, classes) probabilities. Each row depends on its own window alone."""

    def posterior(self, windows: Windows) -> np.ndarray:
        """`predict`, which counts all classes alike, under the user's prior odds, if there are any."""
        weighted = self.predict(windows) * self.state.get("priors", 1)
        return weighted / weighted.sum(1, keepdims=True)


def balancing_weights(y: np.ndarray) -> np.ndarray:
    """Weights of mean 1 under which every class counts alike."""
    weights = 1 / np.bincount(y)[y]
    return weights / weights.mean()
