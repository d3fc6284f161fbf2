"""Rotor unbalance: one rotating force, which grows with the square of speed and shows at shaft speed (1X)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from augment.core.errors import InputError
from augment.generators.bearing.variation import UNBALANCE, Sampling
from augment.generators.transforms.base import log_uniform
from augment.signal.fault_frequencies import OVERSAMPLING
from augment.signal.spectra import power_spectrum

# The unbalance as a multiple of the healthy rotor's. Balance grades are a factor of 2.5 apart; this spans four.
HEALTHY_RATIOS, FAULT_RATIOS = (0.5, 1.5), (2.5, 2.5**4)
# A mass in another plane of the rotor moves the sensors a little differently: the scatter of gain and phase.
CHANNEL_NEPERS, CHANNEL_RADIANS = 0.2, 0.2
# The windows within this share of a speed are measured together.
SAME_SPEED = 0.05


@dataclass(frozen=True)
class Unbalance:
    """The residual unbalance of healthy windows. Where noise hides it, the noise at shaft speed stands in."""

    sampling: Sampling
    rpm: np.ndarray
    response: (
        np.ndarray
    )  # (windows, channels): the complex amplitudes at 1X that are usual at each one's speed

    @classmethod
    def separate(cls, X: np.ndarray, rpm: np.ndarray, sampling: Sampling) -> tuple[Self, np.ndarray]:
        """Measure the 1X component of healthy windows. Also returns them without it."""
        if not (rpm > 0).all():
            raise InputError("unbalance needs the shaft's speed in every healthy recording; pass --rpm")
        sampling.check((UNBALANCE,), rpm.min(), rpm.max())
        fits = [
            _shaft_component(x, sampling.turns(speed), sampling.speed_error)
            for x, speed in zip(X, rpm, strict=True)
        ]
        amplitudes, rest = map(np.array, zip(*fits, strict=True))
        response = np.empty_like(amplitudes)
        for speed in np.unique(rpm):
            near = amplitudes[np.abs(rpm / speed - 1) <= SAME_SPEED]
            # Windows start at any angle of the shaft. The cross-spectrum keeps the phases between channels.
            cross = near.T @ near.conj() / len(near)
            power = cross.diagonal().real
            response[rpm == speed] = np.sqrt(power) * np.exp(1j * np.angle(cross[:, power.argmax()]))
        return cls(sampling, rpm, response), rest.astype(X.dtype)

    def draw(
        self, faulty: bool, donors: np.ndarray, rpm: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The 1X component at each speed, from the response in the `donors`, and its size over the healthy one."""
        count, sampling, response = len(rpm), self.sampling, self.response[donors]
        ratio = log_uniform(*(FAULT_RATIOS if faulty else HEALTHY_RATIOS), count, rng)
        scatter = rng.normal(0, CHANNEL_NEPERS, response.shape) + 1j * rng.normal(
            0, CHANNEL_RADIANS, response.shape
        )
        speeds = (
            rpm[:, None] + sampling.ramp * (np.arange(sampling.length) - sampling.length / 2) / sampling.rate
        )
        turns = speeds.cumsum(1) / 60 / sampling.rate + rng.random((count, 1))
        force = ratio[:, None] * (speeds / self.rpm[donors, None]) ** 2 * np.exp(2j * np.pi * turns)
        return ((response * np.exp(scatter))[..., None] * force[:, None]).real, ratio


def _shaft_component(window: np.ndarray, turns: float, speed_error: float) -> tuple[np.ndarray, np.ndarray]:
    """The complex amplitudes of the strongest tone near so many `turns`, by least squares, and the window less it."""
    length = window.shape[-1]
    low, high = (round(OVERSAMPLING * turns * (1 + error)) for error in (-speed_error, speed_error))
    if high > low + 1:  # Otherwise the window is too short to tell a better speed than the stated one.
        power = power_spectrum(window, OVERSAMPLING * length).sum(0)
        turns = (low + power[low : high + 1].argmax()) / OVERSAMPLING
    angle = 2 * np.pi * turns * np.arange(length) / length
    basis = np.stack([np.cos(angle), -np.sin(angle), np.ones(length)])
    # Less its first sample, a constant channel is exactly 0, and gains no tone from rounding.
    parts = np.linalg.lstsq(basis.T, (window - window[:, :1]).T)[0]
    return parts[0] + 1j * parts[1], window - parts[:2].T @ basis[:2]
