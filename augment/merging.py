"""Describe a window set together with the synthetic windows made for it."""

from dataclasses import replace
from typing import Any

import numpy as np

from augment.evidence import fingerprint
from augment.fitting import FittedGenerator
from augment.windows import PER_SET, Windows
from generators.base import NO_PARENT, Samples, stack_parents

NO_CLUSTER = -1


def merged(
    X: np.ndarray, data: Windows | None, fitted: FittedGenerator, made: Samples, rows: np.ndarray
) -> Windows:
    """`X` is the windows of `data`, then those of `made`. `rows` places the generator's real windows in it."""
    real, count = fitted.real, len(made.y)
    kin = made.parents[:, 0]
    new: dict[str, Any] = {
        "y": made.y,
        "rpm": None if real.rpm is None else made.rpm,
        # A synthetic window stays with its closest parent when the set is split by group or by a column.
        "group": None if real.group is None else real.group[kin],
        "synthetic": np.ones(count, bool),
        "method": np.full(count, fitted.method),
        "cluster": made.cluster,
    }
    meta = {name: values[kin] for name, values in real.meta.items()}
    parents = np.append(rows, NO_PARENT)[made.parents]
    whole = {name: getattr(real, name) for name in PER_SET}
    if data is None:
        return Windows(X, parents=parents, meta=meta, **new, **whole)

    clusters = np.full(len(data), NO_CLUSTER) if data.cluster is None else data.cluster.copy()
    assert real.cluster is not None
    clusters[rows[rows != NO_PARENT]] = real.cluster[rows != NO_PARENT]
    old = replace(data, cluster=clusters)
    columns = {
        name: _joined(getattr(old, name), len(old), new.get(name), count)
        for name in (*new, "recording", "start")
    }
    meta = {name: _joined(values, len(old), meta.get(name), count) for name, values in old.meta.items()}
    parents = stack_parents([np.empty((len(old), 0), int) if old.parents is None else old.parents, parents])
    whole |= {name: getattr(old, name) for name in PER_SET if getattr(old, name) is not None}
    return Windows(X, parents=parents, meta=meta, **columns, **whole)


def find_rows(windows: Windows, data: Windows | None) -> np.ndarray:
    """Where each of `windows` is in `data`, or NO_PARENT."""
    places = {} if data is None else {fingerprint(window): row for row, window in enumerate(data.X)}
    return np.array([places.get(fingerprint(window), NO_PARENT) for window in windows.X])


def _joined(first: np.ndarray | None, first_count: int, second: np.ndarray | None, second_count: int) -> Any:
    """Two columns as one, with blanks where only the other has values."""
    present = first if first is not None else second
    if present is None:
        return None
    blank = np.array(
        {"f": np.nan, "i": -1}.get(present.dtype.kind, np.zeros((), present.dtype)), present.dtype
    )
    return np.concatenate(
        [
            np.full(n, blank) if part is None else part
            for part, n in ((first, first_count), (second, second_count))
        ]
    )
