"""`augment.generate`: cluster, generate and vet, until every class has its count."""

import logging
from collections import Counter
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

import augment
from augment.evidence import gather_evidence, labels_of, require_windows, stopped_windows
from augment.files import PathLike, check_outputs
from augment.filling import Filling, fill_class
from augment.fitting import FittedGenerator, fit_gate, fit_generator
from augment.generator_file import load_generator_file, save_generator_file
from augment.limits import Limits, limit_table
from augment.merging import find_rows, merged
from augment.storage import allocate, copy_rows, frozen
from augment.windows import Windows
from generators.base import Samples, join
from generators.methods import CLUSTER_METHOD, method_named
from quality.compiled import in_threads
from quality.context import Label
from quality.errors import InputError
from quality.gate.checks import MEANINGS
from quality.gate.gate import PASS_RATE
from quality.progress import Progress, silent

LEVELLING_CAP = 2000
FIT_WINDOWS_PER_CLASS = 256
FIT_VALUES = 2**23

log = logging.getLogger("augment")


class ShortfallError(RuntimeError):
    """The gate left some class short. `partial` holds the real windows and all that passed."""

    def __init__(self, message: str, partial: Windows) -> None:
        super().__init__(message, partial)
        self.partial = partial

    def __str__(self) -> str:
        return self.args[0]


def generate(
    data: Windows | None = None,
    *,
    cluster: bool = False,
    method: str | None = None,
    per_class: int | None = None,
    seed: int = 0,
    device: str = "auto",
    pass_rate: float | None = None,
    limits: Limits | None = None,
    save_generator: PathLike | None = None,
    from_generator: PathLike | None = None,
    progress: Progress = silent,
) -> Windows:
    """Return `data`, unchanged, followed by synthetic windows that passed the gate.

    Args:
        data: Labelled windows. With `from_generator` it may be left out.
        cluster: Cluster each class, and fit one generator per cluster. It is on when no method is named.
        method: The generator; `wgan-gp` by default.
        per_class: Top every class up to this many windows. By default, up to the largest, at most 2,000.
        seed: The same seed gives the same windows.
        device: Where networks train: `auto`, `cpu` or `cuda`.
        pass_rate: The share of real windows that the gate should accept; 0.95 by default.
        limits: The lowest and highest value allowed, or None, by channel.
        save_generator: A file to keep the fitted generator and its gate in.
        from_generator: Such a file, to sample from in place of fitting.
        progress: Called with a stage's name, the work done, and the work in all.

    Raises:
        ShortfallError: If too few windows of some class passed.
    """
    _check_options(data, per_class, seed)
    check_outputs([save_generator], [from_generator])
    fitting_rng, sampling_rng = np.random.default_rng(seed).spawn(2)
    if from_generator is not None:
        if cluster or method or pass_rate or limits:
            raise InputError("a saved generator keeps its method, clusters and gate; leave those options out")
        fitted = load_generator_file(from_generator)
        _check_match(data, fitted.real, from_generator)
        wanted, X = _plan(data, fitted.real, per_class)
        rows = find_rows(fitted.real, data)
        stopped = np.zeros(0, bool) if data is None else stopped_windows(data)
    elif data is None:
        raise InputError("give the windows to learn from, or a saved generator with --from")
    else:
        cluster, method = cluster or method is None, method or CLUSTER_METHOD
        wanted, X = _plan(data, data, per_class)
        method_named(method)
        evidence = gather_evidence(data, per_class=FIT_WINDOWS_PER_CLASS, values=FIT_VALUES, rng=fitting_rng)
        rows, stopped = evidence.rows, evidence.stopped
        gate = fit_gate(
            evidence.windows, PASS_RATE if pass_rate is None else pass_rate, limit_table(limits, data)
        )
        fitted = fit_generator(
            evidence.windows, gate, method, cluster=cluster, device=device, rng=fitting_rng, progress=progress
        )
    if save_generator is not None:
        save_generator_file(fitted, save_generator)
    if stopped.any():
        log.warning(
            f"{stopped.sum()} windows are from a stopped machine. They are kept, and nothing learns from them."
        )

    given = 0 if data is None else len(data)
    fillings = _fill(X[given:], fitted, wanted, sampling_rng, progress)
    nothing = Samples(np.empty((0, 0)), labels_of(fitted.real)[:0], np.empty(0), rows[:0], rows[:0, None])
    made = join([nothing, *(batch for filling in fillings.values() for batch in filling.batches)])
    if data is not None:
        copy_rows(data.X, np.arange(given), X)
    if given + len(made.y) == 0:
        raise InputError(_shortfall(wanted, fillings))
    settings = {
        "version": augment.__version__,
        "method": fitted.method,
        "per_class": None if per_class is None else int(per_class),
        "seed": int(seed),
        "pass_rate": fitted.gate.pass_rate,
        "classes": [_summary(label, data, stopped, fitted, fillings[label]) for label in wanted],
    }
    result = replace(merged(frozen(X[: given + len(made.y)]), data, fitted, made, rows), settings=settings)
    if message := _shortfall(wanted, fillings):
        raise ShortfallError(message, result)
    return result


def _check_options(data: Windows | None, per_class: int | None, seed: int) -> None:
    if data is not None:
        require_windows(data)
    if not (per_class is None or (isinstance(per_class, int | np.integer) and per_class > 0)):
        raise InputError(f"--per-class must be a whole number of 1 or more, not {per_class}")
    if data is None and per_class is None:
        raise InputError("give the windows to top up, or --per-class to sample from a saved generator alone")
    if not (isinstance(seed, int | np.integer) and seed >= 0):
        raise InputError(f"--seed must be a whole number of 0 or more, not {seed}")


def _check_match(data: Windows | None, real: Windows, path: PathLike) -> None:
    if data is not None and (difference := real.mismatch(data)):
        raise InputError(f"{path}: does not fit the data, as {difference}; fit a new generator")


def _plan(data: Windows | None, like: Windows, per_class: int | None) -> tuple[dict[Label, int], np.ndarray]:
    """How many windows each class lacks, and room for the result, claimed before any time is spent."""
    if data is None:
        counts = dict.fromkeys(np.unique(labels_of(like)).tolist(), 0)
    else:
        counts = dict(sorted(Counter(labels_of(data).tolist()).items()))
    target = per_class or min(max(counts.values()), LEVELLING_CAP)
    if per_class is None and max(counts.values()) > target:
        log.info(f"Levelling stops at {LEVELLING_CAP:,} windows a class; --per-class sets another count.")
    wanted = {label: max(int(target) - count, 0) for label, count in counts.items()}
    if not any(wanted.values()):
        log.warning(f"Every class already has {target:,} windows or more; raise --per-class to add some.")
    like = like if data is None else data
    return wanted, allocate((sum(counts.values()) + sum(wanted.values()), *like.X.shape[1:]), like.X.dtype)


def _fill(
    X: np.ndarray,
    fitted: FittedGenerator,
    wanted: dict[Label, int],
    rng: np.random.Generator,
    progress: Progress,
) -> dict[Label, Filling]:
    """Fill the classes side by side, each from its own seed, and leave their windows at the start of X."""
    starts = dict(zip(wanted, accumulate(wanted.values(), initial=0), strict=False))
    rngs = dict(zip(wanted, rng.spawn(len(wanted)), strict=True))
    done: list[int] = []

    def on_kept(count: int) -> None:
        done.append(count)
        progress("Generating and vetting", sum(done), len(X))

    def fill(label: Label) -> Filling:
        if not wanted[label] or label not in fitted.gate.standards:
            return Filling()
        return fill_class(fitted, label, X[starts[label] :][: wanted[label]], rngs[label], on_kept)

    fillings = dict(zip(wanted, in_threads(fill, wanted), strict=True))
    if sum(done) < len(X):
        copy_rows(X, np.concatenate([starts[label] + np.arange(f.kept) for label, f in fillings.items()]), X)
    return fillings


def _summary(
    label: Label, data: Windows | None, stopped: np.ndarray, fitted: FittedGenerator, filling: Filling
) -> dict[str, Any]:
    own = np.zeros(0, bool) if data is None else (data.y == label) & ~data.is_synthetic
    assert fitted.real.cluster is not None
    return {
        "label": label,
        "real": int(own.sum()),
        "stopped": int(stopped[own].sum()),
        "clusters": len(np.unique(fitted.real.cluster[fitted.real.y == label])),
        "generated": filling.generated,
        "refused": dict(filling.refused.most_common()),
        "kept": filling.kept,
    }


def _shortfall(wanted: dict[Label, int], fillings: dict[Label, Filling]) -> str:
    """A line for each class that is short, with the reason."""
    lines = []
    for label, filling in fillings.items():
        if filling.kept < wanted[label]:
            why = "the generator saw no window of it from a running machine"
            for reason, count in filling.refused.most_common(1):
                why = f"{count} of {filling.generated} were refused for {reason}: {MEANINGS[reason]}"
            lines.append(f"Class {label} is {wanted[label] - filling.kept} short; {why}.")
    return (
        "\n".join([*lines, "Add real windows of it, raise --pass-rate, or ask for fewer."]) if lines else ""
    )
