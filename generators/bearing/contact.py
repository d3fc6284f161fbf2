"""The hot loop: two rings coupled by Hertzian contacts, stepped by central differences."""

import math

import numpy as np

from augment.core.parallel import kernel
from augment.generators.bearing.motion import TURN, Pits

# Raising to a roller's power would be most of the work, so it is tabled up to this share of the roller's radius.
POWERS, POWERS_SPAN = 2048, 0.005


@kernel
def integrate(
    angles: np.ndarray,
    pits: Pits,
    gaps: np.ndarray,
    drives: np.ndarray,
    rings: np.ndarray,
    constants: tuple[float, ...],
    taps: np.ndarray,
    samples: int,
) -> np.ndarray:
    """The outer ring's acceleration at the sensor, from rest, low-passed and decimated as it is made.

    `angles` is (knots, elements + 1), with the shaft last. Each stretch between two knots lasts `samples`
    samples, and has its row of `drives`: the unbalance force, and extra damping per unit mass. `taps` is the
    filter, with a row for each step within a sample.
    """
    step, load, stiffness, exponent, radius, gain_x, gain_y, gain_breathing = constants
    count, (substeps, span) = angles.shape[1] - 1, taps.shape
    signal = np.zeros(len(drives) * samples + span)
    dips = np.empty((samples * substeps, count))
    sin, cos = np.empty(count + 1), np.empty(count + 1)
    turn_sin, turn_cos = np.empty(count + 1), np.empty(count + 1)
    sensed = np.empty(substeps)
    per_entry = POWERS / (POWERS_SPAN * radius)
    powers = np.empty(1 if exponent == 1.5 else POWERS)
    for k in range(len(powers)):  # Whole-array expressions take numba seconds to compile.
        powers[k] = (k / per_entry) ** exponent
    xi = yi = xo = yo = so = vxi = vyi = vxo = vyo = vso = 0.0
    for knot in range(len(drives)):
        _fill_dips(dips, pits, knot, radius)
        # Turning each sine and cosine a step at a time is much cheaper than computing it.
        for j in range(count + 1):
            turn = (angles[knot + 1, j] - angles[knot, j]) / len(dips)
            sin[j], cos[j] = math.sin(angles[knot, j]), math.cos(angles[knot, j])
            turn_sin[j], turn_cos[j] = math.sin(turn), math.cos(turn)
        unbalance, ki, ko = drives[knot, 0], rings[0, 2], rings[1, 2]
        ci, co = rings[0, 1] + drives[knot, 1] * rings[0, 0], rings[1, 1] + drives[knot, 1] * rings[1, 0]
        # Velocities are half a step old. The second term makes up for that in the damping force.
        per_mi, per_mo = 1 / (rings[0, 0] + ci * step / 2), 1 / (rings[1, 0] + co * step / 2)
        for sample in range(samples):
            for substep in range(substeps):
                fx = fy = fs = 0.0
                for j in range(count):
                    deflection = (xi - xo) * sin[j] + (yi - yo) * cos[j] - gaps[j]
                    deflection -= dips[sample * substeps + substep, j]
                    if deflection > 0:
                        place = deflection * per_entry
                        if exponent == 1.5:
                            force = deflection * math.sqrt(deflection)
                        elif place < POWERS - 1:
                            entry = np.uint64(place)
                            force = powers[entry] + (place - entry) * (
                                powers[entry + np.uint64(1)] - powers[entry]
                            )
                        else:
                            force = deflection**exponent
                        fx += force * sin[j]
                        fy += force * cos[j]
                        fs += force
                fx, fy = stiffness * fx, stiffness * fy
                ax, ay = (fx - ko * xo - co * vxo) * per_mo, (fy - ko * yo - co * vyo) * per_mo
                breathing = (stiffness * fs - ko * so - co * vso) * per_mo
                vxi += step * per_mi * (unbalance * sin[count] - fx - ki * xi - ci * vxi)
                vyi += step * per_mi * (unbalance * cos[count] + load - fy - ki * yi - ci * vyi)
                vxo, vyo, vso = vxo + step * ax, vyo + step * ay, vso + step * breathing
                xi, yi = xi + step * vxi, yi + step * vyi
                xo, yo, so = xo + step * vxo, yo + step * vyo, so + step * vso
                for j in range(count + 1):
                    sin[j], cos[j] = (
                        sin[j] * turn_cos[j] + cos[j] * turn_sin[j],
                        cos[j] * turn_cos[j] - sin[j] * turn_sin[j],
                    )
                sensed[substep] = ax * gain_x + ay * gain_y + breathing * gain_breathing
            # An unsigned index needs no check for wrapping, so the loop below is vectorised.
            first = np.uint64(knot * samples + sample)
            for substep in range(substeps):
                value = sensed[substep]
                for tap in range(span):
                    signal[first + np.uint64(tap)] += value * taps[substep, tap]
    return signal


@kernel
def _fill_dips(dips: np.ndarray, pits: Pits, knot: int, radius: float) -> None:
    """How far each element has sunk at each step until the next knot, as it pivots on the nearer edge of a pit."""
    dips[:] = 0
    for p in range(len(pits.element)):
        start, change = pits.phase[p, knot], pits.phase[p, knot + 1] - pits.phase[p, knot]
        start -= TURN * math.floor((start + change / 2) / TURN + 0.5)
        first, last, race = pits.half_width[p, knot], pits.half_width[p, knot + 1], pits.race[p]
        if (abs(start + change / 2) - abs(change) / 2) * pits.arm[p] > max(first, last):
            continue
        for t in range(len(dips)):
            share = t / len(dips)
            past_edge = first + (last - first) * share - abs(start + change * share) * pits.arm[p]
            if past_edge > 0:
                sunk = _sag(radius, past_edge) + math.copysign(_sag(abs(race), past_edge), race)
                dips[t, pits.element[p]] += min(sunk, pits.depth[p])


@kernel
def _sag(radius: float, half_chord: float) -> float:
    return radius - math.sqrt(max(radius**2 - half_chord**2, 0.0))
