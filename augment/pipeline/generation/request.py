"""The options of `generate`, checked."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields

import numpy as np

from augment.core.errors import InputError
from augment.core.files import PathLike
from augment.data.context import Label
from augment.data.limits import Limits
from augment.data.windows import Windows
from augment.generators.base import Conditions
from augment.generators.methods import CLUSTER_METHOD, DEFAULT_METHOD, Options
from augment.quality.gate.gate import PASS_RATE

SAMPLING_OPTIONS = ("per_class", "rpm_range", "conditions", "seed", "device", "from_generator")


@dataclass(frozen=True, kw_only=True)
class Request(Options):
    """The generator's own options, and those of the steps around it. `augment.generate` describes each."""

    method: str = ""
    device: str = "auto"
    cluster: bool = False
    per_class: int | Mapping[Label, int] | None = None
    rpm_range: tuple[float, float] | None = None
    conditions: Mapping[str, tuple[float, float] | None] | None = None
    unlabelled: Windows | None = None
    seed: int = 0
    pass_rate: float = PASS_RATE
    limits: Limits | None = None
    from_generator: PathLike | None = None
    gate: bool = True
    select: bool = False

    def __post_init__(self) -> None:
        self._check_numbers()
        chosen = [f.name for f in fields(self) if (getattr(self, f.name) or None) != (f.default or None)]
        if self.from_generator is not None and (fixed := [n for n in chosen if n not in SAMPLING_OPTIONS]):
            raise InputError(
                f"a saved generator keeps its method, clusters and gate; leave out {', '.join(fixed)}"
            )
        if not isinstance(self.method, str | None):
            object.__setattr__(self, "sampler", self.method)
            object.__setattr__(self, "method", type(self.sampler).__name__)
        object.__setattr__(
            self, "method", self.method or (CLUSTER_METHOD if self.cluster else DEFAULT_METHOD)
        )
        super().__post_init__()
        if self.conditions and self.from_generator is None and not self.generator.takes_conditions:
            raise InputError("only --method cgan takes conditions; for speed, use --rpm-range")
        if self.unlabelled is not None and not self.takes_unlabelled:
            raise InputError(
                f"unlabelled windows serve only the pre-training of {CLUSTER_METHOD}; leave them out"
            )
        if self.limits and not self.gate:
            raise InputError("the gate enforces --limit, so leave out one of --limit and --no-gate")
        if self.select and not self.gate:
            raise InputError("--select is a stage of the gate, so leave out one of --select and --no-gate")

    @property
    def takes_unlabelled(self) -> bool:
        return self.pretrain and self.generator.takes_unlabelled

    @property
    def ranges(self) -> Conditions:
        named = {**(self.conditions or {}), **({} if self.rpm_range is None else {"rpm": self.rpm_range})}
        return {name: bounds for name, bounds in named.items() if bounds is not None}

    @property
    def condition_columns(self) -> list[str]:
        return [name for name in self.conditions or {} if name != "rpm"]

    @property
    def generator_options(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(Options) if field.name != "sampler"}

    def targets(self, labels: Collection[Label], default: int = 0) -> dict[Label, int]:
        """How many windows each class should end up with."""
        if not isinstance(self.per_class, Mapping):
            return dict.fromkeys(labels, int(self.per_class or default))
        if unknown := self.per_class.keys() - set(labels):
            raise InputError(
                f"--per-class names {', '.join(map(repr, unknown))}, which is no class; check the labels"
            )
        return {label: int(self.per_class.get(label, 0)) for label in labels}

    def _check_numbers(self) -> None:
        counts = self.per_class.values() if isinstance(self.per_class, Mapping) else [self.per_class]
        numbers = [("steps", self.steps, 1), ("seed", self.seed, 0), *(("per_class", n, 1) for n in counts)]
        for name, value, least in numbers:
            if not ((value is None and least) or (isinstance(value, int | np.integer) and value >= least)):
                raise InputError(
                    f"--{name.replace('_', '-')} must be a whole number of {least} or more, not {value}"
                )
        for name, bounds in self.ranges.items():
            if np.shape(bounds) != (2,) or not -np.inf < bounds[0] <= bounds[1] < np.inf:
                raise InputError(f"the range of {name} must be two numbers, the lower first, not {bounds}")
