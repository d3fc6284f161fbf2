"""Real unbalance, diagnosed by a model that saw only healthy recordings and `simulate`'s windows.

python benchmarks/unbalance.py DATA
"""

import logging

import numpy as np
import rigs
from timing import heading, row

import augment

WINDOW, ONE_SPEED = 2048, 1800
SEEDS = range(3)


def errors(healthy, test, seed):
    """The per cent of each class that is missed: false alarms, and then undetected unbalance."""
    made = augment.simulate(faults="unbalance", healthy=healthy, rpm_range=rigs.rpm_range(test), seed=seed)
    wrong = augment.Diagnoser(seed=seed).fit(made).predict(test) != test.y
    return [100 * wrong[test.y == label].mean() for label in ("normal", "unbalance")]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    data = rigs.load("rotor", WINDOW)
    data = data[np.isin(data.y, ["normal", "unbalance"])]
    # The first half of each healthy recording may be known. All else is the test.
    middles = [data.start[data.recording == own].max() / 2 for own in data.recording]
    known = (data.start < middles) & (data.y == "normal")
    heading("Healthy recordings at", "Balanced error, %", "By seed", "False alarms, %", "Missed, %")
    for name, rows in (("all four speeds", known), (f"{ONE_SPEED} rpm", known & (data.rpm == ONE_SPEED))):
        found = np.array([errors(data[rows], data[~known], seed) for seed in SEEDS])
        row(name, found.mean(), ", ".join(f"{own:.1f}" for own in found.mean(1)), *found.mean(0))
