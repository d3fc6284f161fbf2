"""Where the shaft, the elements and the pits are. All of it, slip included, is drawn before integrating."""

import math
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from augment.generators.bearing.machine import Defect, Machine

TURN = 2 * math.pi
# A ball whose axis wanders also skids: its spin scatters this many times more for each unit of wander.
SKID = 6.0


class Pits(NamedTuple):
    """A row for each pairing of an element with a pit that it can meet. Lengths are in metres."""

    element: np.ndarray
    phase: np.ndarray  # (pits, knots): they meet whenever this is a whole number of turns
    half_width: np.ndarray  # (pits, knots)
    arm: np.ndarray  # the distance rolled per radian of phase
    race: np.ndarray  # the radius of the race in that contact, negative for the hollow outer one
    depth: np.ndarray


class Motion(NamedTuple):
    """Angles at evenly spaced knots in time, and linear between them."""

    shaft: np.ndarray  # (knots,)
    elements: np.ndarray  # (knots, elements)
    pits: Pits


def draw_motion(machine: Machine, turns: np.ndarray, rng: np.random.Generator) -> Motion:
    """`turns` counts the turns of the shaft at each knot. Every part starts at a random angle."""
    count, orders = int(machine.geometry.elements), machine.geometry.fault_orders()
    spacing, shaft = TURN / count, TURN * (turns + rng.random())
    cage = spacing * _slipping(orders["outer"] * turns, machine.slip, rng) + TURN * rng.random()
    play = machine.slip * spacing * _drift(turns, count, rng)
    elements = cage[:, None] + spacing * np.arange(count) + play.T
    rows = []
    for defect in machine.defects:
        if defect.kind == "cage":
            elements[:, 0] += defect.width_mm / (machine.geometry.pitch_diameter_mm / 2)
        offset = defect.wander * _drift(turns, 1, rng)[0]
        half_width = defect.width_mm / 2000 * np.sqrt(np.maximum(1 - offset**2, 0))
        position, depth = math.radians(defect.position_deg), defect.depth_mm / 1000
        for element, phase, arm, race in _contacts(machine, defect, shaft, elements, rng):
            rows.append((element, phase - position, half_width, arm, race, depth))
    if not rows:
        none, no_tracks = np.empty(0), np.empty((0, len(turns)))
        return Motion(shaft, elements, Pits(none.astype(int), no_tracks, no_tracks, none, none, none))
    return Motion(shaft, elements, Pits(*map(np.array, zip(*rows, strict=True))))


def _contacts(
    machine: Machine, defect: Defect, shaft: np.ndarray, elements: np.ndarray, rng: np.random.Generator
) -> list[tuple[int, np.ndarray, float, float]]:
    """The element, phase, arm and race of each contact that a defect disturbs."""
    geometry = machine.geometry
    ball, pitch = geometry.element_diameter_mm / 2000, geometry.pitch_diameter_mm / 2000
    radial = ball * math.cos(math.radians(geometry.contact_angle_deg))
    inner, outer = pitch - radial, pitch + radial
    if defect.kind == "outer":
        return [(j, angle, outer, -outer) for j, angle in enumerate(elements.T)]
    if defect.kind == "inner":
        return [(j, angle - shaft, inner, inner) for j, angle in enumerate(elements.T)]
    if defect.kind == "cage":
        # The loose element lags in its pocket, and drops into place once a turn, as the load grips it.
        return [(0, elements[:, 0], outer, -outer)]
    impacts = geometry.fault_orders()["ball"] * shaft / TURN
    spin = math.pi * _slipping(impacts, machine.slip * (1 + SKID * defect.wander), rng) + TURN * rng.random()
    return [(0, spin, ball, -outer), (0, spin + math.pi, ball, inner)]


def _slipping(passes: np.ndarray, slip: float, rng: np.random.Generator) -> np.ndarray:
    """A rising count, plus a random walk that strays by `slip` in each pass."""
    steps = np.diff(passes, prepend=passes[0])
    return passes + np.cumsum(slip * np.sqrt(steps) * rng.standard_normal(len(passes)))


def _drift(turns: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, knots) random walks of unit variance, which forget where they were within about a turn."""
    kept = math.exp(-np.diff(turns).mean())
    kicks = rng.standard_normal((count, len(turns)))
    kicks[:, 1:] *= math.sqrt(1 - kept**2)
    return lfilter([1], [1, -kept], kicks)
