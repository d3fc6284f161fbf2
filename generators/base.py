"""What every generator takes and returns."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from quality.context import Context, Label
from quality.progress import Progress, silent

NO_PARENT = -1


@dataclass(frozen=True)
class Samples:
    """New windows, each with its label, speed, cluster and parents."""

    X: np.ndarray
    y: np.ndarray
    rpm: np.ndarray
    cluster: np.ndarray
    parents: np.ndarray  # (n, k) rows of the fitted windows, the closest kin first, padded with NO_PARENT

    def take(self, rows: np.ndarray) -> "Samples":
        return Samples(self.X[rows], self.y[rows], self.rpm[rows], self.cluster[rows], self.parents[rows])


class Generator(ABC):
    """Makes new windows of each class. Subclasses are dataclasses, so that their fields can be saved."""

    @classmethod
    @abstractmethod
    def fit(
        cls,
        X: np.ndarray,
        y: np.ndarray,
        context: Context,
        *,
        clusters: np.ndarray,
        rng: np.random.Generator,
        device: str = "cpu",
        progress: Progress = silent,
    ) -> Self:
        """Learn from the windows of all classes. `clusters` numbers the clusters within each class."""

    @abstractmethod
    def draw(self, label: Label, count: int, rng: np.random.Generator) -> Samples:
        """Make exactly `count` windows of one class, in random order."""

    def sample(self, counts: Mapping[Label, int], rng: np.random.Generator) -> Samples:
        """Make exactly the number of windows asked for of each class."""
        return join([self.draw(label, count, rng) for label, count in counts.items() if count])


def join(parts: list[Samples]) -> Samples:
    return Samples(
        np.concatenate([part.X for part in parts]),
        np.concatenate([part.y for part in parts]),
        np.concatenate([part.rpm for part in parts]),
        np.concatenate([part.cluster for part in parts]),
        stack_parents([part.parents for part in parts]),
    )


def stack_parents(tables: list[np.ndarray]) -> np.ndarray:
    """Join tables of parents that differ in width."""
    width = max(table.shape[1] for table in tables)
    return np.concatenate(
        [np.pad(table, ((0, 0), (0, width - table.shape[1])), constant_values=NO_PARENT) for table in tables]
    )


def apportion(count: int, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Split `count` in proportion to `sizes`. The parts sum exactly, and chance decides the rounding."""
    edges = (count * np.cumsum(sizes) + rng.integers(sizes.sum())) // sizes.sum()
    return np.diff(edges, prepend=0)
