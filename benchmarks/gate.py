"""What the gate buys: the error of extra trees on condition indicators, with and without it.

    python benchmarks/gate.py DATA_FOLDER

Cells are the balanced error in per cent at unseen conditions, without the gate and then with it, over three seeds.
The poor generator is the default, with half of its fault windows spoiled and their declarations kept.
"""

import logging
from dataclasses import replace

import numpy as np
from classifiers import extra_trees
from rigs import RIGS, SEEDS, balanced_error, few_faults, rpm_range, topped_up
from timing import heading, row

import augment


def spoiled(more, rng):
    """As a failing GAN would: some windows are of another class, some are noise, and some have shrunk."""
    X, level, spread = np.array(more.X), more.X.mean(-1, keepdims=True), more.X.std(-1, keepdims=True)
    made = np.flatnonzero(more.synthetic)
    flaws = (
        X[rng.choice(made, len(X))],
        level + spread * rng.standard_normal(X.shape),
        level + 0.3 * (X - level),
    )
    faults = rng.permutation(made[more.y[made] != "normal"])
    for flawed, rows in zip(flaws, np.array_split(faults[: len(faults) // 2], len(flaws)), strict=True):
        X[rows] = flawed[rows]
    return replace(more, X=X)


def without_and_with(train, test, seed):
    for options in ({"rpm_range": rpm_range(train, test)}, {"method": "surrogate", "cluster": True}):
        yield from (topped_up(train, seed, gate=gate, **options)[0] for gate in (False, True))
    poor = spoiled(
        topped_up(train, seed, gate=False, rpm_range=rpm_range(train, test))[0], np.random.default_rng(seed)
    )
    yield from (poor, augment.quality_report(poor).kept())


logging.disable(logging.WARNING)
heading("Rig", "`default`", "`surrogate --cluster`", "A poor generator")
for name in RIGS:
    errors = []
    for seed in SEEDS:
        train, test = few_faults(name, seed)
        errors.append(
            [
                balanced_error(test.y, extra_trees(own, test, seed))
                for own in without_and_with(train, test, seed)
            ]
        )
    row(name, *(f"{before:.1f} → {after:.1f}" for before, after in np.mean(errors, 0).reshape(-1, 2)))
