"""A table with a row per window."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from augment.core.csv import unescaped
from augment.core.errors import InputError
from augment.core.text import listed
from augment.data.export import ABOUT
from augment.data.labels import settled_labels, typed
from augment.data.storage import frozen
from augment.data.validation import MIN_LENGTH
from augment.data.windows import Windows
from augment.io.archive import assemble
from augment.io.readers import names
from augment.io.readers.cells import numbers_in, read_cells, text_in
from augment.io.readers.exports import read_export
from augment.io.readers.logs import MOST_CHANNELS
from augment.io.readers.missing import complete_windows
from augment.io.readers.options import Options
from augment.io.readers.times import looks_like_time

FEW_COLUMNS = 16  # Up to this many numbered columns are channels, unless their names say otherwise.
MANY_COLUMNS = 64
SAMPLE_STEMS = ("t", "sample", "time")
CHANNEL_STEMS = ("ch", "chan", "channel", "sensor", "ai")
LEVELS_APART = 30  # Columns whose sizes differ by this factor are different quantities.


def label_text(column: pd.Series) -> np.ndarray:
    """`1.0` is the label `1`, and an empty cell is no label."""
    text = text_in(column).str.replace(r"\s+", " ", regex=True)
    return text.str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True).replace("nan", "").to_numpy(str)


def is_export(frame: pd.DataFrame) -> bool:
    """Whether `Windows.save` wrote this table."""
    return ABOUT in frame and any("@" in name for name in frame)


def read_window_rows(
    frame: pd.DataFrame, label: str | None, values: np.ndarray | None, path: Path, options: Options
) -> Windows | None:
    """None if the rows are not windows. `values` are those of the value column, which `frame` lacks."""
    if options.rows in ("samples", "channels"):
        return None
    channels = _numbered(frame, label, options)
    about = [cell for cell in text_in(frame[ABOUT]) if cell.startswith("{")] if ABOUT in frame else []
    if not channels or not (about or options.rows or _are_windows(frame, channels, label, options)):
        return None
    if len({len(columns) for columns in channels.values()}) > 1:
        raise InputError(f"{listed(list(channels))} have different numbers of columns; give each the same")
    samples = [name for columns in channels.values() for name in columns]
    X = _numbers(frame[samples]).reshape(len(frame), len(channels), -1)
    rest = frame.drop(columns=samples)
    if about:
        from_text = "decimal" in frame.attrs
        columns = {name: _cells(rest[name], from_text) for name in rest if name != ABOUT}
        return read_export(X, columns, about[0], path, options)
    return _of_users_table(X, list(channels), rest, label, values, path, options)


def _numbered(frame: pd.DataFrame, label: str | None, options: Options) -> dict[str, list[str]]:
    """The runs of numbered columns, by the name that they share and in the order of their numbers."""
    found: dict[str, dict[int, str]] = defaultdict(dict)
    ours = is_export(frame)
    for name in frame:
        if name != label and (match := names.NUMBERED.fullmatch(name)) and (match[2] == "@" or not ours):
            found[match[1]][int(match[3])] = name
    channels = {stem: [own[n] for n in sorted(own)] for stem, own in found.items() if len(own) >= MIN_LENGTH}
    if options.rows and (not channels or any("." in stem for stem in channels)):
        aside = (
            *names.INDEXES,
            *names.RUNS,
            *names.GROUPS,
            *names.RATES,
            *names.CLOCKS,
            *names.LABELS,
            "rpm",
        )
        return {"": [n for n in frame if n != label and names.key(n) not in aside]}
    return channels


def _are_windows(
    frame: pd.DataFrame, channels: dict[str, list[str]], label: str | None, options: Options
) -> bool:
    stem, columns = next(iter(channels.items()))
    if "@" in columns[0]:
        return True
    timed = options.time_column or any(names.clock_unit(n) is not None for n in frame)
    if names.key(stem) in CHANNEL_STEMS or len({len(own) for own in channels.values()}) > 1:
        return False
    if (timed or looks_like_time(frame.iloc[:, 0])) and len(columns) <= MOST_CHANNELS:
        return False
    # No window could be cut along rows whose label keeps changing.
    if columns[0] == "t0" or (
        label and (np.diff(pd.factorize(frame[label])[0]) != 0).sum() > len(frame) / MIN_LENGTH
    ):
        return True
    if len(columns) <= FEW_COLUMNS:
        return False
    if stem in SAMPLE_STEMS or (len(columns) >= MANY_COLUMNS and (label or not frame.attrs["headless"])):
        return True
    sizes = frame[columns].select_dtypes("number").abs().mean()
    if label is None or sizes.max() > LEVELS_APART * sizes.min():
        return False
    raise InputError(
        f"its {len(columns)} numbered columns could be channels or samples; say what a row is with "
        "--rows samples or --rows windows"
    )


def _numbers(samples: pd.DataFrame) -> np.ndarray:
    if all(dtype.kind in "fiu" and isinstance(dtype, np.dtype) for dtype in samples.dtypes):
        return samples.to_numpy()
    return np.stack([numbers_in(samples[name]) for name in samples], 1)


def _cells(column: pd.Series, from_text: bool) -> np.ndarray:
    if column.dtype.kind in "fiub":
        return column.to_numpy()
    return (text_in(column).map(unescaped) if from_text else column).to_numpy(str)


def _of_users_table(
    X: np.ndarray,
    stems: list[str],
    rest: pd.DataFrame,
    label: str | None,
    values: np.ndarray | None,
    path: Path,
    options: Options,
) -> Windows:
    parts = {} if values is None else {"value": values}
    run = names.key(options.run_column)
    for name in rest:
        key, cells = names.key(name), read_cells(rest[name])
        numbers, bad = cells.values, cells.problem or cells.statuses or cells.kind in ("text", "states")
        if name == label:
            parts["y"] = settled_labels(label_text(rest[name]))
        elif key == run if run else key in (*names.GROUPS, *names.RUNS) and "group" not in parts:
            parts["group"] = typed(text_in(rest[name]).to_numpy(str))
        elif names.is_speed(*names.split_unit(name)) or names.is_rate(name):
            parts["rate" if names.is_rate(name) else "rpm"] = numbers
        elif key == "synthetic":
            parts[key] = numbers == 1
        elif key not in names.INDEXES:
            parts["meta_" + name.removeprefix("meta_")] = (
                text_in(rest[name]).to_numpy(str) if bad else numbers
            )
    kept = complete_windows(X, path, parts.get("y"), options)
    parts = {name: own[kept] for name, own in parts.items()}
    if len(stems) > 1 or (re.search(r"\w\w", stems[0]) and stems[0] not in SAMPLE_STEMS):
        parts["channels"] = np.array(stems)
    return assemble(frozen(X[kept]), parts, path, options.kind_of_set)
