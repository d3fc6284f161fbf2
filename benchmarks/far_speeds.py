"""Transfer from a simulated bearing at 1,200 rpm to one at 10 rpm: matching against DANN alone.

    python benchmarks/far_speeds.py

Both are sampled at 12,000 Hz, and windows hold about eight turns. Accuracy is in per cent, over three seeds.
"""

import logging

import numpy as np
from rigs import balanced_error
from timing import heading, row

import augment

SEEDS = (0, 1, 2)


def simulated(rpm, count, seed):
    return augment.simulate(
        "6205", per_class=count, rpm_range=(rpm, rpm), window=2**19 if rpm == 10 else 2**12, seed=seed
    )


logging.disable(logging.WARNING)
source, target, test = simulated(1200, 150, 0), simulated(10, 8, 1), simulated(10, 12, 2)
heading("Method", "Accuracy")
for method in ("source-only", "dann", "matching"):
    models = (
        augment.Diagnoser(method=method, steps=400, seed=seed).fit(source, target=target) for seed in SEEDS
    )
    row(
        f"`{method}`",
        f"{np.mean([100 - balanced_error(test.y, model.predict(test)) for model in models]):.1f}",
    )
