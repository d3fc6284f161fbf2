"""Process windows that keep a real trajectory, and draw their level and noise afresh."""

from dataclasses import replace
from functools import cache

import numpy as np

from augment.core.parallel import in_threads
from augment.data.context import Label
from augment.data.schema import NO_PARENT
from augment.generators.base import Conditions, Generator, Key, anchor_first
from augment.generators.noise.model import NoiseModel
from augment.generators.noise.trajectories import ENOUGH_WINDOWS, Donor
from augment.generators.samples import Samples, join
from augment.generators.transforms.timing import TimeWarp
from augment.quality.gate.copies import Originals
from augment.signal.spectra import channel_spread, nonzero

MAX_MEMBERS = 64
MEMBER_VALUES = 2**19
RETIMINGS = (0.1, 0.2, 0.4, 0.4)


class FreshNoise(Generator):
    def prepare(self, rng: np.random.Generator) -> None:
        most = int(np.clip(MEMBER_VALUES // self.X[0].size, ENOUGH_WINDOWS, MAX_MEMBERS))
        self.members = {key: rng.permutation(rows)[:most] for key, rows in self.groups().items()}
        self.originals = {label: Originals(self.X[self.y == label]) for label in self.labels}
        donors = donors_of(self.X, self.members)

        def measure(key: Key) -> NoiseModel:
            return NoiseModel(self.X[self.members[key]], donors.get(key))

        self.models = dict(zip(self.members, in_threads(measure, self.members), strict=True))

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        parts = [self._draw_cluster(key, n, rng) for key, n in self.shares(label, count, rng).items()]
        made = join(parts).take(rng.permutation(count))
        return replace(made, X=retimed(made.X, self.originals[label], rng))

    def _draw_cluster(self, key: Key, count: int, rng: np.random.Generator) -> Samples:
        members = self.members[key]
        X, anchors = self.models[key].draw(count, rng)
        return self.children(X, anchor_first(members, anchors))


def retimed(made: np.ndarray, originals: Originals, rng: np.random.Generator) -> np.ndarray:
    """Where windows differ in timing, a trajectory with fresh noise is still a copy. Move its events."""
    X, rows = made.copy(), np.arange(len(made))
    for spread in RETIMINGS:
        rows = rows[originals.copied_by(X[rows], np.full((len(rows), 1), NO_PARENT))]
        if not len(rows):
            break
        X[rows] = TimeWarp(max_spread=spread, knots=2)(made[rows], rng)
    return X


def donors_of(X: np.ndarray, members: dict[Key, np.ndarray]) -> dict[Key, Donor]:
    """For each small cluster, the large one, of any class, at the nearest operating point."""
    levels = X.mean(-1, dtype=np.float64) / nonzero(channel_spread(X)).T
    centres = {key: levels[rows].mean(0) for key, rows in members.items()}
    large = [key for key, rows in members.items() if len(rows) >= ENOUGH_WINDOWS]
    donor = cache(lambda key: Donor(X[members[key]]))

    def nearest_to(key: Key) -> Key:
        return min(large, key=lambda other: float(np.linalg.norm(centres[other] - centres[key])))

    return {key: donor(nearest_to(key)) for key in members if large and key not in large}
