"""Fit a generator and its gate to real windows."""

import logging
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from augment.core.errors import InputError
from augment.core.progress import Progress, silent
from augment.data.context import Label
from augment.data.limits import limit_table
from augment.data.selection import context_of, labels_of, select_real
from augment.data.stopped import movement
from augment.data.windows import Windows
from augment.generators.base import Conditions, Generator
from augment.generators.clustering import find_clusters
from augment.pipeline.generation.generator_file import GeneratorState, read_generator
from augment.pipeline.generation.request import Request
from augment.pipeline.generation.values import has_target
from augment.quality.gate import Gate

if TYPE_CHECKING:
    from augment.generators.latent.selection import Selector

FIT_WINDOWS_PER_CLASS = 256
FIT_VALUES = 2**23
UNLABELLED_WINDOWS = 128
MAX_SPEED_RATIO = 8

log = logging.getLogger("augment")


@dataclass(frozen=True)
class FittedGenerator:
    state: GeneratorState
    generator: Generator
    gate: Gate | None
    selectors: dict[Label, Selector]

    @property
    def real(self) -> Windows:
        return self.state.real


def generator_for(request: Request, data: Windows | None, progress: Progress = silent) -> FittedGenerator:
    """Load the saved generator, or fit one to a bounded sample of the data."""
    if request.from_generator is not None:
        with read_generator(request.from_generator) as state:
            fitted = _fit(state)
        if data is not None and (difference := state.real.mismatch(data)):
            raise InputError(
                f"{request.from_generator}: does not fit the data, as {difference}; fit a new generator"
            )
        _check_ranges(request.ranges, state)
        return fitted
    if data is None:
        raise InputError("give the windows to learn from, or a saved generator with --from")
    rng, limits = np.random.default_rng(request.seed), limit_table(request.limits, data)
    real = select_real(
        data, per_class=FIT_WINDOWS_PER_CLASS, values=FIT_VALUES, rng=rng, among=has_target(data)
    )
    state = GeneratorState(replace(request, unlabelled=None), real, limits)
    _check_ranges(request.ranges, state)
    by_cluster = request.cluster or real.kind in request.generator.clustered_kinds
    real = replace(real, cluster=_clusters(real, rng) if by_cluster else np.zeros(len(real), int))
    return _fit(state._replace(real=real), progress, _pretraining_windows(request.unlabelled, real, rng))


def _fit(
    state: GeneratorState, progress: Progress = silent, unlabelled: np.ndarray | None = None
) -> FittedGenerator:
    request, real, limits, weights = state
    context = context_of(real, request.condition_columns)
    gate = fit_gate(real, request.pass_rate, limits) if request.gate else None
    selectors = fit_selectors(real, request.seed) if request.select else {}
    generator = request.generator(request).fit(
        real.X,
        labels_of(real),
        context,
        clusters=real.cluster,
        seed=request.seed,
        weights=weights,
        unlabelled=unlabelled,
        progress=progress,
    )
    return FittedGenerator(state._replace(weights=generator.weights), generator, gate, selectors)


def fit_gate(real: Windows, pass_rate: float, limits: np.ndarray | None) -> Gate:
    gate = Gate(real.X, labels_of(real), context_of(real), pass_rate=pass_rate, limits=limits)
    if thin := [str(label) for label, standard in gate.standards.items() if standard.thin]:
        log.info(f"Evidence is thin for {', '.join(thin)}, so their limits lean on the other classes.")
    lines = {label: standard.reference.impacts for label, standard in gate.standards.items()}
    if offsets := [f"{label} {100 * line.offset:+.1f}%" for label, line in lines.items() if line]:
        log.info(f"Impacts lie this far from the expected frequency: {', '.join(offsets)}.")
    return gate


def fit_selectors(real: Windows, seed: int) -> dict[Label, Selector]:
    # It needs torch, which the rest of the gate does without.
    from augment.generators.latent.selection import Selector

    y, rng, selectors = labels_of(real), np.random.default_rng(seed), {}
    for label in np.unique(y).tolist():
        rows = np.flatnonzero(y == label)
        if len(rows) < 2:
            raise InputError(
                f"class {label} has one window, and --select needs two; add one, or leave out --select"
            )
        selectors[label] = Selector(real.X, real.speeds, rows, context_of(real).kind, rng)
    return selectors


def _clusters(real: Windows, rng: np.random.Generator) -> np.ndarray:
    """Each window's cluster within its class."""
    y, clusters = labels_of(real), np.zeros(len(real), int)
    for label in np.unique(y):
        own = y == label
        clusters[own] = find_clusters(real.X[own], context_of(real).kind, real.speeds[own], rng)
    return clusters


def _pretraining_windows(
    unlabelled: Windows | None, real: Windows, rng: np.random.Generator
) -> np.ndarray | None:
    if unlabelled is None:
        return None
    if difference := real.mismatch(unlabelled):
        raise InputError(
            f"the unlabelled windows do not fit the labelled ones, as {difference}; cut them alike"
        )
    X = unlabelled.X[np.sort(rng.permutation(len(unlabelled))[:UNLABELLED_WINDOWS])]
    log.info(f"Pre-training also uses {len(X)} unlabelled windows.")
    return X[movement(X).any(1)]


def _check_ranges(ranges: Conditions, state: GeneratorState) -> None:
    real = state.real
    if unknown := ranges.keys() - {"rpm", *state.request.condition_columns}:
        raise InputError(f"the saved generator was not conditioned on {', '.join(unknown)}; fit a new one")
    if "rpm" not in ranges:
        return
    if not (real.speeds > 0).all():
        raise InputError("--rpm-range needs the speed of every real window; pass --rpm, or add an rpm column")
    if real.kind != "vibration" and not state.request.generator.takes_conditions:
        raise InputError("--rpm-range changes the speed of vibration; for process data, use --method cgan")
    low, high = real.speeds.max() / MAX_SPEED_RATIO, real.speeds.min() * MAX_SPEED_RATIO
    slowest, fastest = ranges["rpm"]
    if slowest < min(low, real.speeds.min()) or fastest > max(high, real.speeds.max()):
        raise InputError(
            f"--rpm-range {slowest:g}:{fastest:g} is too far from the recorded speeds; stay within {low:g}:{high:g}"
        )
