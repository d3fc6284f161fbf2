"""Pivot a historian's long export, with a row for each time and tag, into a column for each tag."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from augment.core.errors import InputError
from augment.core.text import counted
from augment.data.storage import require_memory
from augment.io.readers.options import Options
from augment.io.readers.roles import has_role, key
from augment.io.readers.tables import columns
from augment.io.readers.tables.cells import holds_names, read_cells, text_in
from augment.io.readers.tables.interleaved import FEW_REPEATS, MACHINE_WORDS, repeats, telling_columns
from augment.io.readers.tables.quality import find_flags
from augment.io.readers.tables.times import Times

MOST_COLUMNS = 24


class LongFormat(NamedTuple):
    """Which columns do what."""

    tags: list[str]
    readings: list[str]
    unit: str | None
    machines: list[str]  # with the time, they make a row of the wide table
    carried: list[str]  # they go over to the wide table as they are
    seconds: np.ndarray
    bad: np.ndarray  # the rows that a quality flag marks


def pivoted(frame: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Any other table is returned as it is. The result's `attrs` give its tags, each with its count of bad flags."""
    if not (long := _recognise(frame, options)):
        return frame
    twice = repeats(frame, long.seconds, long.machines + long.tags)
    if (twice & ~frame.duplicated().to_numpy()).mean() > FEW_REPEATS:
        raise InputError(
            f"repeats a tag's time in {counted(twice.sum(), 'row')}; name the column that tells machines apart "
            "with --run-column"
        )
    places = [*(pd.factorize(frame[name].ffill())[0] for name in long.machines), long.seconds]
    rows = pd.Series(long.seconds).groupby(places).ngroup().to_numpy()
    labels = [name for name in long.carried if has_role(name, "label") or name == options.label_column]
    if labels and (frame[labels[0]].groupby(rows).nunique() > 1).any():
        if not has_role(long.tags[0], "tag"):
            return frame  # They are machines, each with its own state.
        raise InputError(
            f"its tags disagree on {labels[0]} at the same time; give all of them the machine's label"
        )
    wide = frame[long.carried].groupby(rows).first()
    tags = columns.joined(frame, long.tags)
    require_memory(24 * len(wide) * len(set(tags)) * len(long.readings))
    made, flagged = {}, {}
    for _, own in frame.assign(**{"@row": rows, "@bad": long.bad}).groupby(
        np.strings.lower(tags), sort=False
    ):
        own = own.drop_duplicates("@row", keep="last").set_index("@row")
        tag = columns.joined(own[:1], long.tags)[0]
        unit = max(text_in(own[long.unit])) if long.unit else ""
        for reading in long.readings:
            name = f"{tag} {reading}" if long.readings[1:] else f"{tag} [{unit}]" if unit else tag
            made[name], flagged[name] = (
                own[reading].mask(own["@bad"]).reindex(wide.index),
                int(own["@bad"].sum()),
            )
    wide = pd.concat([wide, pd.DataFrame(made)], axis=1).set_axis(
        frame.index[np.unique(rows, return_index=True)[1]]
    )
    notes = [f"is in long format, and has a channel for each {' and '.join(long.tags)}"]
    notes += [f"repeats a tag's time in {counted(twice.sum(), 'row')}, and the last is used"] * bool(
        twice.any()
    )
    wide.attrs = frame.attrs | {"tags": flagged, "notes": frame.attrs.get("notes", []) + notes}
    return columns.with_plain_headings(wide)


def _recognise(frame: pd.DataFrame, options: Options) -> LongFormat | None:
    narrow = sum(dtype.kind == "f" for dtype in frame.dtypes) <= 2 and any(
        dtype.kind == "O" for dtype in frame.dtypes
    )
    if frame.shape[1] > MOST_COLUMNS or not (
        narrow or any(has_role(name, "tag", "reading") for name in frame)
    ):
        return None
    clocks, times = columns.find_clock(frame, options)
    if times is None or len(seconds := times.seconds) != len(frame):
        return None
    flags, told = find_flags(frame, options, long=True), replace(options, channels=None)
    known = [
        n for n in frame if columns.is_asked_for(n, told) or has_role(n, "label", "group", "run", "unit")
    ]
    free = [name for name in frame if name not in (*clocks, *flags, *known)]
    groups, runs = columns.run_columns(frame, options)
    machines = list(dict.fromkeys(groups + runs))
    tags, readings = _tags_and_readings(
        frame, times, free, [n for n in machines if not has_role(n, "unit")], options
    )
    if not tags or not readings:
        return None
    # `unit` is the tag's unit if it never changes within one, and otherwise a machine.
    units = [n for n in known if has_role(n, "unit") and frame.groupby(tags)[n].nunique().max() <= 1]
    machines = [
        name
        for name in dict.fromkeys(machines + [n for n in known if has_role(n, "unit")])
        if name not in units
    ]
    spare = [name for name in free + known if name not in (*tags, *readings, *units, *machines)]
    machines += telling_columns(frame, seconds, machines + tags, spare)
    carried = [name for name in dict.fromkeys(clocks + known + machines) if name not in units]
    bad = np.any([np.zeros(len(frame), bool), *(rows for _, rows in flags.values())], axis=0)
    return LongFormat(tags, readings, next(iter(units), None), machines, carried, seconds, bad)


def _tags_and_readings(
    frame: pd.DataFrame, times: Times, free: list[str], machines: list[str], options: Options
) -> tuple[list[str], list[str]]:
    """By their names. Beside a lone column of numbers, whichever column tells the rows apart holds the tags."""
    values = [name for name in free if has_role(name, "reading")][:1]
    named = [name for name in free if has_role(name, "tag") or (values and key(name) == "name")]
    tags = [name for name in named if name not in values and _mixes(frame, name, times.seconds, machines)]
    others = [
        n
        for n in free
        if n not in tags + values and not (holds_names(frame[n]) or columns.is_aside(frame[n], options))
    ]
    numbers = [name for name in others if read_cells(frame[name]).kind == "numbers"]
    if tags or len(lone := values + [name for name in numbers if frame[name].nunique() > 1]) != 1:
        return tags, values or numbers
    tags = telling_columns(frame, times.seconds, machines, [name for name in free if name not in lone])
    # Blocks on a clock that starts again are runs, and a column that is named for machines holds machines.
    together = times.origin.epoch is not None or any(
        (np.diff(pd.factorize(frame[n])[0]) != 0).mean() > 0.5 for n in tags
    )
    return [name for name in tags if values or (together and not MACHINE_WORDS.search(key(name)))], lone


def _mixes(frame: pd.DataFrame, name: str, seconds: np.ndarray, machines: list[str]) -> bool:
    """Whether the column's values run side by side within a machine, and not one after the other."""
    if not 1 < frame[name].nunique() <= len(frame) / 4:
        return False
    if (
        repeats(frame, seconds, machines).mean() - repeats(frame, seconds, [*machines, name]).mean()
        > FEW_REPEATS
    ):
        return True
    changes = np.diff(pd.factorize(frame[name])[0]) != 0
    within = np.all([changes, *(np.diff(pd.factorize(frame[own])[0]) == 0 for own in machines)], axis=0)
    is_text = holds_names(frame[name]) or key(name).startswith("tag")
    return is_text and bool(within.mean() > 0.1 or (np.diff(seconds)[within] < 0).any())
