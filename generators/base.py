"""What every generator shares. A subclass writes `draw`, and `prepare` or `learn` if it needs them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from augment.core.errors import InputError
from augment.core.progress import Progress, silent
from augment.data.context import MIN_VIBRATION_LENGTH, Context, Kind, Label
from augment.data.instruments import Instruments
from augment.generators.methods import Options
from augment.generators.samples import Columns, Samples, join
from augment.generators.speeds import SpeedResponse
from augment.generators.transforms.base import Changed, Step

SURPLUS = (100, 500)

Conditions = Mapping[str, tuple[float, float]]  # The range to cover of `rpm`, or of another number.
Counts = Mapping[Label, int]
Key = tuple[Label, int]  # a class, and one of its clusters
Weights = dict[str, np.ndarray]


class Generator(ABC):
    """Makes new windows of each class. Only `weights` are saved; the rest is measured again from the seed."""

    takes_conditions = False  # numbers such as load, and the speed of process data
    takes_unlabelled = False
    clustered_kinds: tuple[Kind, ...] = ()  # It measures each cluster of these kinds of data, even unasked.

    recipe: Sequence[str] = ()  # What it chose to vary or keep, and why.

    def __init__(self, options: Options | None = None) -> None:
        self.options = options or Options()

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        context: Context,
        *,
        clusters: np.ndarray | None = None,
        seed: int = 0,
        weights: Weights | None = None,
        unlabelled: np.ndarray | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Learn from all classes. `clusters` are numbered within each, and `weights` stand in for training.

        `unlabelled` windows serve pre-training only.
        """
        if context.kind == "vibration" and X.shape[-1] < MIN_VIBRATION_LENGTH:
            raise InputError(
                f"vibration needs windows of {MIN_VIBRATION_LENGTH} samples or more, and these have "
                f"{X.shape[-1]}; use a longer --window, or --kind process"
            )
        self.X, self.y, self.context = X.astype(np.result_type(X, np.float32), copy=False), y, context
        self.rpm, self.clusters = (
            context.speeds(len(X)),
            np.zeros(len(X), int) if clusters is None else clusters,
        )
        self.instruments, self.unlabelled = (
            Instruments.fit(X),
            self.X[:0] if unlabelled is None else unlabelled,
        )
        measuring, learning = np.random.default_rng(seed).spawn(2)
        self.prepare(measuring)
        self.weights = self.learn(learning, progress) if weights is None else weights
        return self

    def sample(
        self, counts: Counts, rng: np.random.Generator, conditions: Conditions | None = None
    ) -> Samples:
        """Make exactly the number of windows asked for of each class, each class in random order."""
        conditions, parts = conditions or {}, []
        for label, count in filter(lambda item: item[1], counts.items()):
            made = self.draw(label, count, rng, conditions)
            if "rpm" in conditions and self.context.kind == "vibration" and "speed_ratio" not in made.changes:
                made = self.at_speed(made, spread_over(conditions["rpm"], made.rpm, rng) / made.rpm, rng)
            parts.append(replace(made, X=self.as_recorded(made.X)))
        return join(parts)

    @property
    def labels(self) -> list[Label]:
        """The classes that it makes windows of."""
        return np.unique(self.y).tolist()

    def default_counts(self, counts: Counts, levelling: Counts, conditions: Conditions) -> Counts:
        """How many windows to add if the user names no count. `levelling` would bring the classes level."""
        return with_surplus(levelling, counts) if conditions else levelling

    def prepare(self, rng: np.random.Generator) -> None:  # noqa: B027 (optional)
        """Measure what drawing needs."""

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        """Train networks, if there are any."""
        return {}

    @abstractmethod
    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        """Make `count` windows of one class. Speed may be left to `sample`."""

    def as_recorded(self, X: np.ndarray) -> np.ndarray:
        return self.instruments.report(X)

    def children(self, X: np.ndarray, parents: np.ndarray, changes: Columns | None = None) -> Samples:
        """Windows that take their label, speed and cluster from the first of their parents."""
        kin = parents[:, 0]
        return Samples(X, self.y[kin], self.rpm[kin], self.clusters[kin], parents, changes or {})

    def transform(self, made: Samples, step: Step, rng: np.random.Generator) -> Samples:
        return self.recorded(made, step.change(made.X, rng))

    def recorded(self, made: Samples, changed: Changed) -> Samples:
        """The changed windows, with the parameters of the change and the healthy window that it used, if any."""
        (X, changes), parents = changed, made.parents
        if "donor" in changes:
            donors = np.nan_to_num(changes.pop("donor"), nan=-1).astype(int)
            parents = np.c_[parents, np.append(np.flatnonzero(self.y == self.context.healthy), -1)[donors]]
        # Stretched vibration has the impacts of a slower shaft.
        stretch = changes.get("stretch", 1) if self.context.kind == "vibration" else 1
        rpm = made.rpm * changes.get("speed_ratio", 1) / stretch
        return replace(made, X=X, rpm=rpm, parents=parents, changes={**made.changes, **changes})

    @cached_property
    def speed_response(self) -> SpeedResponse:
        return SpeedResponse.fit(self.X, self.y, self.context)

    def at_speed(self, made: Samples, ratios: np.ndarray, rng: np.random.Generator) -> Samples:
        analysis = self.speed_response.analyse(made.X, made.rpm)
        return self.recorded(made, analysis.at_speed(np.arange(len(ratios)), ratios, rng))

    def groups(self) -> dict[Key, np.ndarray]:
        """The rows of each cluster of each class."""
        keys = sorted(set(zip(self.y.tolist(), self.clusters.tolist(), strict=True)))
        return {key: np.flatnonzero((self.y == key[0]) & (self.clusters == key[1])) for key in keys}

    def shares(self, label: Label, count: int, rng: np.random.Generator) -> dict[Key, int]:
        """Split a count over a class's clusters by their size. The parts sum exactly, and none is 0."""
        numbers, sizes = np.unique(self.clusters[self.y == label], return_counts=True)
        edges = (count * np.cumsum(sizes) + rng.integers(sizes.sum())) // sizes.sum()
        parts = zip(numbers.tolist(), np.diff(edges, prepend=0).tolist(), strict=True)
        return {(label, number): n for number, n in parts if n}


def spread_over(bounds: tuple[float, float], own: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Values that cover a range evenly, in the order of the `own` values, so that each changes little."""
    ranks = np.lexsort([rng.random(len(own)), own]).argsort()
    return bounds[0] + (bounds[1] - bounds[0]) * (ranks + rng.random(len(own))) / len(own)


def anchor_first(members: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """The parents of windows that learned from all `members`: each one's anchor, and then the others."""
    return members[(anchors[:, None] + np.arange(len(members))) % len(members)]


def with_surplus(levelling: Counts, counts: Counts) -> Counts:
    """Add to the largest class too. If only faults were varied, a classifier could learn that varied means faulty."""
    surplus = int(np.clip(max(counts.values()), *SURPLUS))
    return {label: count + surplus for label, count in levelling.items()}
