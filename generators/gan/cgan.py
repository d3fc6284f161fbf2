"""A conditional GAN: one pair of networks for all classes, told the class and numbers such as speed and load."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from augment.core.progress import Progress
from augment.data.context import Label
from augment.generators.base import Conditions, Key, Weights, spread_over
from augment.generators.gan.networks import Generators
from augment.generators.gan.training import Gan, fit_gan
from augment.generators.neural import SharedNetwork
from augment.generators.samples import Samples
from augment.nn.weights import weights_of
from augment.signal.arrays import dc_and_ac, rms
from augment.signal.spectra import nonzero


@dataclass(frozen=True)
class Trends:
    """How each channel's level and RMS follow numbers such as load, within a class.

    All classes share the (numbers, channels) slopes, so that one seen at a single load can borrow them.
    """

    level: np.ndarray
    log_rms: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, y: np.ndarray, numbers: np.ndarray) -> Self:
        same_class = y[:, None] == y
        sizes = same_class.sum(1, keepdims=True)
        causes = numbers - same_class @ numbers / sizes

        def slopes(values: np.ndarray) -> np.ndarray:
            effects = values - values[0] - same_class @ (values - values[0]) / sizes
            return np.linalg.solve(causes.T @ causes + 1e-6 * np.eye(causes.shape[1]), causes.T @ effects)

        level, ac = dc_and_ac(X.astype(np.float64))
        return cls(slopes(level[..., 0]), slopes(np.log(nonzero(rms(ac)[..., 0]))))

    def move(self, X: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The windows after each number has changed by its (n, numbers) steps."""
        gain, shift = np.expm1(steps @ self.log_rms), steps @ self.level
        return X + gain[..., None] * dc_and_ac(X)[1] + shift[..., None]


class ConditionalGAN(SharedNetwork):
    """After Mirza and Osindero 2014, on the networks and the training of `ClusterGAN`.

    Both networks see the conditions beside the guides. `Trends` measures what a few windows
    are too few to learn: how level and RMS follow each number, so that new values can be asked for.
    """

    takes_conditions, clustered_kinds = True, ("vibration", "process")
    usual_steps = 1500

    def prepare(self, rng: np.random.Generator) -> None:
        numbers = dict(self.context.numbers)
        if np.isfinite(self.rpm).all():
            numbers["rpm"] = self.rpm
        self.names = list(numbers)
        self.values = np.array(list(numbers.values()), float).reshape(-1, len(self.X)).T
        self.centre, self.unit = self.values.mean(0), nonzero(self.values.std(0))
        self.standard = (self.values - self.centre) / self.unit
        self.trends = Trends.fit(self.X, self.y, self.standard)
        super().prepare(rng)

    def measured(self) -> np.ndarray:
        return self.trends.move(self.X, -self.standard)

    @property
    def conditions(self) -> int:
        return super().conditions + len(self.names)

    def given(self, key: Key, guides: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        numbers = self.standard[self.members[key][anchors]]
        return np.concatenate([super().given(key, guides, anchors), numbers], 1, dtype=np.float32)

    def build(self, rng: np.random.Generator) -> Generators:
        return Generators.new(self.conditions, rng)

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        start, pool, steps = Gan.new(self.conditions, rng), self.pool(rng), self.steps
        gan = fit_gan(start, [pool], self.options, steps, rng, lambda n: progress("Training", n, steps))
        return weights_of(gan.generator)

    def codes(self, given: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.network.codes(0, given, rng)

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
        X, rpm = self.trends.move(made.X, (wanted - self.centre) / self.unit), numbers.pop("rpm", made.rpm)
        changes = {"condition": np.minimum(moved, 1)} if moved.any() else {}
        return replace(made, X=X, rpm=rpm, numbers=numbers, changes=changes)
