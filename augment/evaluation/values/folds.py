"""Folds of a source, a target to adapt on, and a test that shares no sample with either."""

from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold

from augment.core.errors import InputError
from augment.data.splitting import column_of, overlapping
from augment.data.windows import Windows
from augment.evaluation.folds import MOST_FOLDS, TIME_FOLDS
from augment.models.regression.base import MIN_VALUES

LABELLED_SHARE = 0.05


class Fold(NamedTuple):
    """Rows of the data."""

    source: np.ndarray
    target: np.ndarray
    test: np.ndarray

    def labelled(self, data: Windows, shots: int | None, seed: int) -> np.ndarray:
        """Rows scattered over the target, whose values may be used: by default, 5% of those held out."""
        measured = _measured(data, self.target)
        count = shots or max(round(LABELLED_SHARE * (len(measured) + len(self.test))), MIN_VALUES)
        return np.sort(np.random.default_rng(seed).permutation(measured)[:count])


def plan_folds(data: Windows, column: str | None) -> dict[str, Fold]:
    """Hold out each value of a column in turn. A single log is followed forwards in time."""
    values = column_of(data, column) if column else _groups(data)
    distinct = np.unique(values)
    if len(distinct) > MOST_FOLDS:
        lots = GroupKFold(MOST_FOLDS).split(values, groups=values.astype(str))
        held = {f"lot {k}": np.isin(np.arange(len(data)), rows) for k, (_, rows) in enumerate(lots, 1)}
        return {name: fold_of(data, ~own, own) for name, own in held.items()}
    if len(distinct) > 1:
        return {str(value): fold_of(data, values != value, values == value) for value in distinct}
    if column not in (None, "group", "recording"):
        raise InputError(f"all windows have the same {column}; hold out a column with two or more values")
    part = np.arange(len(data)) * TIME_FOLDS // len(data)
    return {f"part {k + 1}": fold_of(data, part < k, part == k) for k in range(1, TIME_FOLDS)}


def fold_of(data: Windows, source: np.ndarray, held: np.ndarray) -> Fold:
    """The test is the later half of the `held` groups, or of their windows if there is one group."""
    groups = _groups(data)
    names = list(dict.fromkeys(groups[held].tolist()))
    later = np.isin(groups, names[len(names) // 2 :]) if names[1:] else 2 * held.cumsum() > held.sum()
    test = held & later
    apart = ~overlapping(data, test)
    fold = Fold(
        np.flatnonzero(source & apart),
        np.flatnonzero(held & ~later & apart),
        _measured(data, np.flatnonzero(test)),
    )
    if min(len(_measured(data, rows)) for rows in fold) < MIN_VALUES:
        raise InputError(
            f"a fold has fewer than {MIN_VALUES} values to learn from or to test on; give more, lower --window, "
            "or hold out larger parts"
        )
    return fold


def _groups(data: Windows) -> np.ndarray:
    return next(own for own in (data.group, data.recording, np.zeros(len(data))) if own is not None)


def _measured(data: Windows, rows: np.ndarray) -> np.ndarray:
    assert data.value is not None
    return rows[np.isfinite(data.value[rows])]
