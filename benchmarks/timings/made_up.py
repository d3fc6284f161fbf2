"""Inputs of any size for the speed benchmark. No default was chosen on data like these."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

import augment

RATE, RPM = 20_000, 2400


def vibration(count, channels, length, classes, seed=0):
    """Each class strikes at its own pace, and rings at its own frequency. Class 0 is healthy."""
    rng, y = np.random.default_rng(seed), _labels(count, classes)
    X = 0.2 * rng.standard_normal((count, channels, length + 64), np.float32)
    for k in range(classes):
        pole, rows = 0.9 * np.exp(1j * np.pi * (0.15 + 0.7 * k / classes)), np.flatnonzero(y == k)
        turns = np.arange(X.shape[-1] + 1) / (50 + 13 * k % 90) + rng.random((len(rows), 1, 1))
        source = X[rows] + 3 * (k > 0) * np.diff(np.floor(turns)).astype(np.float32)
        X[rows] = lfilter([1], np.poly([pole, pole.conjugate()]), source)
    return augment.Windows(X[..., 64:], y, rate=RATE, rpm=RPM, healthy=0, kind="vibration")


def process(count, channels, length, classes, seed=0):
    """Channels that wander together about levels, which each fault shifts. Class 0 is healthy."""
    plant, rng, y = np.random.default_rng(channels), np.random.default_rng(seed), _labels(count, classes)
    mixture = np.eye(channels) + 0.3 * plant.standard_normal((channels, channels))
    wander = lfilter([1], [1, -0.6], rng.standard_normal((count, channels, length), np.float32))
    X = 50 + mixture @ wander + 2 * plant.standard_normal((classes, channels, 1))[y]
    return augment.Windows(X.astype(np.float32), y, healthy=0, kind="process")


def _labels(count, classes):
    """Two thirds are healthy."""
    faulty = max(count // 3, classes - 1)
    return np.r_[np.zeros(count - faulty, int), 1 + np.arange(faulty) % (classes - 1)]


class Case(NamedTuple):
    machine: Callable
    count: int
    channels: int
    length: int
    classes: int
    per_class: int

    def make(self, seed=0):
        return self.machine(self.count, self.channels, self.length, self.classes, seed)


CASES = {
    "tiny": Case(process, 3, 1, 64, 2, per_class=20),
    "small": Case(vibration, 90, 1, 2000, 4, per_class=200),
    "long": Case(vibration, 30, 1, 65_536, 2, per_class=40),
    "wide": Case(process, 900, 52, 64, 50, per_class=50),
    "many": Case(process, 100_000, 2, 64, 5, per_class=12_000),
}
