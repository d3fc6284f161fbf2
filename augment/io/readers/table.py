"""A table with a row per sample: which columns are the label, the run, the time and the channels."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from augment.core.errors import InputError
from augment.core.text import listed
from augment.data.channels import find_channel
from augment.data.windows import Windows
from augment.io.readers import names
from augment.io.readers.cells import numbers_in, read_cells, text_in
from augment.io.readers.clocks import counts_up
from augment.io.readers.logs import Log, Signal, columns_of
from augment.io.readers.options import Options
from augment.io.readers.rows import is_export, label_text, read_window_rows
from augment.io.readers.times import Times, is_even, looks_like_time, read_times, unnamed_clock


def read_table(frame: pd.DataFrame, path: Path, options: Options) -> Log | Windows:
    if frame.empty:
        raise InputError("is empty; export it again")
    frame = _with_plain_headings(frame)
    value = _value_column(frame, options)
    values = None if value is None else numbers_in(frame[value]).astype(float)
    if value is not None:
        options, frame = _with_columns_named(frame, value, options), frame.drop(columns=value)
    label = _label_column(frame, options)
    if label and not text_in(frame[label].dropna()).any():  # Data that is yet to be labelled.
        frame, label = frame.drop(columns=label), None
    if (windows := read_window_rows(frame, label, values, path, options)) is not None:
        return windows
    headless, decimal = frame.attrs["headless"], frame.attrs.get("decimal", ".")
    keys = {name: names.key(name) for name in frame}
    groups = [name for name in frame if keys[name] in names.GROUPS and name != label]
    runs = [name for name in frame if keys[name] in names.RUNS and name != label and _repeats(frame[name])]
    runs = [_named(frame, options.run_column)] if options.run_column is not None else runs
    rest = frame.drop(
        columns=[n for n in frame if n in (label, *groups, *runs) or _is_aside(frame[n], options)]
    )
    clocks, times = _clock(rest, options, decimal)
    rest = rest.drop(columns=clocks)
    rates = [name for name in rest if names.is_rate(name) and rest[name].nunique() == 1]
    rate = float(numbers_in(rest[rates[0]])[0]) if rates else frame.attrs.get("rate")
    found = {name: _signal(rest[name], decimal, rate) for name in rest if name not in rates}
    signals = [signal for signal in found.values() if signal]
    if not signals:
        raise InputError("has no column of samples; if it lists recordings, name its columns path and label")
    roles = {"labels": [label] if label else [], "runs": groups + runs, "time": clocks, "rate": rates}
    roles["values"] = [value] if value else []
    taken = {name for columns in roles.values() for name in columns}
    notes = _summary(roles, [name for name in frame if name not in taken and not found.get(name)])
    if not options.time_column and (timed := _on_own_clocks(frame, clocks, found, decimal)):
        if label or value or groups or runs:
            raise InputError(
                f"has labels, values or runs, and the clocks {', '.join(clocks)}; choose one with --time-column, "
                "and its channels with --channels"
            )
        return replace(timed, notes=frame.attrs.get("notes", []) + notes)
    if headless:
        signals = _unnamed(signals, options)
    if times and not times.unit_known and (rate or options.rate):
        times = _at_rate(times, rate or options.rate)
    elif times and not times.unit_known:
        notes.append("its times have no unit, and are taken as seconds; --rate overrides that")
    log = Log(
        signals,
        times=times and times.seconds,
        origin=times.origin if times else 0.0,
        dated=bool(times and times.dated),
        labels=label_text(frame[label]) if label else None,
        label_column=label,
        values=values,
        runs=_joined(frame, groups + runs),
        groups=_joined(frame, groups[:1]),
        notes=frame.attrs.get("notes", []) + notes,
    )
    return _in_order(log)


def _with_plain_headings(frame: pd.DataFrame) -> pd.DataFrame:
    attrs = frame.attrs
    if any(frame.index.names) or frame.index.dtype.kind in "mM":
        frame = frame.reset_index(names=[name or "time" for name in frame.index.names], allow_duplicates=True)
    headless = all(isinstance(name, int) for name in frame)
    headings = [" ".join(str(name).split()) or f"column {place}" for place, name in enumerate(frame)]
    if frame.columns[0] == "":
        headings[0] = "unnamed: 0"  # pandas and R leave their row numbers without a heading.
    if (twice := pd.Index(headings).str.lower().duplicated()).any():
        raise InputError(f"has two columns called {headings[twice.argmax()]}; rename one")
    frame = frame.set_axis(headings, axis=1)
    frame.attrs = attrs | {"headless": headless}
    return frame


def _named(frame: pd.DataFrame, wanted: str | int) -> str:
    return frame.columns[find_channel(list(frame), str(wanted).strip(), "columns")]


def _value_column(frame: pd.DataFrame, options: Options) -> str | None:
    """A table that `Windows.save` wrote says itself where its values are."""
    return None if options.value_column is None or is_export(frame) else _named(frame, options.value_column)


def _with_columns_named(frame: pd.DataFrame, value: str, options: Options) -> Options:
    """Names in place of positions, which shift once the value column is taken out."""
    given = {role: getattr(options, role) for role in ("label_column", "time_column", "run_column")}
    named: dict[str, Any] = {role: _named(frame, own) for role, own in given.items() if own is not None}
    channels = [] if frame.attrs["headless"] else [names.key(name) for name in options.channels or []]
    if value in named.values() or names.key(value) in channels:
        raise InputError(
            f"column {value} is the value, so it cannot also be an input, a label, a time or a run"
        )
    return replace(options, **named)


def _label_column(frame: pd.DataFrame, options: Options) -> str | None:
    if options.label_column is not None:
        return _named(frame, options.label_column)
    found = [name for name in frame if names.key(name) in names.LABELS and "@" not in name]
    found = [name for name in found if names.key(name) == "label"] or found
    if len(found) > 1:
        raise InputError(f"{' and '.join(found)} could each be the label; choose with --label-column")
    return found[0] if found else None


def _is_aside(column: pd.Series, options: Options) -> bool:
    """An index, or a label or a run that is not in use, unless the user says that it is something else."""
    key = names.key(column.name)
    if key in [names.key(name) for name in (*(options.channels or []), options.time_column) if name]:
        return False
    if key in names.INDEXES:
        steps = np.abs(np.diff(numbers := read_cells(column).values.astype(float)))
        return key in ("unnamed0", "index") or (
            bool((steps % 1 == 0).all()) and (counts_up(numbers) or counts_up(-numbers))
        )
    if (
        names.INDEX_WORDS.search(key)
        and column.dtype.kind in "iu"
        and (np.diff(column) == 1).sum() > 0.9 * len(column)
    ):
        return True
    return key in (*names.LABELS, *names.ANNOTATIONS, *names.RUNS)


def _repeats(column: pd.Series) -> bool:
    """`cycle` or `id` names a run if it stays the same for a while, and is an index if it counts up."""
    return column.nunique() <= len(column) / 2 and (np.diff(pd.factorize(column)[0]) != 1).mean() >= 0.1


def _clock(frame: pd.DataFrame, options: Options, decimal: str) -> tuple[list[str], Times | None]:
    if options.time_column is not None:
        chosen = _named(frame, options.time_column)
        others = [name for name in frame if name != chosen and _is_clock(frame[name], decimal)]
        return [chosen, *others], read_times([frame[chosen]], decimal)
    if found := [name for name in frame if _is_clock(frame[name], decimal)]:
        # Beside another clock, a `T` that rises evenly is a temperature after all.
        found = [name for name in found if name != "T"] or found
        # Elapsed time in numbers is finer than a date beside it.
        used = [name for name in found if not looks_like_time(frame[name])][:1] or found
        columns = [frame[name] for name in used]
        # Where channels have a clock each, the columns of the slower ones end early.
        return found, read_times(
            [own.dropna() for own in columns] if _alternate(frame, found) else columns, decimal
        )
    count, times = unnamed_clock(frame) if frame.attrs["headless"] else (0, None)
    return list(frame)[:count], times


def _alternate(frame: pd.DataFrame, clocks: list[str]) -> bool:
    """Whether the columns go time, channels, time, channels."""
    return sum(this in clocks and following not in clocks for this, following in pairwise(frame)) > 1


def _on_own_clocks(
    frame: pd.DataFrame, clocks: list[str], signals: dict[str, Signal | None], decimal: str
) -> Log | None:
    """Give each channel the time column to its left. None if one clock serves all."""
    columns = frame[[name for name in frame if name in clocks or signals.get(name)]]
    if not _alternate(columns, clocks) or columns.columns[0] not in clocks:
        return None
    timed = []
    for name in columns:
        if name in clocks:
            rows, times = frame[name].notna().to_numpy(), read_times([frame[name].dropna()], decimal)
        elif signal := signals[name]:
            timed.append((replace(signal, values=signal.values[rows]), times))
    origin = min(own.origin for _, own in timed)
    log = Log(
        [replace(signal, times=own.seconds + (own.origin - origin)) for signal, own in timed],
        origin=origin,
        dated=times.dated,
    )
    return log if len({np.asarray(signal.times).tobytes() for signal in log.signals}) > 1 else None


def _is_clock(column: pd.Series, decimal: str) -> bool:
    if names.key(column.name) == "t" and not looks_like_time(column):  # It may be a temperature.
        unit = names.clock_unit(column.name)
        return unit in names.SECONDS or (not unit and is_even(read_cells(column).values))
    if names.clock_unit(column.name) is not None or looks_like_time(column):
        return True
    return bool(names.CLOCK_WORDS.search(names.key(column.name))) and is_even(
        read_cells(column.dropna()).values
    )


def _signal(column: pd.Series, decimal: str, rate: float | None) -> Signal | None:
    """None for a column of remarks."""
    cells = read_cells(column)
    problem = cells.problem and f"{cells.problem}; mend it, or choose others with --channels"
    name, unit = names.split_unit(column.name)
    return None if cells.kind == "text" else Signal(name, cells.values, unit, rate, None, problem, cells.kind)


def _unnamed(signals: list[Signal], options: Options) -> list[Signal]:
    if len(signals) > len(signals[0].values) and not any(signal.problem for signal in signals):
        columns = columns_of(np.stack([signal.values for signal in signals], 1), options.rows)
        return [Signal(None, values, rate=signals[0].rate) for values in columns]
    return [replace(signal, name=None) for signal in signals]


def _at_rate(times: Times, rate: float | None) -> Times:
    """Times in no stated unit count in the one that agrees best with the rate."""
    steps = np.diff(times.seconds)
    if not rate or not steps.any():
        return times
    step = float(np.median(np.abs(steps[steps != 0])))
    unit = next((u for u in names.SECONDS.values() if 0.5 < step * u * rate < 2), 1 / (step * rate))
    return Times(times.seconds * unit, times.origin * unit)


def _joined(frame: pd.DataFrame, columns: list[str]) -> np.ndarray | None:
    """A run that is named on its first row only goes on until the next."""
    texts = [text_in(frame[name].ffill()) for name in columns]
    return sum((" " + text for text in texts[1:]), texts[0]).to_numpy(str) if texts else None


def _summary(roles: dict[str, list[str]], unused: list[str]) -> list[str]:
    parts = [f"{role} from column {listed(columns)}" for role, columns in roles.items() if columns]
    hint = "" if roles["labels"] else " (--label-column can name one as the label)"
    parts += [f"not used: {listed(unused)}{hint}"] if unused else []
    return ["; ".join(parts)] if parts else []


def _in_order(log: Log) -> Log:
    """Turn a table with its newest row first, and sort one whose runs take turns."""
    if log.times is None or len(log.times) < 2:
        return log
    order, steps = np.arange(len(log.times)), np.diff(log.times)
    if log.runs is not None and (log.runs[1:] != log.runs[:-1]).mean() > 0.5:
        order = np.lexsort((log.times, log.runs))
    elif (steps < 0).sum() > 3 * (steps > 0).sum():
        order = order[::-1]
    else:
        return log
    parts = {
        n: getattr(log, n)[order]
        for n in ("labels", "values", "runs", "groups")
        if getattr(log, n) is not None
    }
    signals = [replace(signal, values=signal.values[order]) for signal in log.signals]
    first = log.times[order[0]]
    return replace(log, signals=signals, times=log.times[order] - first, origin=log.origin + first, **parts)
