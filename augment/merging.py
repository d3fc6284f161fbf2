"""Describe a window set together with the synthetic windows made for it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from augment.evidence import fingerprint
from augment.fitting import FittedGenerator
from augment.storage import allocate, batches, copy_rows, frozen
from augment.windows import PER_SET, PER_WINDOW, TABLES, Windows
from generators.samples import NO_PARENT, Samples, stack_columns, stack_parents

NO_CLUSTER = -1


def merged(
    X: np.ndarray, data: Windows | None, fitted: FittedGenerator, made: Samples, settings: Mapping[str, Any]
) -> Windows:
    """`X` is the windows of `data`, then those of `made`."""
    real, count, kin, rows = fitted.real, len(made.y), made.parents[:, 0], find_rows(fitted.real, data)
    new: dict[str, Any] = {
        "y": made.y,
        "synthetic": np.ones(count, bool),
        "method": np.full(count, fitted.design.options.method),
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

    old = _per_window(data)
    old["cluster"] = np.array(old.get("cluster", np.full(len(data), NO_CLUSTER)))
    old["cluster"][rows[rows != NO_PARENT]] = np.asarray(real.cluster)[rows != NO_PARENT]
    whole |= {name: getattr(data, name) for name in PER_SET if getattr(data, name) is not None}
    return Windows(X, **_stacked(old, new, [len(data), count]), **whole)


def inherited_values(value: np.ndarray, made: Samples) -> np.ndarray:
    """A blend of two windows takes the same blend of their values. Any other window keeps its parent's."""
    share = np.nan_to_num(made.changes.get("blend", np.zeros(len(made.y))))
    first, second = value[made.parents[:, 0]], value[made.parents[:, :2][:, -1]]
    return first + share * (second - first)


def with_added(data: Windows, made: Windows, parents: np.ndarray) -> Windows:
    """`data`, and then the synthetic windows `made`, whose `parents` are rows of `data`."""
    X, counts = allocate((len(data) + len(made), *data.X.shape[1:]), data.X.dtype), [len(data), len(made)]
    copy_rows(data.X, np.arange(len(data)), X)
    copy_rows(made.X, np.arange(len(made)), X[len(data) :])
    parts = _stacked(_per_window(data), _per_window(made) | {"parents": parents}, counts)
    return replace(made, X=frozen(X), **parts)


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
