"""What every regression method takes and keeps. Windows and values come to it in standard units."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from augment.models.base import BaseMethod, BaseTask

FOLDS = 4
MIN_VALUES = 2 * FOLDS
# All the target's values count this much beside all the source's, as in a network's batch.
TARGET_WEIGHT = 0.5


class Labelled(NamedTuple):
    """In the order of time, where that is known."""

    X: np.ndarray
    value: np.ndarray

    def take(self, rows: np.ndarray | slice) -> Labelled:
        return Labelled(self.X[rows], self.value[rows])


@dataclass(frozen=True)
class Task(BaseTask):
    known: list[Labelled]  # the source, and then the labelled target if there is one
    target: np.ndarray | None

    def seen_as(self, view: Callable[[np.ndarray], np.ndarray]) -> list[Labelled]:
        return [Labelled(view(own.X), own.value) for own in self.known]


@dataclass
class Method(BaseMethod, ABC):
    name: str

    @abstractmethod
    def fit(self, task: Task) -> None:
        """Fill `state`."""

    @abstractmethod
    def predict(self, X: np.ndarray) -> np.ndarray:
        """A value per window, which depends on that window alone."""


def pooled(sets: list[Labelled]) -> tuple[np.ndarray, ...]:
    """All inputs, values and weights. A target window never counts for less than one of the source."""
    counts = np.array([len(own.value) for own in sets])
    weights = np.maximum(TARGET_WEIGHT * counts[0] / counts, 1)
    weights[0] = 1
    return *map(np.concatenate, zip(*sets, strict=True)), weights.repeat(counts)


def blocked_folds(sets: list[Labelled]) -> Iterator[tuple[list[Labelled], Labelled]]:
    """The sets to train on, and a block that was held out of the target, or of the source if the target is tiny.

    Blocks are stretches of time, since neighbouring windows give each other's values away.
    """
    judged = len(sets) - 1 if len(sets[-1].value) >= MIN_VALUES else 0
    block = np.arange(len(sets[judged].value)) * FOLDS // len(sets[judged].value)
    for held in range(FOLDS):
        rest = [own.take(block != held) if k == judged else own for k, own in enumerate(sets)]
        yield rest, sets[judged].take(block == held)
