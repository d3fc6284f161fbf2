"""Fit a generator and its gate to real windows."""

import logging
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from augment.evidence import context_of, labels_of
from augment.windows import Windows
from generators.base import Generator, Weights
from generators.clustering import find_clusters
from generators.methods import Options, generator_named
from quality.context import Label
from quality.errors import InputError
from quality.gate import Gate
from quality.progress import Progress, silent

if TYPE_CHECKING:
    from generators.latent.selection import Selector

log = logging.getLogger("augment")


@dataclass(frozen=True)
class Design:
    """All the choices that, with the real windows, determine a generator and its gate."""

    options: Options
    conditions: list[str]
    pass_rate: float | None  # None switches the gate off
    limits: list[list[float]]
    seed: int
    select: bool = False


@dataclass(frozen=True)
class FittedGenerator:
    design: Design
    real: Windows
    generator: Generator
    gate: Gate | None
    selectors: dict[Label, "Selector"] = field(default_factory=dict)


def fit_generator(
    real: Windows,
    design: Design,
    weights: Weights | None = None,
    progress: Progress = silent,
    unlabelled: np.ndarray | None = None,
) -> FittedGenerator:
    """`real` has its clusters. `weights` stand in for training."""
    context = context_of(real, design.conditions)
    gate = None if design.pass_rate is None else fit_gate(real, design.pass_rate, np.array(design.limits))
    selectors = fit_selectors(real, design.seed) if design.select else {}
    generator = generator_named(design.options.method)(design.options).fit(
        real.X,
        labels_of(real),
        context,
        clusters=real.cluster,
        seed=design.seed,
        weights=weights,
        unlabelled=unlabelled,
        progress=progress,
    )
    return FittedGenerator(design, real, generator, gate, selectors)


def fit_gate(real: Windows, pass_rate: float, limits: np.ndarray | None) -> Gate:
    gate = Gate(real.X, labels_of(real), context_of(real), pass_rate=pass_rate, limits=limits)
    if thin := [str(label) for label, standard in gate.standards.items() if standard.thin]:
        log.info(f"Evidence is thin for {', '.join(thin)}, so their limits lean on the other classes.")
    lines = {label: standard.reference.impacts for label, standard in gate.standards.items()}
    if offsets := [f"{label} {100 * line.offset:+.1f}%" for label, line in lines.items() if line]:
        log.info(f"Impacts lie this far from the expected frequency: {', '.join(offsets)}.")
    return gate


def fit_selectors(real: Windows, seed: int) -> dict[Label, "Selector"]:
    # It needs torch, which the rest of the gate does without.
    from generators.latent.selection import Selector

    y, rng, selectors = labels_of(real), np.random.default_rng(seed), {}
    for label in np.unique(y).tolist():
        rows = np.flatnonzero(y == label)
        if len(rows) < 2:
            raise InputError(
                f"class {label} has one window, and --select needs two; add one, or leave out --select"
            )
        selectors[label] = Selector(real.X, real.speeds, rows, context_of(real).kind, rng)
    return selectors


def clustered(real: Windows, rng: np.random.Generator) -> Windows:
    """The windows, each with its cluster within its class."""
    y, clusters = labels_of(real), np.zeros(len(real), int)
    for label in np.unique(y):
        own = y == label
        clusters[own] = find_clusters(real.X[own], context_of(real).kind, real.speeds[own], rng)
    return replace(real, cluster=clusters)
