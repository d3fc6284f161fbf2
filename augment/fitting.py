"""Fit a generator and its gate to real windows."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from augment.evidence import context_of, labels_of
from augment.windows import Windows
from generators.base import Generator
from generators.clustering import find_clusters
from generators.methods import method_named
from quality.gate import Gate
from quality.progress import Progress, silent

log = logging.getLogger("augment")


@dataclass(frozen=True)
class FittedGenerator:
    """A generator, with the real windows that it learned from and the gate that compares with them."""

    method: str
    generator: Generator
    real: Windows
    gate: Gate


def fit_generator(
    real: Windows,
    gate: Gate,
    method: str,
    *,
    cluster: bool,
    device: str,
    rng: np.random.Generator,
    progress: Progress,
) -> FittedGenerator:
    clusters = cluster_classes(real, rng, progress) if cluster else np.zeros(len(real), int)
    generator = method_named(method).fit(
        real.X,
        labels_of(real),
        context_of(real),
        clusters=clusters,
        rng=rng,
        device=device,
        progress=progress,
    )
    return FittedGenerator(method, generator, replace(real, cluster=clusters), gate)


def fit_gate(real: Windows, pass_rate: float, limits: np.ndarray | None) -> Gate:
    gate = Gate(real.X, labels_of(real), context_of(real), pass_rate=pass_rate, limits=limits)
    if thin := [str(label) for label, standard in gate.standards.items() if standard.thin]:
        log.info(f"Evidence is thin for {', '.join(thin)}, so their limits lean on the other classes.")
    lines = {label: standard.reference.impacts for label, standard in gate.standards.items()}
    if offsets := [f"{label} {100 * line.offset:+.1f}%" for label, line in lines.items() if line]:
        log.info(f"Impacts lie this far from the expected frequency: {', '.join(offsets)}.")
    return gate


def cluster_classes(real: Windows, rng: np.random.Generator, progress: Progress = silent) -> np.ndarray:
    """Each window's cluster within its class."""
    y, clusters = labels_of(real), np.zeros(len(real), int)
    classes = np.unique(y)
    for done, label in enumerate(classes, 1):
        own = y == label
        clusters[own] = find_clusters(real.X[own], context_of(real).kind, real.speeds[own], rng)
        progress("Clustering", done, len(classes))
    return clusters
