"""Split a window set so that nothing of the test is in the training set."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.core.text import listed
from augment.data.duplicates import joined_by_copies, originals
from augment.data.schema import NO_PARENT

WindowSet = Any  # `Windows`, which is built on this module.

log = logging.getLogger("augment")


def split_rows(
    data: WindowSet, by: str, hold_out: Iterable[Any] | None, share: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return masks of the training and the test windows. See `Windows.split`."""
    values, real = column_of(data, by), ~data.is_synthetic
    if hold_out is None:
        labels = np.zeros(len(data.X)) if data.y is None else data.y
        values = joined_by_copies(data, values)
        held = _draw_values(values[real], labels[real], share, np.random.default_rng(seed))
    else:
        held = [hold_out] if np.isscalar(hold_out) else list(hold_out)
        if missing := [value for value in held if value not in values.tolist()]:
            raise InputError(
                f"no window has {by} {missing[0]!r}; some that exist: {np.unique(values)[:8].tolist()}"
            )
    test = np.isin(values, held) & real
    train = ~np.isin(values, held) & ~overlapping(data, test)
    if data.parents is not None:
        train &= (train[data.parents] | (data.parents == NO_PARENT)).all(1)
    if not (train.any() and test.any()):
        raise InputError(
            f"splitting by {by} leaves one side empty; each class needs two or more values of it"
        )
    for side, rows in (("training", train), ("test", test)) if data.y is not None else ():
        if absent := np.setdiff1d(data.y, data.y[rows]).astype(str).tolist():
            log.warning(f"Split by {by}, the {side} set has no window of {listed(absent)}.")
    return train, test


def column_of(data: WindowSet, by: str) -> np.ndarray:
    built_in = {"group": data.group, "recording": data.recording, "rpm": data.rpm}
    columns = {name: values for name, values in (built_in | dict(data.meta)).items() if values is not None}
    if by not in columns:
        raise InputError(
            f"there is no column '{by}' to split by; this set has {', '.join(columns) or 'none'}"
        )
    return columns[by]


def _draw_values(values: np.ndarray, y: np.ndarray, share: float, rng: np.random.Generator) -> list[Any]:
    """Hold out about `share` of each class's values, and always leave it one to train on."""
    if not 0 < share < 1:
        raise InputError(f"share must be between 0 and 1, not {share}")
    classes = sorted((set(values[y == label].tolist()) for label in np.unique(y)), key=len)
    held: set[Any] = set()
    having = defaultdict(list)
    for own in classes:
        for value in own:
            having[value].append(own)
    for own in classes:
        for value in rng.permutation(sorted(own)).tolist():
            if len(own & held) >= max(round(share * len(own)), 1):
                break
            if all(other - held - {value} for other in having[value]):
                held.add(value)
    return list(held)


def overlapping(data: WindowSet, test: np.ndarray) -> np.ndarray:
    """Mark windows that share samples with a test window, or are copies of one."""
    touched = np.isin(originals(data), originals(data)[test])
    if data.recording is not None and data.start is not None:
        length = data.X.shape[-1]
        for recording in np.unique(data.recording[test]):
            rows = data.recording == recording
            starts, own = np.sort(data.start[rows & test]), data.start[rows]
            touched[rows] |= np.searchsorted(starts, own + length) > np.searchsorted(
                starts, own - length, "right"
            )
    return touched
