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
    parents: np.ndarray  # (n, k) rows of the fitted windows, the closest kin first, padded with NO_PARENT
    changes: Columns = field(default_factory=dict)  # how each differs from its parent, or NaN
    numbers: Columns = field(default_factory=dict)  # the conditions, such as load, that each was made for

    @property
    def declared(self) -> Declared:
        return Declared(self.parents, self.changes)

    def take(self, rows: np.ndarray) -> "Samples":
        changes, numbers = (
            {name: v[rows] for name, v in table.items()} for table in (self.changes, self.numbers)
        )
        return Samples(
            self.X[rows],
            self.y[rows],
            self.rpm[rows],
            self.cluster[rows],
            self.parents[rows],
            changes,
            numbers,
        )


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
    return np.concatenate(
        [np.pad(table, ((0, 0), (0, width - table.shape[1])), constant_values=NO_PARENT) for table in tables]
    )


def stack_columns(tables: list[Columns], counts: list[int]) -> dict[str, np.ndarray]:
    """Join tables of `counts` rows, with blanks where only another has a column."""
    dtypes = {name: values.dtype for table in tables for name, values in table.items()}
    blanks = {
        name: {"f": np.nan, "i": -1}.get(dtype.kind, np.zeros((), dtype)) for name, dtype in dtypes.items()
    }
    return {
        name: np.concatenate(
            [
                table[name] if name in table else np.full(n, blanks[name], dtype)
                for table, n in zip(tables, counts, strict=True)
            ]
        )
        for name, dtype in dtypes.items()
    }
