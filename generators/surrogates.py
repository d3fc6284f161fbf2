"""Windows from what the codecs measure, with Gaussian noise for all that varies around it."""

from dataclasses import replace
from functools import cache

import numpy as np

from augment.core.parallel import in_threads
from augment.data.context import Label
from augment.data.schema import NO_PARENT
from augment.generators.base import Conditions, Generator
from augment.generators.codecs.cluster import ClusterModel, Shaper
from augment.generators.codecs.trajectories import ENOUGH_WINDOWS, Donor
from augment.generators.samples import Samples, join
from augment.generators.transforms.timing import TimeWarp
from augment.quality.gate.copies import Originals
from augment.signal.spectra import channel_spread, nonzero

MAX_MEMBERS = 64
MEMBER_VALUES = 2**19
RETIMINGS = (0.1, 0.2, 0.4, 0.4)

Key = tuple[Label, int]


class Surrogates(Generator):
    """The GANs without their networks, which they extend by writing `learn` and `shaper`."""

    def prepare(self, rng: np.random.Generator) -> None:
        most = int(np.clip(MEMBER_VALUES // self.X[0].size, ENOUGH_WINDOWS, MAX_MEMBERS))
        self.members = {key: rng.permutation(rows)[:most] for key, rows in self.groups().items()}
        X, donors = self.measured(), {}
        if self.context.kind == "process":
            donors = _donors(X, self.members)
            self.originals = {label: Originals(X[self.y == label]) for label in np.unique(self.y).tolist()}

        def measure(key: Key) -> ClusterModel:
            return ClusterModel(X[self.members[key]], self.context.kind, donors.get(key))

        self.models = dict(zip(self.members, in_threads(measure, self.members), strict=True))

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        parts = [self._draw_cluster(key, n, rng) for key, n in self.shares(label, count, rng).items()]
        made = join(parts).take(rng.permutation(count))
        return made if self.context.kind == "vibration" else replace(made, X=self._retimed(made, label, rng))

    def measured(self) -> np.ndarray:
        """The windows that the codecs see."""
        return self.X

    def shaper(self, key: Key, rng: np.random.Generator) -> Shaper:
        """What turns one cluster's Gaussian noise into residuals."""
        return lambda noise, guides, anchors: noise

    def _retimed(self, made: Samples, label: Label, rng: np.random.Generator) -> np.ndarray:
        """Where windows differ in timing, a trajectory with fresh noise is still a copy. Move its events."""
        X, rows = made.X.copy(), np.arange(len(made.X))
        for spread in RETIMINGS:
            rows = rows[self.originals[label].copied_by(X[rows], np.full((len(rows), 1), NO_PARENT))]
            if not len(rows):
                break
            X[rows] = TimeWarp(max_spread=spread, knots=2)(made.X[rows], rng)
        return X

    def _draw_cluster(self, key: Key, count: int, rng: np.random.Generator) -> Samples:
        members = self.members[key]
        X, anchors = self.models[key].draw(count, rng, self.shaper(key, rng))
        return self.children(X, members[(anchors[:, None] + np.arange(len(members))) % len(members)])


def _donors(X: np.ndarray, members: dict[Key, np.ndarray]) -> dict[Key, Donor]:
    """For each small cluster, the large one, of any class, at the nearest operating point."""
    levels = X.mean(-1, dtype=np.float64) / nonzero(channel_spread(X)).T
    centres = {key: levels[rows].mean(0) for key, rows in members.items()}
    large = [key for key, rows in members.items() if len(rows) >= ENOUGH_WINDOWS]
    donor = cache(lambda key: Donor(X[members[key]]))

    def nearest_to(key: Key) -> Key:
        return min(large, key=lambda other: float(np.linalg.norm(centres[other] - centres[key])))

    return {key: donor(nearest_to(key)) for key in members if large and key not in large}
