"""Generators that apply transforms to real windows."""

from collections.abc import Callable

import numpy as np

from augment.core.errors import InputError
from augment.data.context import Kind, Label
from augment.generators.base import Conditions, Generator
from augment.generators.samples import Samples
from augment.generators.transforms.amplitude import Drift, MagnitudeWarp, Noise, Scaling
from augment.generators.transforms.base import Step
from augment.generators.transforms.process import OperatingPoint, Severity
from augment.generators.transforms.speed import SpeedChange
from augment.generators.transforms.timing import Shift, Stretch, TickEditing, TimeWarp, WindowWarp
from augment.generators.transforms.vibration import Background, PathChange, PhaseShift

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


class Recipe(Generator):
    def real_windows(self, label: Label, count: int, rng: np.random.Generator) -> Samples:
        """The class's real windows, each about equally often."""
        rows = rng.permutation(np.resize(rng.permutation(np.flatnonzero(self.y == label)), count))
        return self.children(self.X[rows], rows[:, None])

    @property
    def healthy(self) -> np.ndarray:
        return self.X[self.y == self.context.healthy]


class OneTransform(Recipe):
    step: Step

    def prepare(self, rng: np.random.Generator) -> None:
        name, kind = self.options.method, self.context.kind
        if name in PLAIN[kind]:
            self.step = PLAIN[kind][name]
        elif name not in WITH_HEALTHY[kind]:
            raise InputError(
                f"{name} is not a change that {kind} data undergoes; choose another method, or set --kind"
            )
        elif not len(self.healthy):
            raise InputError(f"{name} needs healthy windows; label them normal, or pass --healthy-label")
        else:
            self.step = WITH_HEALTHY[kind][name](healthy=self.healthy)

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        made = self.real_windows(label, count, rng)
        if "rpm" in conditions and isinstance(self.step, SpeedChange):
            return made  # `sample` takes them to the speeds that are asked for.
        return self.transform(made, self.step, rng)
