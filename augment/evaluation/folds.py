"""Folds in which nothing of the test is in the training set."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from augment.core.errors import InputError
from augment.data.selection import labels_of
from augment.data.splitting import column_of, overlapping
from augment.data.windows import Windows

MOST_FOLDS = 5
TIME_FOLDS = 3
# Between the parts of one recording, this share of it is left out, so that slow changes do not leak.
GAP_SHARE = 0.03


@dataclass(frozen=True)
class Plan:
    folds: dict[str, tuple[np.ndarray, np.ndarray]]  # masks of the training and the test windows, by name
    units: np.ndarray  # each window's group, over which intervals are taken
    notes: list[str]


def plan_folds(data: Windows, column: str | None) -> Plan:
    """Hold out each value of a column in turn, or each part of the recordings if no class would be left."""
    y, notes = labels_of(data), []
    recordings = next((own for own in (data.group, data.recording) if own is not None), None)
    values = column_of(data, column) if column else y if recordings is None else recordings
    recordings, values = values if recordings is None else recordings, values.astype(str)
    alone = [label for label in np.unique(y) if len(np.unique(values[y == label])) < 2]
    if len(np.unique(y)) - len(alone) >= 2:
        if alone:
            names = ", ".join(map(str, alone))
            notes.append(f"Never tested, as all their windows share one {column or 'group'}: {names}.")
        folds = {}
        for name, held in _by_value(values, y, np.isin(y, alone)):
            train = ~held & ~overlapping(data, held)
            folds[name] = train, held & np.isin(y, y[train])
        return Plan(folds, recordings, notes)
    if column not in (None, "group", "recording"):
        raise InputError(
            f"holding out {column} would leave no class to learn from; each needs two or more values of it"
        )
    if np.unique(y, return_counts=True)[1].min() < TIME_FOLDS:
        raise InputError(
            f"a class has too few windows to test on; record {TIME_FOLDS} or more of each, or lower --window"
        )
    notes.append(
        "Classes have one recording each, so the recordings were split by time, with a gap. The result is "
        "optimistic: a classifier can recognise a recording without knowing its fault."
    )
    place = _place_in_time(data, np.strings.add(recordings.astype(str), y.astype(str)))
    part, folds = (TIME_FOLDS * place).astype(int), dict[str, tuple[np.ndarray, np.ndarray]]()
    for k in np.unique(part):
        near = np.abs(place - (k + 0.5) / TIME_FOLDS) < 0.5 / TIME_FOLDS + GAP_SHARE
        folds[f"part {k + 1}"] = ~near & ~overlapping(data, part == k), part == k
    return Plan(folds, np.strings.add(recordings.astype(str), part.astype(str)), notes)


def _by_value(values: np.ndarray, y: np.ndarray, fixed: np.ndarray) -> Iterable[tuple[str, np.ndarray]]:
    """A fold for each value, or where there are many, for each of a few lots that share the classes out."""
    distinct = np.unique(values[~fixed])
    if len(distinct) <= MOST_FOLDS:
        return {str(value): values == value for value in distinct}.items()
    lots, load = np.zeros(len(values), int), np.zeros((MOST_FOLDS, len(np.unique(y))))
    rarity = np.array([len(np.unique(values[y == label])) for label in np.unique(y)]) ** -2.0
    for value in distinct:
        has = np.isin(np.unique(y), y[values == value])
        # The lot that has least of its rarest class, so that no lot takes a class whole.
        lot = np.lexsort([load.sum(1), load @ (has * rarity)])[0]
        lots[values == value], load[lot] = lot + 1, load[lot] + has
    return {f"lot {lot}": lots == lot for lot in np.unique(lots[lots > 0])}.items()


def _place_in_time(data: Windows, runs: np.ndarray) -> np.ndarray:
    """From 0 to 1 within each run. Without start times, rows are taken to be in order."""
    place = np.empty(len(data))
    for run in np.unique(runs):
        rows = np.flatnonzero(runs == run)
        ranks = np.arange(len(rows)) if data.start is None else data.start[rows].argsort().argsort()
        place[rows] = (ranks + 0.5) / len(rows)
    return place
