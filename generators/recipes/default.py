"""The default generator. It picks the recipe for the kind of data, which then fits itself to the windows."""

import logging

import numpy as np

from augment.data.context import Label
from augment.generators.base import Conditions, Counts, Generator, with_surplus
from augment.generators.recipes.process import ProcessRecipe
from augment.generators.recipes.vibration import VibrationRecipe
from augment.generators.samples import Samples

log = logging.getLogger("augment")


class DefaultRecipe(Generator):
    clustered_kinds = ("process",)

    def default_counts(self, counts: Counts, levelling: Counts, conditions: Conditions) -> Counts:
        return with_surplus(levelling, counts)

    def prepare(self, rng: np.random.Generator) -> None:
        kind = VibrationRecipe if self.context.kind == "vibration" else ProcessRecipe
        self.fitted = kind().fit(
            self.X, self.y, self.context, clusters=self.clusters, seed=int(rng.integers(2**32))
        )
        self.recipe = self.fitted.recipe
        log.info("Recipe:" + "".join(f"\n  {choice}" for choice in self.recipe))

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        return self.fitted.draw(label, count, rng, conditions)
