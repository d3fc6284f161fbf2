"""Every diagnosis method between loads and speeds.

    python benchmarks/transfer.py DATA_FOLDER [METHOD ...]

Cells are the mean accuracy in per cent from the known condition to each other and back, at the last step, for one seed.
The first half of each target recording is the unlabelled target, and the second half the test. Methods that
need target labels get three windows a class. Only the ensemble generates windows, as it does by default.
"""

import logging
import sys
from itertools import permutations

import numpy as np
from rigs import RIGS, balanced_error, halves, load
from timing import heading, row

import augment
from augment.models.diagnosis.methods import ANALOGY, DIAGNOSERS, NEED_LABELLED_TARGET, TRANSITIVE

STEPS = 400


def accuracy(method, source, target, test):
    few = target[np.concatenate([np.flatnonzero(target.y == label)[:3] for label in np.unique(target.y)])]
    options = {} if method == "ensemble" else {"generator": None, "steps": STEPS}
    model = augment.Diagnoser(method=method, **options)
    model.fit(source, target=target, labelled_target=few if method in NEED_LABELLED_TARGET else None)
    return 100 - balanced_error(test.y, model.predict(test))


def tasks(data, known):
    condition = data.meta["condition"]
    for source, target in (pair for pair in permutations(np.unique(condition), 2) if known in pair):
        yield data[condition == source], *halves(data[condition == target])


logging.disable(logging.WARNING)
cwru = load("cwru")
sets = {"cwru": cwru[cwru.y != "normal"], "hit": load("hit")}
rigs = [list(tasks(data, RIGS[name].known_condition)) for name, data in sets.items()]
heading("Method", "cwru, 6 load pairs", "hit, 4 speed pairs")
for method in sys.argv[2:] or [name for name in DIAGNOSERS if name not in (ANALOGY, TRANSITIVE)]:
    row(f"`{method}`", *(f"{np.mean([accuracy(method, *task) for task in own]):.1f}" for own in rigs))
