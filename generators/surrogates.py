"""Blends of real neighbours with Gaussian weights. The networks put learned weights in their place."""

from typing import Any, Self

import numpy as np

from augment.core.parallel import in_threads
from augment.data.context import Label
from augment.generators.base import Conditions, Generator, Key, anchor_first
from augment.generators.codecs.neighbourhoods import Examples, Sampler, gaussian_codes
from augment.generators.codecs.process import ProcessCodec
from augment.generators.codecs.tones import ToneCodec, vibration_codec
from augment.generators.codecs.vibration import VibrationCodec
from augment.generators.noise.generator import donors_of
from augment.generators.noise.trajectories import Donor
from augment.generators.samples import Samples, join

Codec = ToneCodec | VibrationCodec | ProcessCodec


class Surrogates(Generator):
    """A network extends this by writing `learn` and `sampler`."""

    def fit(self, *data: Any, seed: int = 0, **options: Any) -> Self:
        super().fit(*data, seed=seed, **options)
        rngs = dict(zip(self.codecs, np.random.default_rng([seed, 2]).spawn(len(self.codecs)), strict=True))
        in_threads(lambda key: self.codecs[key].calibrate(self.sampler(key, rngs[key]), rngs[key]), rngs)
        return self

    def prepare(self, rng: np.random.Generator) -> None:
        X, self.members = self.measured(), self.groups()
        donors = donors_of(X, self.members) if self.context.kind == "process" else {}
        self.codecs: dict[Key, Codec] = {}
        for key, rows in self.members.items():
            spare = X[(self.y == key[0]) & (self.clusters != key[1])]
            self.codecs[key] = self.codec(X[rows], spare, donors.get(key), rng)

    def codec(self, X: np.ndarray, spare: np.ndarray, donor: Donor | None, rng: np.random.Generator) -> Codec:
        return (
            vibration_codec(X, rng)
            if self.context.kind == "vibration"
            else ProcessCodec(X, spare, donor, rng)
        )

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        parts = [self._draw_cluster(key, n, rng) for key, n in self.shares(label, count, rng).items()]
        return join(parts).take(rng.permutation(count))

    def measured(self) -> np.ndarray:
        """The windows that the codecs see."""
        return self.X

    def examples(self, rng: np.random.Generator) -> dict[Key, Examples]:
        """The codes of each cluster's real signals, for a network to learn from."""
        jobs = zip(self.codecs.values(), rng.spawn(len(self.codecs)), strict=True)
        return dict(zip(self.codecs, in_threads(lambda job: job[0].examples(job[1]), jobs), strict=True))

    def sampler(self, key: Key, rng: np.random.Generator) -> Sampler:
        """What gives one cluster its codes."""
        return lambda guides, anchors: gaussian_codes(len(guides), rng)

    def _draw_cluster(self, key: Key, count: int, rng: np.random.Generator) -> Samples:
        members = self.members[key]
        anchors = np.resize(rng.permutation(len(members)), count)
        X = self.codecs[key].draw(anchors, self.sampler(key, rng), rng)
        return self.children(X, anchor_first(members, anchors))
