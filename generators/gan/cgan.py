"""A conditional GAN: one pair of networks for all classes, told the class and numbers such as speed and load."""

from dataclasses import replace

import numpy as np

from augment.core.progress import Progress
from augment.data.context import Label
from augment.generators.base import Conditions, Weights, spread_over
from augment.generators.codecs.cluster import Shaper
from augment.generators.codecs.encoding import Encoding
from augment.generators.gan.networks import named, shape_noise
from augment.generators.gan.patches import mixed
from augment.generators.gan.training import new_players, train
from augment.generators.gan.trends import Trends
from augment.generators.samples import Samples
from augment.generators.surrogates import Key, Surrogates
from augment.signal.spectra import nonzero

STEPS = 800


class ConditionalGAN(Surrogates):
    """After Mirza and Osindero 2014, on the networks and the loop of `ClusterGAN`.

    Both networks see the conditions beside the guides. Like the codecs, `Trends` measures what a few windows
    could not teach them: how level and loudness follow each number, so that new values can be asked for.
    """

    takes_conditions, clustered_kinds = True, ("vibration", "process")

    def prepare(self, rng: np.random.Generator) -> None:
        numbers = dict(self.context.numbers)
        if np.isfinite(self.rpm).all():
            numbers["rpm"] = self.rpm
        self.names, self.values = (
            list(numbers),
            np.array(list(numbers.values()), float).reshape(-1, len(self.X)).T,
        )
        self.centre, self.unit = self.values.mean(0), nonzero(self.values.std(0))
        self.standard = (self.values - self.centre) / self.unit
        self.trends = Trends.fit(self.X, self.y, self.standard)
        super().prepare(rng)

    def measured(self) -> np.ndarray:
        return self.trends.move(self.X, -self.standard)

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        encodings = []
        for key, model in self.models.items():
            guides, departures = model.encoding
            anchors = np.arange(len(guides)) % len(self.members[key])
            encodings.append(Encoding(self._with_conditions(guides, key, anchors), departures))
        patches, steps = mixed(encodings, rng), self.options.steps or STEPS
        trained = train(
            new_players(patches, rng),
            patches,
            self.options,
            steps,
            rng,
            lambda step: progress("Training", step, steps),
        )
        return named([trained.generator])

    def shaper(self, key: Key) -> Shaper:
        return lambda noise, guides, anchors: shape_noise(
            self.weights, 0, noise, self._with_conditions(guides, key, anchors)
        )

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        made = super().draw(label, count, rng, conditions)
        own = self.values[made.parents[:, 0]]
        wanted = own.copy()
        for k, name in enumerate(self.names):
            # The speed of vibration is changed afterwards, as for every method.
            if name in conditions and (name, self.context.kind) != ("rpm", "vibration"):
                wanted[:, k] = spread_over(conditions[name], own[:, k], rng)
        moved = np.linalg.norm((wanted - own) / self.unit, axis=1)
        numbers = dict(zip(self.names, wanted.T, strict=True))
        return replace(
            made,
            X=self.trends.move(made.X, (wanted - self.centre) / self.unit),
            rpm=numbers.pop("rpm", made.rpm),
            numbers=numbers,
            changes={"condition": np.minimum(moved, 1)} if moved.any() else {},
        )

    def _with_conditions(self, guides: np.ndarray, key: Key, anchors: np.ndarray) -> np.ndarray:
        which = np.tile([key == other for other in self.members], (len(anchors), 1))
        conditions = np.c_[which, self.standard[self.members[key][anchors]]].astype(np.float32)
        return np.concatenate([guides, conditions[..., None].repeat(guides.shape[-1], -1)], 1)
