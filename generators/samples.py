"""New windows, with all that is recorded of each."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from augment.data.schema import NO_PARENT
from augment.quality.gate.changes import Declared

Columns = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Samples:
    X: np.ndarray
    y: np.ndarray
    rpm: np.ndarray
    cluster: np.ndarray
    parents: np.ndarray  # (n, k) rows of the fitted windows, the closest first, padded with NO_PARENT
    changes: Columns = field(default_factory=dict)  # how each differs from its parent, or NaN
    numbers: Columns = field(default_factory=dict)  # the conditions, such as load, that each was made for

    @property
    def declared(self) -> Declared:
        return Declared(self.parents, self.changes)

    def take(self, rows: np.ndarray) -> Samples:
        changes = {name: values[rows] for name, values in self.changes.items()}
        numbers = {name: values[rows] for name, values in self.numbers.items()}
        X, y, rpm, cluster = (values[rows] for values in (self.X, self.y, self.rpm, self.cluster))
        return Samples(X, y, rpm, cluster, self.parents[rows], changes, numbers)


def join(parts: list[Samples]) -> Samples:
    counts = [len(part.y) for part in parts]
    return Samples(
        np.concatenate([part.X for part in parts]),
        np.concatenate([part.y for part in parts]),
        np.concatenate([part.rpm for part in parts]),
        np.concatenate([part.cluster for part in parts]),
        stack_parents([part.parents for part in parts]),
        stack_columns([part.changes for part in parts], counts),
        stack_columns([part.numbers for part in parts], counts),
    )


def stack_parents(tables: list[np.ndarray]) -> np.ndarray:
    """Join tables of parents that differ in width."""
    width = max(table.shape[1] for table in tables)
    padded = [np.pad(own, ((0, 0), (0, width - own.shape[1])), constant_values=NO_PARENT) for own in tables]
    return np.concatenate(padded)


def stack_columns(tables: list[Columns], counts: list[int]) -> dict[str, np.ndarray]:
    """Join tables of `counts` rows, with blanks where only another has a column."""
    joined = {}
    for name, dtype in {name: values.dtype for table in tables for name, values in table.items()}.items():
        blank = {"f": np.nan, "i": -1}.get(dtype.kind, np.zeros((), dtype))
        parts = [table.get(name, np.full(n, blank, dtype)) for table, n in zip(tables, counts, strict=True)]
        joined[name] = np.concatenate(parts)
    return joined
