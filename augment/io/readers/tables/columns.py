"""Which of a table's columns are the label, the runs and the time. Those that remain may be channels."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from augment.core.errors import InputError
from augment.data.channels import find_channel
from augment.io.readers.clocks import counts_up, is_even
from augment.io.readers.options import Options
from augment.io.readers.roles import (
    has_role,
    key,
    stem_and_unit,
)
from augment.io.readers.tables.cells import read_cells, text_in
from augment.io.readers.tables.times import Times, looks_like_time, read_times, unnamed_clock

# These words within a longer name count only if the column's values agree.
CLOCK_WORDS = re.compile(r"time|zeit|stamp|^xvalue")
INDEX_WORDS = re.compile(r"(id|idx|index|step|count|counter|number|num|no|nr)$")


def with_plain_headings(frame: pd.DataFrame) -> pd.DataFrame:
    attrs = frame.attrs
    if any(frame.index.names) or frame.index.dtype.kind in "mM":
        frame = frame.reset_index(names=[name or "time" for name in frame.index.names], allow_duplicates=True)
    headless = all(isinstance(name, int) for name in frame)
    headings = [" ".join(str(name).split()) or f"column {place}" for place, name in enumerate(frame)]
    if frame.columns[0] == "":
        headings[0] = "unnamed: 0"  # pandas and R leave their row numbers without a heading.
    for place in np.flatnonzero(pd.Index(headings).str.lower().duplicated()):
        if not CLOCK_WORDS.search(key(headings[place])):  # Each channel may have its own time column.
            raise InputError(f"has two columns called {headings[place]}; rename one")
        headings[place] = f"{place}: {headings[place]}"
    frame = frame.set_axis(headings, axis=1)
    frame.attrs = attrs | {"headless": headless}
    return frame


def named(frame: pd.DataFrame, wanted: str | int) -> str:
    return frame.columns[find_channel(list(frame), str(wanted).strip(), "columns")]


def is_asked_for(name: str, options: Options) -> bool:
    """Whether the user has said what a column is, which overrules its name."""
    given = (options.label_column, options.value_column, options.time_column, options.run_column)
    return key(name) in [key(str(own)) for own in (*(options.channels or []), *given) if own is not None]


def label_column(frame: pd.DataFrame, options: Options) -> str | None:
    if options.label_column is not None:
        return named(frame, options.label_column)
    found = [name for name in frame if has_role(name, "label") and "@" not in name]
    found = [name for name in found if key(name) == "label"] or found
    if len(found) > 1:
        raise InputError(f"{' and '.join(found)} could each be the label; choose with --label-column")
    return found[0] if found else None


def run_columns(frame: pd.DataFrame, options: Options) -> tuple[list[str], list[str]]:
    """Those of groups, which mean the same in every file, and those of runs."""
    groups = [name for name in frame if has_role(name, "group")]
    if options.run_column is not None:
        return groups, [named(frame, options.run_column)]
    runs = [name for name in frame if has_role(name, "run") and _repeats(frame[name])]
    units = [name for name in runs if key(name) != "cycle"]
    if options.remaining_life and not (units or groups):
        for name in (name for name in frame if key(name) == "cycle"):
            if (np.diff(read_cells(frame[name]).values) < 0).any():
                raise InputError(
                    f"its {name} starts again, so it holds several lives; name their column with --run-column"
                )
    # The cycles of a unit count its age. Alone, each is a run, but no life ends with it.
    return groups, units if units or groups or options.remaining_life else runs


def is_aside(column: pd.Series, options: Options) -> bool:
    """An index, or a label or a run that is not in use."""
    name = column.name
    if has_role(name, "index") or not key(name):
        steps = np.abs(np.diff(numbers := read_cells(column).values.astype(float)))
        aside = key(name) in ("unnamed0", "index") or (
            (steps % 1 == 0).all() and (counts_up(numbers) or counts_up(-numbers))
        )
    else:
        counts = (
            INDEX_WORDS.search(key(name))
            and column.dtype.kind in "iu"
            and (np.diff(column) == 1).sum() > 0.9 * len(column)
        )
        aside = counts or has_role(name, "label", "annotation", "run")
    return bool(aside) and not is_asked_for(name, options)


def find_clock(frame: pd.DataFrame, options: Options) -> tuple[list[str], Times | None]:
    """All the time columns, with the one that is used first, and its times."""
    found = [name for name in frame if _is_clock(frame[name])]
    if options.time_column is not None:
        chosen = named(frame, options.time_column)
        return [chosen, *(name for name in found if name != chosen)], read_times([frame[chosen]])
    if not found:
        count, times = unnamed_clock(frame) if frame.attrs["headless"] else (0, None)
        return list(frame)[:count], times
    # Beside another clock, a `T` that rises evenly is a temperature after all.
    found = [name for name in found if name != "T"] or found
    moving = [name for name in found if frame[name].nunique() > 1] or found
    # Elapsed time in numbers is finer than a date beside it, and a date that never changes is only the day.
    numbers = [name for name in moving if not looks_like_time(frame[name])][:1]
    used = numbers or sorted(
        filter(lambda n: looks_like_time(frame[n]), found), key=lambda n: n not in moving
    )
    # Where channels have a clock each, the columns of the slower ones end early.
    times = read_times([frame[name].dropna() if alternate(frame, found) else frame[name] for name in used])
    return list(dict.fromkeys(used + found)), times


def alternate(frame: pd.DataFrame, clocks: list[str]) -> bool:
    """Whether the columns go time, channels, time, channels."""
    return sum(this in clocks and following not in clocks for this, following in pairwise(frame)) > 1


def _is_clock(column: pd.Series) -> bool:
    stem, unit = stem_and_unit(column.name, "time")
    if looks_like_time(column) or (has_role(column.name, "time") and (stem != "t" or unit)):
        return True
    # `t` may be a temperature, and `run time` a reading.
    if not has_role(column.name, "time") and not CLOCK_WORDS.search(stem):
        return False
    numbers = read_cells(column.dropna()).values
    changed = numbers[np.diff(numbers, prepend=np.nan) != 0]
    return is_even(numbers) or (
        column.name != "T" and len(changed) > 8 and stem in ("t", "xvalue") and is_even(changed)
    )


def _repeats(column: pd.Series) -> bool:
    """`cycle` or `id` names a run if it stays the same for a while, and is an index if it counts up."""
    return column.nunique() <= len(column) / 2 and (np.diff(pd.factorize(column)[0]) != 1).mean() >= 0.1


def joined(frame: pd.DataFrame, names: list[str]) -> np.ndarray:
    """The cells of some columns as one text. A name that is on its first row only goes on until the next."""
    texts = [text_in(frame[name].ffill()) for name in names]
    return sum((" " + text for text in texts[1:]), texts[0]).to_numpy(str)
