"""Windows from what the codecs measure, with Gaussian noise for all that varies around it."""

import numpy as np

from generators.base import Conditions, Generator
from generators.codecs.cluster import ClusterModel, Shaper
from generators.codecs.courses import ENOUGH_WINDOWS
from generators.samples import Samples, join
from quality.compiled import in_threads
from quality.context import Label
from quality.views import channel_spread, nonzero

MAX_MEMBERS = 64
MEMBER_VALUES = 2**19

Key = tuple[Label, int]


class Surrogates(Generator):
    """The GANs without their networks, which they extend by writing `learn` and `shaper`."""

    def prepare(self, rng: np.random.Generator) -> None:
        most = int(np.clip(MEMBER_VALUES // self.X[0].size, ENOUGH_WINDOWS, MAX_MEMBERS))
        self.members = {key: rng.permutation(rows)[:most] for key, rows in self.groups().items()}
        X, donors = self.measured(), _donors(self.measured(), self.members)

        def measure(key: Key) -> ClusterModel:
            return ClusterModel(
                X[self.members[key]], self.context.kind, None if donors[key] is None else X[donors[key]]
            )

        self.models = dict(zip(self.members, in_threads(measure, self.members), strict=True))

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        parts = [self._draw_cluster(key, n, rng) for key, n in self.shares(label, count, rng).items()]
        return join(parts).take(rng.permutation(count))

    def measured(self) -> np.ndarray:
        """The windows that the codecs see."""
        return self.X

    def shaper(self, key: Key) -> Shaper:
        """What turns one cluster's Gaussian noise into departures."""
        return lambda noise, guides, anchors: noise

    def _draw_cluster(self, key: Key, count: int, rng: np.random.Generator) -> Samples:
        members = self.members[key]
        X, anchors = self.models[key].draw(count, rng, self.shaper(key))
        return self.children(X, members[(anchors[:, None] + np.arange(len(members))) % len(members)])


def _donors(X: np.ndarray, members: dict[Key, np.ndarray]) -> dict[Key, np.ndarray | None]:
    """For each small cluster, the rows of the large one, of any class, at the nearest operating point."""
    levels = X.mean(-1, dtype=np.float64) / nonzero(channel_spread(X)).T
    large = [rows for rows in members.values() if len(rows) >= ENOUGH_WINDOWS]

    def nearest_to(rows: np.ndarray) -> np.ndarray | None:
        return min(
            large,
            key=lambda other: np.linalg.norm(levels[other].mean(0) - levels[rows].mean(0)),
            default=None,
        )

    return {key: nearest_to(rows) if len(rows) < ENOUGH_WINDOWS else None for key, rows in members.items()}
