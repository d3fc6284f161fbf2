"""A table's remaining columns as signals, with their missing values marked."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from augment.core.text import listed
from augment.io.readers.logs import Log, Signal, columns_of
from augment.io.readers.missing import find_codes
from augment.io.readers.options import Options
from augment.io.readers.roles import split_unit
from augment.io.readers.tables.cells import read_cells
from augment.io.readers.tables.times import read_times


def signal_in(
    column: pd.Series, flags: dict[str, tuple[str | None, np.ndarray]], rate: float | None
) -> Signal | None:
    """None for a column of remarks."""
    cells, tags = read_cells(column), column.attrs.get("tags", {})
    if cells.kind == "text":
        return None
    flagged = np.any(
        [np.zeros(len(column), bool), *(bad for own, bad in flags.values() if own in (None, column.name))],
        axis=0,
    )
    coded = find_codes(cells.values)
    values = np.where(flagged | coded, np.nan, cells.values) if (flagged | coded).any() else cells.values
    causes = [f"'{word}'" for word in cells.statuses] + [
        f"{code:g}" for code in np.unique(cells.values[coded])
    ]
    causes += ["bad quality flags"] if flagged.any() or tags.get(column.name) else []
    kind = "numbers" if cells.kind == "states" and column.name in tags else cells.kind
    kind = "status" if causes and not cells.problem and not np.isfinite(values).any() else kind
    problem = cells.problem and f"{cells.problem}; mend it, or choose others with --channels"
    name, unit = split_unit(column.name)
    return Signal(name, values, unit, rate, problem=problem, kind=kind, missing=listed(causes, 4))


def clocks_differ(frame: pd.DataFrame, clocks: list[str]) -> bool:
    """Whether the table starts with a time column, and the later ones do not merely repeat it."""
    starts = [this for this, following in pairwise(frame) if this in clocks and following not in clocks]
    return frame.columns[0] in clocks and not all(frame[name].equals(frame[starts[0]]) for name in starts)


def on_own_clocks(frame: pd.DataFrame, clocks: list[str], signals: dict[str, Signal]) -> Log:
    """Give each channel the time column to its left."""
    timed = []
    for name in frame:
        if name in clocks:
            rows, times = frame[name].notna().to_numpy(), read_times([frame[name].dropna()])
        elif name in signals:
            timed.append((replace(signals[name], values=signals[name].values[rows], rate=None), times))
    origin = min((own.origin for _, own in timed), key=lambda own: own.seconds)
    shifted = [
        replace(signal, times=own.seconds + (own.origin.seconds - origin.seconds)) for signal, own in timed
    ]
    return Log(shifted, origin=origin, fill_gaps=True)


def unnamed(signals: list[Signal], options: Options) -> list[Signal]:
    if len(signals) > len(signals[0].values) and not any(signal.problem for signal in signals):
        turned = columns_of(np.stack([signal.values for signal in signals], 1), options.rows)
        return [Signal(None, values, rate=signals[0].rate) for values in turned]
    return [replace(signal, name=None) for signal in signals]
