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
    }
    if real.value is not None:
        new["value"] = inherited_values(real.value, made)
    if real.rpm is not None:
        new["rpm"] = made.rpm
    # A synthetic window stays with its closest parent when the set is split by group or by a column.
    if real.group is not None:
        new["group"] = real.group[kin]
    meta = {name: values[kin] for name, values in real.meta.items()} | dict(made.numbers)
    parents = np.append(rows, NO_PARENT)[made.parents]
    whole: dict[str, Any] = {name: getattr(real, name) for name in PER_SET} | {"settings": settings}
    if data is None:
        return Windows(X, parents=parents, meta=meta, changes=made.changes, **new, **whole)

    old = {name: getattr(data, name) for name in PER_WINDOW if getattr(data, name) is not None}
    old["cluster"] = np.array(old.get("cluster", np.full(len(data), NO_CLUSTER)))
    old["cluster"][rows[rows != NO_PARENT]] = np.asarray(real.cluster)[rows != NO_PARENT]
    counts, earlier = [len(data), count], old.pop("parents", np.empty((len(data), 0), int))
    columns: dict[str, Any] = stack_columns([old, new], counts)
    return Windows(
        X,
        parents=stack_parents([earlier, parents]),
        meta=stack_columns([data.meta, meta], counts),
        changes=stack_columns([data.changes, made.changes], counts),
        **columns,
        **whole | {name: getattr(data, name) for name in PER_SET if getattr(data, name) is not None},
    )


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
    old, new = (
        {name: getattr(own, name) for name in PER_WINDOW if getattr(own, name) is not None}
        for own in (data, made)
    )
    earlier, _ = old.pop("parents", np.empty((len(data), 0), int)), new.pop("parents", None)
    parts: dict[str, Any] = stack_columns([old, new], counts)
    parts |= {table: stack_columns([getattr(data, table), getattr(made, table)], counts) for table in TABLES}
    return replace(made, X=frozen(X), parents=stack_parents([earlier, parents]), **parts)


def find_rows(windows: Windows, data: Windows | None) -> np.ndarray:
    """Where each of `windows` first is in `data`, or NO_PARENT."""
    places: dict[bytes, int] = {}
    if data is not None:
        for batch in batches(data.X):
            # Few windows start alike, so the rest need not be read.
            for row in batch.start + np.flatnonzero(np.isin(data.X[batch, 0, 0], windows.X[:, 0, 0])):
                places.setdefault(fingerprint(data.X[row]), row)
    return np.array([places.get(fingerprint(window), NO_PARENT) for window in windows.X])
