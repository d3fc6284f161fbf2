"""Cross-validation folds in which nothing of the test is in the training set."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from augment.core.errors import InputError
from augment.data.selection import labels_of
from augment.data.splitting import column_of, overlapping
from augment.data.windows import Windows
from augment.models.regression.base import MIN_VALUES

MOST_FOLDS = 5
TIME_FOLDS = 3
# Between the parts of one recording, this share of it is left out, so that slow changes do not leak.
GAP_SHARE = 0.03
# Data that has only one value of these is split by time.
RECORDING_COLUMNS = (None, "group", "recording")


class Fold(NamedTuple):
    """Rows of the data. Only soft sensors have a target domain apart from the test, to adapt on."""

    train: np.ndarray
    test: np.ndarray
    target: np.ndarray = np.empty(0, int)


def label_folds(data: Windows, column: str | None) -> tuple[dict[str, Fold], np.ndarray, list[str]]:
    """Hold out each value of a column in turn, or each part of the recordings if no class would be left.

    Also returns each window's group, over which intervals are taken, and notes for the report.
    """
    y, folds = labels_of(data), {}
    values = (column_of(data, column) if column else _groups(data, y)).astype(str)
    recordings = _groups(data, values).astype(str)
    alone = [label for label in np.unique(y) if len(np.unique(values[y == label])) < 2]
    if len(np.unique(y)) - len(alone) >= 2:
        tested = ~np.isin(y, alone)
        for name, held_values in _held_out(values[tested], y[tested]).items():
            held = np.isin(values, held_values)
            train = ~held & ~overlapping(data, held)
            folds[name] = Fold(np.flatnonzero(train), np.flatnonzero(held & np.isin(y, y[train])))
        note = (
            f"Never tested, as all their windows share one {column or 'group'}: {', '.join(map(str, alone))}."
        )
        return folds, recordings, [note] if alone else []
    if column not in RECORDING_COLUMNS:
        raise InputError(
            f"holding out {column} would leave no class to learn from; each needs two or more values of it"
        )
    if np.unique(y, return_counts=True)[1].min() < TIME_FOLDS:
        raise InputError(
            f"a class has too few windows to test on; record {TIME_FOLDS} or more of each, or lower --window"
        )
    # Without start times, rows are taken to be in order.
    runs = pd.Series(np.arange(len(y)) if data.start is None else data.start).groupby([recordings, y])
    place = ((runs.rank(method="first") - 0.5) / runs.transform("size")).to_numpy()
    part = (TIME_FOLDS * place).astype(int)
    for k in np.unique(part):
        near = np.abs(place - (k + 0.5) / TIME_FOLDS) < 0.5 / TIME_FOLDS + GAP_SHARE
        train = ~near & ~overlapping(data, part == k)
        folds[f"part {k + 1}"] = Fold(np.flatnonzero(train), np.flatnonzero(part == k))
    note = (
        "Classes have one recording each, so the recordings were split by time, with a gap. The result is "
        "optimistic: a classifier can recognise a recording without knowing its fault."
    )
    return folds, np.strings.add(recordings, part.astype(str)), [note]


def value_folds(data: Windows, column: str | None) -> dict[str, Fold]:
    """Hold out each value of a column in turn. A single log is followed forwards in time."""
    values = column_of(data, column) if column else _groups(data, np.zeros(len(data)))
    if len(np.unique(values)) > 1:
        held = {name: np.isin(values.astype(str), own) for name, own in _held_out(values).items()}
        return {name: transfer_fold(data, ~own, own) for name, own in held.items()}
    if column not in RECORDING_COLUMNS:
        raise InputError(f"all windows have the same {column}; hold out a column with two or more values")
    part = np.arange(len(data)) * TIME_FOLDS // len(data)
    return {f"part {k + 1}": transfer_fold(data, part < k, part == k) for k in range(1, TIME_FOLDS)}


def transfer_fold(data: Windows, source: np.ndarray, held: np.ndarray) -> Fold:
    """The test is the later half of the `held` groups, or of their windows if there is one group."""
    groups, measured = _groups(data, np.zeros(len(data))), np.isfinite(np.asarray(data.value))
    names = pd.unique(groups[held])
    later = np.isin(groups, names[len(names) // 2 :]) if len(names) > 1 else 2 * held.cumsum() > held.sum()
    apart = ~overlapping(data, held & later)
    fold = Fold(*map(np.flatnonzero, (source & apart, held & later & measured, held & ~later & apart)))
    if min(measured[rows].sum() for rows in fold) < MIN_VALUES:
        raise InputError(
            f"a fold has fewer than {MIN_VALUES} values to learn from or to test on; give more, lower --window, "
            "or hold out larger parts"
        )
    return fold


def _held_out(values: np.ndarray, y: np.ndarray | None = None) -> dict[str, np.ndarray]:
    """The values that each fold holds out, as text: one each, or where there are many, a share of every class's."""
    if len(distinct := np.unique(values)) <= MOST_FOLDS:
        return {str(value): np.array([value]).astype(str) for value in distinct}
    if y is not None:
        # The splitter wants a window of each class for each fold. Repeats leave the classes' shares as they are.
        values, y = values.repeat(MOST_FOLDS), y.repeat(MOST_FOLDS)
    splitter, groups = GroupKFold if y is None else StratifiedGroupKFold, values.astype(str)
    tests = [
        np.unique(groups[rows]) for _, rows in splitter(MOST_FOLDS).split(groups, y, groups) if len(rows)
    ]
    return {f"fold {k}": own for k, own in enumerate(tests, 1)}


def _groups(data: Windows, otherwise: np.ndarray) -> np.ndarray:
    return next(own for own in (data.group, data.recording, otherwise) if own is not None)
