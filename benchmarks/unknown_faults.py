"""Transfer where the classes differ: a target with a new fault, and a target with only some classes.

    python benchmarks/unknown_faults.py DATA_FOLDER

The source is a rig's known condition. The other conditions are the unlabelled target and the test. The manifests
need a `kind` column, which says inner, outer, ball or normal. All figures are for one seed.
"""

import logging

import numpy as np
from rigs import RIGS, balanced_error, few_faults, load
from sklearn.metrics import roc_auc_score
from timing import heading, row

import augment

NAMES = ("cwru", "hit")
PARTIAL_METHODS = ("ensemble", "source-only", "dann", "features", "jda", "meda")
PARTIAL_KINDS = ("normal", "outer")
STEPS = 400


def domains(name):
    data = load(name)
    known = data.meta["condition"] == RIGS[name].known_condition
    return data[known], data[~known]


def fault_kinds(data):
    return sorted(set(data.meta["kind"]) - {"normal"})


def novelty_area(source, target, column):
    """With each value of a column left out in turn. Novelty is the same for any method, so the fastest serves."""
    areas = []
    for value in np.unique(column(source[source.y != "normal"])):
        model = augment.Diagnoser(method="features", unknown=True)
        model.fit(source[column(source) != value], target=target)
        areas.append(roc_auc_score(column(target) == value, model.novelty(target)))
    return f"{np.mean(areas):.3f}", f"{min(areas):.3f}"


def new_fault(source, target, kind):
    model = augment.Diagnoser(unknown=True).fit(source[source.meta["kind"] != kind], target=target)
    new, labels = target.meta["kind"] == kind, model.predict(target)
    areas = [roc_auc_score(new, own) for own in (model.novelty(target), -model.predict_proba(target).max(1))]
    shares = [100 * np.mean(labels[rows] == "unknown") for rows in (new, ~new)]
    return [*areas, *shares, 100 - balanced_error(target.y[~new], labels[~new])]


def partial_accuracy(method, source, target):
    part = target[np.isin(target.meta["kind"], PARTIAL_KINDS)]
    options = {} if method == "ensemble" else {"generator": None, "steps": STEPS}
    model = augment.Diagnoser(method=method, **options).fit(source, target=part)
    return 100 - balanced_error(part.y, model.predict(part))


logging.disable(logging.WARNING)
rigs = {name: domains(name) for name in NAMES}

heading(
    "Left out", "Area, novelty", "Area, top probability", "New, unknown", "Known, unknown", "Known, correct"
)
for name, (source, target) in rigs.items():
    for kind in fault_kinds(source):
        cells = new_fault(source, target, kind)
        row(f"{name}, {kind}", *(f"{own:.3f}" for own in cells[:2]), *(f"{own:.1f}" for own in cells[2:]))

print()
heading("Harder case", "Mean area", "Least area")
for name, sets in rigs.items():
    row(f"{name}, three windows a fault", *novelty_area(*few_faults(name, 0), lambda own: own.meta["kind"]))
    row(f"{name}, one size left out", *novelty_area(*sets, lambda own: own.y))

print()
heading("Method", *NAMES)
for method in PARTIAL_METHODS:
    row(f"`{method}`", *(f"{partial_accuracy(method, *own):.1f}" for own in rigs.values()))
