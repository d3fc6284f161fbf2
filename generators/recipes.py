"""Generators that transform real windows: by one named transform, or by the mix that measures best."""

import logging
from collections.abc import Callable

import numpy as np

from augment.core.errors import InputError
from augment.data.context import Kind, Label
from augment.generators.base import Conditions, Counts, Generator, speed_change, with_surplus
from augment.generators.samples import Samples, join
from augment.generators.surrogates import Surrogates
from augment.generators.transforms.amplitude import Drift, MagnitudeWarp, Noise, Scaling
from augment.generators.transforms.base import Step
from augment.generators.transforms.process import OperatingPoint, Severity
from augment.generators.transforms.speed import SpeedChange
from augment.generators.transforms.timing import Shift, Stretch, TickEditing, TimeWarp, WindowWarp
from augment.generators.transforms.vibration import Background, PathChange, PhaseShift, Retuning

FOR_ANY_DATA: dict[str, Step] = {
    "noise": Noise(),
    "coloured-noise": Noise(exponent=1),
    "time-warp": TimeWarp(),
    "window-warp": WindowWarp(),
    "magnitude-warp": MagnitudeWarp(),
    "stretch": Stretch(),
    "scaling": Scaling(),
    "tick-editing": TickEditing(),
    "drift": Drift(),
}
PLAIN: dict[Kind, dict[str, Step]] = {
    "vibration": FOR_ANY_DATA | {"shift": PhaseShift(), "speed": SpeedChange(), "path": PathChange()},
    "process": FOR_ANY_DATA | {"shift": Shift()},
}
WITH_HEALTHY: dict[Kind, dict[str, Callable[..., Step]]] = {
    "vibration": {"background": Background},
    "process": {"severity": Severity, "operating-point": OperatingPoint},
}
SURROGATE_SHARE = 0.5
# Some faults look like no healthy state with something added, and only their unmoved windows pass the gate.
MOVED_SHARE = 0.85

log = logging.getLogger("augment")


class Recipe(Generator):
    """Applies `steps` to the windows that `start_from` gives."""

    steps: list[Step]

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        made = self.start_from(label, count, rng)
        for step in self.steps:
            aimed = "rpm" in conditions and isinstance(step, SpeedChange)
            made = self.transform(
                made, speed_change(made.rpm, conditions["rpm"], rng) if aimed else step, rng
            )
        return made

    def start_from(self, label: Label, count: int, rng: np.random.Generator) -> Samples:
        """The class's real windows, each about equally often."""
        rows = rng.permutation(np.resize(rng.permutation(np.flatnonzero(self.y == label)), count))
        return self.children(self.X[rows], rows[:, None])

    @property
    def healthy(self) -> np.ndarray:
        return self.X[self.y == self.context.healthy]


class OneTransform(Recipe):
    def prepare(self, rng: np.random.Generator) -> None:
        name, kind = self.options.method, self.context.kind
        if name in PLAIN[kind]:
            self.steps = [PLAIN[kind][name]]
        elif name not in WITH_HEALTHY[kind]:
            raise InputError(
                f"{name} is not a change that {kind} data undergoes; choose another method, or set --kind"
            )
        elif not len(self.healthy):
            raise InputError(f"{name} needs healthy windows; label them normal, or pass --healthy-label")
        else:
            self.steps = [WITH_HEALTHY[kind][name](healthy=self.healthy)]


class DefaultRecipe(Recipe):
    """Vibration changes tuning, speed and path. Process data gets fresh noise, a severity and an operating point."""

    clustered_kinds = ("process",)

    def default_counts(self, counts: Counts, levelling: Counts, conditions: Conditions) -> Counts:
        return with_surplus(levelling, counts)

    def prepare(self, rng: np.random.Generator) -> None:
        if self.context.kind == "vibration":
            self.steps = [Retuning(), SpeedChange(), PathChange()]
            return
        seed = int(rng.integers(2**32))
        self.surrogates = Surrogates().fit(self.X, self.y, self.context, clusters=self.clusters, seed=seed)
        if len(self.healthy) > 1:
            self.steps = [
                Severity(healthy=self.healthy),
                OperatingPoint(healthy=self.healthy, probability=MOVED_SHARE),
            ]
        else:
            log.warning(
                "Without healthy windows, severity and operating point are not varied; see --healthy-label."
            )
            self.steps = [Scaling()]

    def start_from(self, label: Label, count: int, rng: np.random.Generator) -> Samples:
        fresh = rng.binomial(count, SURROGATE_SHARE) if self.context.kind == "process" else 0
        real = super().start_from(label, count - fresh, rng)
        return (
            join([real, self.surrogates.sample({label: fresh}, rng)]).take(rng.permutation(count))
            if fresh
            else real
        )
