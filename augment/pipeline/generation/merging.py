"""Describe a window set together with the synthetic windows made for it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from augment.data.schema import NO_PARENT, PER_SET, PER_WINDOW, TABLES
from augment.data.selection import fingerprint
from augment.data.storage import batches
from augment.data.windows import Windows
from augment.generators.samples import Samples, stack_columns, stack_parents

NO_CLUSTER = -1


def merged(
    X: np.ndarray, data: Windows | None, real: Windows, made: Samples, settings: Mapping[str, Any]
) -> Windows:
    """`X` is the windows of `data`, then those of `made`, which came from `real`."""
    count, kin, rows = len(made.y), made.parents[:, 0], find_rows(real, data)
    new: dict[str, Any] = {
        "y": made.y,
        "synthetic": np.ones(count, bool),
        "method": np.full(count, settings["method"]),
        "cluster": made.cluster,
        "parents": np.append(rows, NO_PARENT)[made.parents],
        "changes": made.changes,
    }
    if real.value is not None:
        new["value"] = inherited_values(real.value, made)
    if real.rpm is not None:
        new["rpm"] = made.rpm
    # A synthetic window stays with its closest parent when the set is split by group or by a column.
    if real.group is not None:
        new["group"] = real.group[kin]
    new["meta"] = {name: values[kin] for name, values in real.meta.items()} | dict(made.numbers)
    whole: dict[str, Any] = {name: getattr(real, name) for name in PER_SET} | {"settings": settings}
    if data is None:
        return Windows(X, **new, **whole)

    if data.y is None:
        del new["y"]  # Bands of a value stood in for classes.
    old = _per_window(data)
    old["cluster"] = np.array(old.get("cluster", np.full(len(data), NO_CLUSTER)))
    old["cluster"][rows[rows != NO_PARENT]] = np.asarray(real.cluster)[rows != NO_PARENT]
    whole |= {name: getattr(data, name) for name in PER_SET if getattr(data, name) is not None}
    return Windows(X, **_stacked(old, new, [len(data), count]), **whole)


def appended(data: Windows, more: Windows) -> Windows:
    """Further real windows of the same machine. A column that only one set has is blank in the other."""
    parts = _stacked(_per_window(data), _per_window(more), [len(data), len(more)])
    return replace(data, X=np.concatenate([data.X, more.X]), **parts)


def inherited_values(value: np.ndarray, made: Samples) -> np.ndarray:
    """A blend of two windows takes the same blend of their values. Any other window keeps its parent's."""
    share = np.nan_to_num(made.changes.get("blend", np.zeros(len(made.y))))
    first, second = value[made.parents[:, 0]], value[made.parents[:, :2][:, -1]]
    return first + share * (second - first)


def find_rows(windows: Windows, data: Windows | None) -> np.ndarray:
    """Where each of `windows` first is in `data`, or NO_PARENT."""
    places: dict[bytes, int] = {}
    if data is not None:
        for batch in batches(data.X):
            # Few windows start alike, so the rest need not be read.
            for row in batch.start + np.flatnonzero(np.isin(data.X[batch, 0, 0], windows.X[:, 0, 0])):
                places.setdefault(fingerprint(data.X[row]), row)
    return np.array([places.get(fingerprint(window), NO_PARENT) for window in windows.X])


def _per_window(data: Windows) -> dict[str, Any]:
    parts = {name: getattr(data, name) for name in (*PER_WINDOW, *TABLES) if getattr(data, name) is not None}
    return {"parents": np.empty((len(data), 0), int)} | parts


def _stacked(old: dict[str, Any], new: dict[str, Any], counts: list[int]) -> dict[str, Any]:
    """The per-window parts of two sets, one after the other."""
    nested: dict[str, Any] = {table: stack_columns([old[table], new[table]], counts) for table in TABLES}
    nested["parents"] = stack_parents([old["parents"], new["parents"]])
    plain = [{name: values for name, values in own.items() if name not in nested} for own in (old, new)]
    return stack_columns(list(plain), counts) | nested
