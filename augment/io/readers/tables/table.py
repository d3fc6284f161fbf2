"""A table with a row per sample, as a `Log`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from augment.core.errors import InputError
from augment.core.text import counted, listed
from augment.data.windows import Windows
from augment.io.readers.clocks import is_even, usual_step
from augment.io.readers.logs import Log, Origin, Signal
from augment.io.readers.options import Options
from augment.io.readers.roles import has_role, key, one_rate, unit_size
from augment.io.readers.tables import columns
from augment.io.readers.tables.cells import numbers_in, read_cells, text_in
from augment.io.readers.tables.interleaved import rows_in_order, telling_columns
from augment.io.readers.tables.long_format import pivoted
from augment.io.readers.tables.quality import find_flags
from augment.io.readers.tables.rows import is_export, label_text, read_window_rows
from augment.io.readers.tables.settings import Settings
from augment.io.readers.tables.signals import clocks_differ, on_own_clocks, signal_in, unnamed
from augment.io.readers.tables.times import Times


def read_table(frame: pd.DataFrame, path: Path, options: Options) -> Log | Windows:
    if frame.empty:
        raise InputError("is empty; export it again")
    frame = columns.with_plain_headings(frame)
    if not is_export(frame) and options.rows != "windows":
        frame = pivoted(frame, options)
    options = _with_columns_named(frame, options)
    value, label = options.value_column, columns.label_column(frame, options)
    label = None if label == value else label
    if label and not text_in(frame[label].dropna()).any():  # Data that is yet to be labelled.
        frame, label = frame.drop(columns=label), None
    values = None if value is None else numbers_in(frame[value]).astype(float)
    windows = read_window_rows(
        frame if value is None else frame.drop(columns=value), label, values, path, options
    )
    return _read_log(frame, label, options) if windows is None else windows


def _with_columns_named(frame: pd.DataFrame, options: Options) -> Options:
    """Full names in place of positions and parts. A table that `Windows.save` wrote says itself what is where."""
    given = {
        role: getattr(options, role) for role in ("value_column", "label_column", "time_column", "run_column")
    }
    if is_export(frame):
        return replace(options, value_column=None)
    named: dict[str, Any] = {
        role: columns.named(frame, own) for role, own in given.items() if own is not None
    }
    channels = [] if frame.attrs["headless"] else [key(name) for name in options.channels or []]
    if (value := named.get("value_column")) and (
        list(named.values()).count(value) > 1 or key(value) in channels
    ):
        raise InputError(
            f"column {value} is the value, so it cannot also be an input, a label, a time or a run"
        )
    return replace(options, **named)


def _read_log(frame: pd.DataFrame, label: str | None, options: Options) -> Log:
    """Each step takes its columns out of `rest`, and what is left at the end are the signals."""
    notes, settings = list(frame.attrs.get("notes", [])), frame.attrs.get("settings", Settings({}))
    answers = {
        "labels": [label] if label else [],
        "values": [str(options.value_column)] * bool(options.value_column),
    }
    rest = frame.drop(columns=[*answers["labels"], *answers["values"]])
    groups, runs = columns.run_columns(rest, options)
    flags = find_flags(rest, options)
    rest = rest.drop(
        columns=[n for n in rest if n in (*groups, *runs, *flags) or columns.is_aside(rest[n], options)]
    )
    clocks, times = columns.find_clock(rest, options)
    own_clocks = not options.time_column and columns.alternate(rest, clocks) and clocks_differ(rest, clocks)
    rest = rest.drop(columns=clocks)
    rates = {
        n: _rate_in(rest[n])
        for n in rest
        if has_role(n, "rate") and rest[n].nunique() == 1 and not columns.is_asked_for(n, options)
    }
    rate = _stated_rate(rates | settings.rates, times, options, notes)
    if times and not own_clocks:
        groups = groups + telling_columns(frame, times.seconds, groups + runs, list(rest))
    if (
        times and label and (np.diff(pd.factorize(frame[label])[0]) != 0).mean() > 0.5
    ):  # Each class is a machine.
        runs = runs + telling_columns(frame, times.seconds, groups + runs, [label])
    rest = rest.drop(columns=[name for name in rest if name in (*rates, *groups)])
    signals = {name: signal for name in rest if (signal := signal_in(rest[name], flags, rate))}
    _require_time_record(frame, signals, times, options)
    roles = answers | {"runs": groups + runs, "time": clocks, "rate": list(rates), "quality": list(flags)}
    notes += _summary(frame, roles, signals)
    if own_clocks:
        if label or options.value_column or groups or runs:
            raise InputError(
                f"has labels, values or runs, and the clocks {', '.join(clocks)}; choose one with --time-column, "
                "and its channels with --channels"
            )
        return replace(on_own_clocks(frame, clocks, signals), notes=notes)
    run_names = columns.joined(frame, list(dict.fromkeys(groups + runs))) if groups or runs else None
    rows = rows_in_order(frame, times, run_names)
    notes += [f"left out {counted(len(frame) - len(rows), 'row')} that repeat others"] * (
        len(rows) < len(frame)
    )
    times = times and _in_seconds(times.at(rows), rate or options.rate, notes)
    ordered = [replace(signal, values=signal.values[rows]) for signal in signals.values()]
    origin = times.origin if times else Origin()
    return Log(
        unnamed(ordered, options) if frame.attrs["headless"] else ordered,
        times=times and times.seconds,
        origin=origin._replace(epoch=settings.epoch) if origin.epoch is None else origin,
        labels=label_text(frame[label])[rows] if label else None,
        label_column=label,
        values=numbers_in(frame[options.value_column]).astype(float)[rows] if options.value_column else None,
        runs=None if run_names is None else run_names[rows],
        groups=columns.joined(frame, groups)[rows] if groups else None,
        fill_gaps=True,
        notes=notes,
    )


def _rate_in(column: pd.Series) -> float:
    return float(np.fmax.reduce(read_cells(column).values)) * (unit_size(column.name, "rate") or 1)


def _stated_rate(
    rates: dict[str, float], times: Times | None, options: Options, notes: list[str]
) -> float | None:
    """Times in a known unit give the rate themselves, whatever else the file states."""
    if not (times and times.unit_known):
        return one_rate(rates, options.rate)
    own = len(times.seconds) / len(distinct := np.unique(times.seconds)) / usual_step(distinct)
    agreeing = {name: rate for name, rate in rates.items() if np.isclose(rate, own, 0.25)}
    notes += [f"its times overrule {listed([name for name in rates if name not in agreeing])}"] * (
        agreeing != rates
    )
    return next(iter(agreeing.values()), None)


def _in_seconds(times: Times, rate: float | None, notes: list[str]) -> Times:
    if not (times.unit_known or rate):
        notes.append("its times have no unit, and are taken as seconds; --rate overrides that")
    return times.at_rate(rate) if rate else times


def _require_time_record(
    frame: pd.DataFrame, signals: dict[str, Signal], times: Times | None, options: Options
) -> None:
    if not signals:
        raise InputError("has no column of samples; if it lists recordings, name its columns path and label")
    first = frame.columns[0]
    if (
        not (times or options.channels)
        and first in signals
        and has_role(first, "other axis")
        and is_even(signals[first].values)
    ):
        raise InputError(f"holds no time record, as its axis is {first}; export the signals against time")


def _summary(frame: pd.DataFrame, roles: dict[str, list[str]], signals: dict[str, Signal]) -> list[str]:
    taken = {*signals, *(name for own in roles.values() for name in own)}
    parts = [f"{role} from column {listed(own)}" for role, own in roles.items() if own]
    if unused := [name for name in frame if name not in taken]:
        parts.append(
            f"not used: {listed(unused)}"
            + " (--label-column can name one as the label)" * (not roles["labels"])
        )
    return ["; ".join(parts)] if parts else []
