"""The model's equations written plainly for scipy's `solve_ivp`, to check and to time the compiled loop against."""

from dataclasses import dataclass

import numpy as np
from scipy.integrate import solve_ivp
from scipy.signal import fftconvolve

from augment.generators.bearing.model import Run, low_pass


def reference_acceleration(
    run: Run, tolerance: float, method: str = "RK45", substeps: int = 64
) -> np.ndarray:
    """What `run.acceleration()` approximates. `tolerance` is relative, to microns and mm/s near 0."""
    equations, end = Equations(run), len(run.drives) * run.knot_samples
    times = np.arange(end * substeps) / (substeps * run.rate)
    floor = tolerance * np.repeat([1e-6, 1e-3], 5)
    states = solve_ivp(equations, (0, times[-1]), np.zeros(10), method, times, rtol=tolerance, atol=floor).y
    sensed = np.array(run.machine.sensor) @ equations(times, states)[-3:]
    return fftconvolve(sensed, low_pass(substeps), "same")[::substeps][run.lead :][: run.length]


@dataclass(frozen=True)
class Equations:
    run: Run

    def __call__(self, time: float | np.ndarray, state: np.ndarray) -> np.ndarray:
        """The rate of change of (xi, yi, xo, yo, breathing) and of their velocities, at one time or at many."""
        run, machine, motion, pits = self.run, self.run.machine, self.run.motion, self.run.motion.pits
        place = time * run.rate / run.knot_samples
        knot = np.minimum(place, len(run.drives) - 1).astype(int)

        def now(tracks: np.ndarray) -> np.ndarray:
            return tracks[..., knot] + (tracks[..., knot + 1] - tracks[..., knot]) * (place - knot)

        def sag(radius: float | np.ndarray, half_chord: np.ndarray) -> np.ndarray:
            return radius - np.sign(radius) * np.sqrt(radius**2 - half_chord**2)

        angle, shaft = now(motion.elements.T), now(motion.shaft)
        from_centre = np.abs((now(pits.phase).T + np.pi) % (2 * np.pi) - np.pi) * pits.arm
        past_edge = np.maximum(now(pits.half_width).T - from_centre, 0)
        sunk = sag(machine.geometry.element_diameter_mm / 2000, past_edge) + sag(pits.race, past_edge)
        dips = (run.gaps + np.minimum(sunk, pits.depth) @ np.eye(len(angle))[pits.element]).T

        xi, yi, xo, yo, so, vxi, vyi, vxo, vyo, vso = state
        (stiffness, exponent), sin, cos = machine.contact, np.sin(angle), np.cos(angle)
        deflection = (xi - xo) * sin + (yi - yo) * cos - dips
        force = stiffness * np.maximum(deflection, 0) ** exponent
        fx, fy = (force * sin).sum(0), (force * cos).sum(0)
        (mi, ci, ki), (mo, co, ko) = machine.rings
        unbalance, settling = run.drives[knot].T
        accelerations = (
            (unbalance * np.sin(shaft) - fx - ki * xi - ci * vxi) / mi - settling * vxi,
            (unbalance * np.cos(shaft) + machine.load - fy - ki * yi - ci * vyi) / mi - settling * vyi,
            (fx - ko * xo - co * vxo) / mo - settling * vxo,
            (fy - ko * yo - co * vyo) / mo - settling * vyo,
            (force.sum(0) - ko * so - co * vso) / mo - settling * vso,
        )
        return np.array([vxi, vyi, vxo, vyo, vso, *accelerations])
