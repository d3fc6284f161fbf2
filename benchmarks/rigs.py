"""The public rigs that the figures come from. docs/figures.md says how to lay their recordings out."""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

import augment


class Rig(NamedTuple):
    window: int
    known_condition: str
    windows_per_fault: int


RIGS = {
    "cwru": Rig(1024, "0hp", 3),
    "hit": Rig(2048, "900rpm", 3),
    "cwru-fan": Rig(1024, "0hp", 3),
    "uestc": Rig(1024, "800rpm", 3),
    "rotor": Rig(2048, "1800rpm", 3),
    "gearbox": Rig(1024, "load00", 3),
    "motor": Rig(250, "first", 3),
    "tep": Rig(20, "run1", 5),
    "hydraulic": Rig(60, "charged", 5),
    "wafer": Rig(152, "first", 5),
    "actuator": Rig(324, "20kg", 5),
    "skab": Rig(20, "first", 5),
}
HEALTHY_WINDOWS = 100
SEEDS, PER_CLASS = (0, 1, 2), 200


def load(name, window=None, hop=None):
    """The data folder is the script's first argument."""
    return augment.load(Path(sys.argv[1], name, "manifest.csv"), window=window or RIGS[name].window, hop=hop)


def few_faults(name, seed, windows_per_fault=None):
    """A few windows of each fault from one operating condition, and all windows of the other conditions."""
    data, rig, rng = load(name), RIGS[name], np.random.default_rng(seed)
    known = data.meta["condition"] == rig.known_condition
    counts = {
        label: HEALTHY_WINDOWS if label == "normal" else windows_per_fault or rig.windows_per_fault
        for label in np.unique(data.y[known])
    }
    rows = [rng.permutation(np.flatnonzero(known & (data.y == label)))[:n] for label, n in counts.items()]
    return data[np.concatenate(rows)], data[~known & np.isin(data.y, list(counts))]


def halves(data):
    """The early and the late half of each recording."""
    late = np.zeros(len(data), bool)
    for own in (data.recording == name for name in np.unique(data.recording)):
        late[own] = data.start[own] >= np.median(data.start[own])
    return data[~late], data[late]


def rpm_range(*sets):
    speeds = np.concatenate([data.speeds for data in sets])
    return (speeds.min(), speeds.max()) if np.isfinite(speeds).all() else None


def balanced_error(truth, predicted):
    return 100 * np.mean([np.mean(predicted[truth == label] != label) for label in np.unique(truth)])


def topped_up(train, seed, **options):
    """The result of `generate`, and whether the gate left a class short."""
    try:
        return augment.generate(train, per_class=PER_CLASS, seed=seed, **options), False
    except augment.ShortfallError as short:
        return short.partial, True
