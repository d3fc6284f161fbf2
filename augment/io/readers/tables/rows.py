"""A table with a row per window."""

import logging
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
from augment.io.readers.exports import read_export
from augment.io.readers.logs import MOST_CHANNELS
from augment.io.readers.options import Options
from augment.io.readers.roles import has_role, key, unit_size
from augment.io.readers.tables.cells import numbers_in, read_cells, text_in
from augment.io.readers.tables.times import looks_like_time

FEW_COLUMNS = 16  # Up to this many numbered columns are channels, unless their names say otherwise.
MANY_COLUMNS = 64
SAMPLE_STEMS = ("t", "sample", "time")
CHANNEL_STEMS = ("ch", "chan", "channel", "sensor", "ai")
LEVELS_APART = 30  # Columns whose sizes differ by this factor are different quantities.
NUMBERED = re.compile(r"(.*?)([@_ .]?)(\d+)")  # `t12`, `flow@12`: one of a row's samples, perhaps.

log = logging.getLogger("augment")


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
        moved = not text_in(frame[ABOUT]).iloc[0]
        return read_export(X, columns, about[0], path, options, moved=moved)
    return _of_users_table(X, list(channels), rest, label, values, path, options)


def _numbered(frame: pd.DataFrame, label: str | None, options: Options) -> dict[str, list[str]]:
    """The runs of numbered columns, by the name that they share and in the order of their numbers."""
    found: dict[str, dict[int, str]] = defaultdict(dict)
    ours = is_export(frame)
    for name in frame:
        if name != label and (match := NUMBERED.fullmatch(name)) and (match[2] == "@" or not ours):
            found[match[1]][int(match[3])] = name
    channels = {stem: [own[n] for n in sorted(own)] for stem, own in found.items() if len(own) >= MIN_LENGTH}
    if options.rows and (not channels or any("." in stem for stem in channels)):
        aside = ("index", "run", "group", "rate", "time", "label", "rpm")
        return {"": [name for name in frame if name != label and not has_role(name, *aside)]}
    return channels


def _are_windows(
    frame: pd.DataFrame, channels: dict[str, list[str]], label: str | None, options: Options
) -> bool:
    stem, columns = next(iter(channels.items()))
    if "@" in columns[0]:
        return True
    timed = options.time_column or any(has_role(n, "time") for n in frame)
    if key(stem) in CHANNEL_STEMS or len({len(own) for own in channels.values()}) > 1:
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


def _complete(X: np.ndarray, path: Path, y: np.ndarray | None) -> np.ndarray:
    """Mark the windows that have no missing value."""
    kept = np.isfinite(X).all((1, 2))
    lost = np.empty(0) if y is None else np.setdiff1d(y, y[kept])
    if len(lost) or not kept.any():
        which = f" of class '{lost[0]}'" if len(lost) else ""
        raise InputError(f"every window{which} holds NaN or an infinite value; fill the gaps")
    if not kept.all():
        log.warning(
            f"{path}: left out {(~kept).sum():,} of {len(X):,} windows, which hold NaN or an infinite value."
        )
    return kept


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
    for name in rest:
        cells = read_cells(rest[name])
        is_run = name == options.run_column if options.run_column else has_role(name, "group", "run")
        if name == label:
            parts["y"] = settled_labels(label_text(rest[name]))
        elif is_run and "group" not in parts:
            parts["group"] = typed(text_in(rest[name]).to_numpy(str))
        elif role := next((own for own in ("rate", "rpm") if has_role(name, own) and own not in parts), None):
            parts[role] = cells.values * (unit_size(name, role) or 1)
        elif key(name) == "synthetic":
            parts["synthetic"] = cells.values == 1
        elif not has_role(name, "index"):
            words = cells.problem or cells.statuses or cells.kind in ("text", "states")
            parts["meta_" + name.removeprefix("meta_")] = (
                text_in(rest[name]).to_numpy(str) if words else cells.values
            )
    kept = _complete(X, path, parts.get("y")) if not options.keeps_missing else np.ones(len(X), bool)
    parts = {name: own[kept] for name, own in parts.items()}
    if len(stems) > 1 or (re.search(r"\w\w", stems[0]) and stems[0] not in SAMPLE_STEMS):
        parts["channels"] = np.array(stems)
    return assemble(frozen(X[kept]), parts, path, options.kind_of_set)
