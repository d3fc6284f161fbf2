"""The options of `generate`, checked, and the generator and the counts that they call for."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from augment.evidence import gather_evidence
from augment.files import PathLike
from augment.fitting import Design, FittedGenerator, clustered, fit_generator
from augment.generator_file import load_generator_file
from augment.limits import Limits, limit_table
from augment.windows import Windows
from generators.base import Conditions
from generators.methods import CLUSTER_METHOD, DEFAULT_METHOD, LOSSES, RARE_METHOD, Options
from quality.context import Label
from quality.errors import InputError
from quality.gate.gate import PASS_RATE
from quality.progress import Progress, silent
from quality.stopped import movement

LEVELLING_CAP = 2000
# The default method adds this many windows, within these bounds, even to the largest class.
HEADROOM = (100, 500)
RARE_SHARE = 0.1
FIT_WINDOWS_PER_CLASS = 256
FIT_VALUES = 2**23
UNLABELLED_WINDOWS = 128
MAX_SPEED_RATIO = 8
SAMPLING_OPTIONS = ("per_class", "rpm_range", "conditions", "seed", "device", "from_generator")

log = logging.getLogger("augment")


@dataclass(frozen=True, kw_only=True)
class Request:
    """See `augment.generate`."""

    method: str | None = None
    cluster: bool = False
    per_class: int | None = None
    rpm_range: tuple[float, float] | None = None
    conditions: Mapping[str, tuple[float, float] | None] | None = None
    unlabelled: Windows | None = None
    seed: int = 0
    device: str = "auto"
    pass_rate: float = PASS_RATE
    limits: Limits | None = None
    from_generator: PathLike | None = None
    gate: bool = True
    select: bool = False
    align: bool = True
    pretrain: bool = True
    screen: bool = True
    loss: str = LOSSES[0]
    steps: int | None = None

    def __post_init__(self) -> None:
        for name, least in (("per_class", 1), ("steps", 1), ("seed", 0)):
            value = getattr(self, name)
            if not ((value is None and least) or (isinstance(value, int | np.integer) and value >= least)):
                raise InputError(
                    f"--{name.replace('_', '-')} must be a whole number of {least} or more, not {value}"
                )
        for name, bounds in self.ranges.items():
            if np.shape(bounds) != (2,) or not -np.inf < bounds[0] <= bounds[1] < np.inf:
                raise InputError(f"the range of {name} must be two numbers, the lower first, not {bounds}")
        chosen = [f.name for f in fields(self) if (getattr(self, f.name) or None) != (f.default or None)]
        if self.from_generator is not None and (
            fixed := [name for name in chosen if name not in SAMPLING_OPTIONS]
        ):
            raise InputError(
                f"a saved generator keeps its method, clusters and gate; leave out {', '.join(fixed)}"
            )
        if self.conditions and self.from_generator is None and self.options.method != "cgan":
            raise InputError("only --method cgan takes conditions; for speed, use --rpm-range")
        if self.unlabelled is not None and not (self.pretrain and self.options.method == CLUSTER_METHOD):
            raise InputError(
                f"unlabelled windows serve only the pre-training of {CLUSTER_METHOD}; leave them out"
            )
        if self.limits and not self.gate:
            raise InputError("the gate enforces --limit, so leave out one of --limit and --no-gate")
        if self.select and not self.gate:
            raise InputError("--select is a stage of the gate, so leave out one of --select and --no-gate")

    @property
    def options(self) -> Options:
        method = self.method or (CLUSTER_METHOD if self.cluster else DEFAULT_METHOD)
        switches = {
            name: getattr(self, name) for name in ("align", "pretrain", "screen", "loss", "steps", "device")
        }
        return Options(method=method, **switches)

    @property
    def ranges(self) -> Conditions:
        named = {**(self.conditions or {}), **({} if self.rpm_range is None else {"rpm": self.rpm_range})}
        return {name: bounds for name, bounds in named.items() if bounds is not None}

    def fit(self, data: Windows | None, progress: Progress = silent) -> FittedGenerator:
        """Load the saved generator, or fit one to a bounded sample of the data."""
        if self.from_generator is not None:
            fitted = load_generator_file(self.from_generator)
            if data is not None and (difference := fitted.real.mismatch(data)):
                raise InputError(
                    f"{self.from_generator}: does not fit the data, as {difference}; fit a new generator"
                )
            self._check_ranges(fitted.real, fitted.design)
            return fitted
        if data is None:
            raise InputError("give the windows to learn from, or a saved generator with --from")
        rng, options = np.random.default_rng(self.seed), self.options
        numbers = [name for name in self.conditions or {} if name != "rpm"]
        design = Design(
            options,
            numbers,
            self.pass_rate if self.gate else None,
            limit_table(self.limits, data).tolist(),
            self.seed,
            self.select,
        )
        real = gather_evidence(data, per_class=FIT_WINDOWS_PER_CLASS, values=FIT_VALUES, rng=rng)
        self._check_ranges(real, design)
        # These methods measure each cluster's noise or rhythm, which a mixture of states would blur.
        needs_clusters = options.method == "cgan" or (options.method, real.kind) == (
            DEFAULT_METHOD,
            "process",
        )
        real = (
            clustered(real, rng)
            if self.cluster or needs_clusters
            else replace(real, cluster=np.zeros(len(real), int))
        )
        return fit_generator(real, design, progress=progress, unlabelled=self._pretraining_windows(real, rng))

    def wanted(self, counts: Mapping[Label, int], fitted: FittedGenerator) -> dict[Label, int]:
        """How many windows to add to each class."""
        largest, extra, method = max(counts.values()), 0, fitted.design.options.method
        if self.per_class is None and (method == DEFAULT_METHOD or self.ranges):
            # If only faults were varied, a classifier could learn that varied means faulty.
            extra = int(np.clip(largest, *HEADROOM))
        if self.per_class is None and largest > LEVELLING_CAP:
            log.info(f"Levelling stops at {LEVELLING_CAP:,} windows a class; --per-class sets another count.")
        target = int(self.per_class or min(largest, LEVELLING_CAP))
        wanted = {label: max(target - count, 0) + extra for label, count in sorted(counts.items())}
        if self.per_class is None and self.from_generator is None:
            # A class of a stopped machine, such as `off`, has nothing to level it with.
            wanted |= dict.fromkeys(wanted.keys() - set(fitted.generator.y.tolist()), 0)
        if method == RARE_METHOD:
            wanted = self._rare_only(wanted, counts, fitted.generator.labels[0])
        if not any(wanted.values()):
            which = "The healthy class" if method == RARE_METHOD else "Every class"
            log.warning(f"{which} already has {target:,} windows or more; raise --per-class to add some.")
        return wanted

    def _rare_only(
        self, wanted: dict[Label, int], counts: Mapping[Label, int], healthy: Label
    ) -> dict[Label, int]:
        """Faults get nothing. Levelling would add no healthy windows either, so by default they gain a share."""
        log.info(f"{RARE_METHOD} adds to class {healthy} only.")
        share = {label: math.ceil(RARE_SHARE * count) for label, count in counts.items()}
        chosen = wanted if self.per_class else share
        return {label: chosen[label] if label == healthy else 0 for label in wanted}

    def _pretraining_windows(self, real: Windows, rng: np.random.Generator) -> np.ndarray | None:
        if self.unlabelled is None:
            return None
        if difference := real.mismatch(self.unlabelled):
            raise InputError(
                f"the unlabelled windows do not fit the labelled ones, as {difference}; cut them alike"
            )
        X = self.unlabelled.X[np.sort(rng.permutation(len(self.unlabelled))[:UNLABELLED_WINDOWS])]
        log.info(f"Pre-training also uses {len(X)} unlabelled windows.")
        return X[movement(X).any(1)]

    def _check_ranges(self, real: Windows, design: Design) -> None:
        if unknown := self.ranges.keys() - {"rpm", *design.conditions}:
            raise InputError(
                f"the saved generator was not conditioned on {', '.join(unknown)}; fit a new one"
            )
        if "rpm" not in self.ranges:
            return
        if not (real.speeds > 0).all():
            raise InputError(
                "--rpm-range needs the speed of every real window; pass --rpm, or add an rpm column"
            )
        if real.kind != "vibration" and design.options.method != "cgan":
            raise InputError(
                "--rpm-range changes the speed of vibration; for process data, use --method cgan"
            )
        low, high = real.speeds.max() / MAX_SPEED_RATIO, real.speeds.min() * MAX_SPEED_RATIO
        slowest, fastest = self.ranges["rpm"]
        if slowest < min(low, real.speeds.min()) or fastest > max(high, real.speeds.max()):
            raise InputError(
                f"--rpm-range {slowest:g}:{fastest:g} is too far from the recorded speeds; stay within {low:g}:{high:g}"
            )
