"""Tables in which several machines share the same times: tell them apart, and put the rows in order."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from augment.io.readers.clocks import is_even
from augment.io.readers.roles import (
    key,
)
from augment.io.readers.tables.cells import holds_names
from augment.io.readers.tables.times import Times

MACHINE_WORDS = re.compile(
    r"turbine|wtg|pump|motor|asset|device|machine|equipment|station|engine|unit|site|node|serial|^id$"
)
FEW_REPEATS = 0.05  # This share of rows may repeat a time, as after a retry or at the end of summer time.
MOST_CANDIDATES = 12


def repeats(frame: pd.DataFrame, seconds: np.ndarray, keys: list[str]) -> np.ndarray:
    """Mark the rows whose time has already come up with the same keys."""
    return frame[keys].set_axis(range(len(keys)), axis=1).assign(time=seconds).duplicated().to_numpy()


def telling_columns(
    frame: pd.DataFrame, seconds: np.ndarray, keys: list[str], others: list[str]
) -> list[str]:
    """The one or two of `others` that tell apart sources which the `keys` leave mixed. Often none is needed."""
    names = [name for name in others if _is_identifier(frame[name])]
    names = sorted(names, key=lambda name: frame[name].nunique())[:MOST_CANDIDATES]
    if not names:
        return []
    if (mixed := repeats(frame, seconds, keys).mean()) <= FEW_REPEATS:
        return [name for name in names if not keys and _take_turns(frame[name], seconds)][:1]
    choices = (list(own) for size in (1, 2) for own in combinations(names, size))
    return next(
        (
            own
            for own in choices
            if repeats(frame, seconds, keys + own).mean() <= min(FEW_REPEATS, mixed / 10)
        ),
        [],
    )


def rows_in_order(frame: pd.DataFrame, times: Times | None, runs: np.ndarray | None) -> np.ndarray:
    """Each run's rows together and oldest first, without rows that were exported twice."""
    rows = np.arange(len(frame))
    if runs is not None and len(rows) > 1:
        changes = runs[1:] != runs[:-1]
        shared = times is not None and pd.Series(times.seconds).duplicated().mean() > FEW_REPEATS
        if changes.mean() > 0.5 or (shared and changes.sum() >= len(set(runs))):
            rows = np.argsort(runs, stable=True)
    if times is None:
        return rows
    steps = np.diff(times.seconds[rows])
    if (steps < 0).sum() > 3 * (steps > 0).sum():
        rows = rows[::-1]
    elif runs is not None and (steps < 0).mean() > 0.25:
        rows = np.lexsort((times.seconds, runs))
    again = pd.DataFrame({"time": times.seconds, "run": 0 if runs is None else runs}).duplicated().to_numpy()
    if again.any() and (copies := frame.duplicated().to_numpy()).sum() >= 0.9 * again.sum():
        return rows[~copies[rows]]
    return rows


def _is_identifier(column: pd.Series) -> bool:
    numbered = column.dtype.kind in "iu" and MACHINE_WORDS.search(key(column.name))
    return (
        bool(numbered or column.dtype.kind == "O")
        and 1 < column.nunique() <= len(column) / 4
        and bool(numbered or holds_names(column))
    )


def _take_turns(column: pd.Series, seconds: np.ndarray) -> bool:
    """Machines that each report on a steady clock, but not at the same instant."""
    codes = pd.factorize(column)[0]
    return (np.diff(codes) != 0).mean() > 0.5 and all(
        is_even(np.sort(own)) for _, own in pd.Series(seconds).groupby(codes)
    )
