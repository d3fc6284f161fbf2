"""A genetic search for the machines whose vibration matches recorded windows."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from augment.generators.bearing.machine import Defect, Machine
from augment.signal import spectra
from augment.signal.arrays import at_times, dc_and_ac, to_unit_rms
from augment.signal.fault_frequencies import HARMONICS

FIRST_GENERATION, GENERATIONS, OFFSPRING, KEPT = 20, 3, 10, 5


class Candidate(NamedTuple):
    misfit: float
    machine: Machine
    share: float  # of the power, that is in its impacts


def evolve(
    draw: Callable[[], Machine], score: Callable[[Machine], Candidate], rng: np.random.Generator
) -> list[Candidate]:
    """Each setting of a child comes from one of the best machines so far, or from a new random one."""
    best: list[Candidate] = []
    for count in (FIRST_GENERATION, *[OFFSPRING] * GENERATIONS):
        parents = [candidate.machine for candidate in best]
        children = [score(_child([*parents, draw(), draw()], rng)) for _ in range(count)]
        best = sorted(best + children, key=lambda candidate: candidate.misfit)[:KEPT]
    return best


def impact_features(X: np.ndarray, impacts: np.ndarray) -> np.ndarray:
    """How the windows' impacts repeat and stand out, whatever their spectrum. Each should hold so many `impacts`."""
    unit = to_unit_rms(dc_and_ac(X)[1])
    spectrum = spectra.envelope_spectrum(unit)
    harmonics = at_times(spectrum, np.outer(impacts, HARMONICS)) ** 0.5 / 2
    parts = (spectra.envelope_bands(spectrum, impacts / impacts[0]), harmonics, 2 * spectra.amplitudes(unit))
    return np.concatenate([part.mean(0).ravel() / part.shape[-1] ** 0.5 for part in parts])


def _child(parents: list[Machine], rng: np.random.Generator) -> Machine:
    defects = zip(*(parent.defects for parent in parents), strict=True)
    return replace(_crossed(parents, rng), defects=tuple(_crossed(list(same), rng) for same in defects))


def _crossed[Part: (Machine, Defect)](parts: list[Part], rng: np.random.Generator) -> Part:
    chosen = {field.name: getattr(parts[rng.integers(len(parts))], field.name) for field in fields(parts[0])}
    return replace(parts[0], **chosen)
