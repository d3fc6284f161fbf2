"""A manifest: a CSV with a row per recording."""

import csv
import math
import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from augment.core.errors import InputError
from augment.core.files import reading
from augment.io.readers.lines import DELIMITERS, HEAD_LINES, open_text
from augment.io.readers.names import LABELS, key
from augment.io.readers.options import Options

REQUIRED = ("path", "label")
NUMBERS = ("rate", "rpm", "start", "end")
TEXTS = ("bearing", "channel", "group")


class Moment(NamedTuple):
    seconds: float
    dated: bool


@dataclass(frozen=True)
class Entry:
    """One recording, or one event within it."""

    path: Path
    name: str  # the path as the user wrote it
    label: str | None = None
    rate: float | None = None
    rpm: float | None = None
    start: float | None = None
    end: float | None = None
    bearing: str | None = None
    channel: str | None = None
    group: str | None = None
    meta: dict[str, str] = field(default_factory=dict)
    time: Moment | None = None  # when the recording started
    listed: bool = False  # in a manifest
    contents: Any = (
        None  # an array, a DataFrame or a file's contents, where nothing is to be read from `path`
    )

    @property
    def is_event(self) -> bool:
        return self.start is not None or self.end is not None


def read_manifest(path: Path, options: Options) -> list[Entry] | None:
    """The rows of a manifest, or None if the file is some other table."""
    with reading(path, "a table"), open_text(path, options) as file:
        head = list(islice(file, HEAD_LINES))
        if not (found := _find_header(head)):
            return None
        above, delimiter = found
        reader = csv.reader([*head[above:], *file], delimiter=delimiter, skipinitialspace=True, strict=True)
        header = _column_names(next(reader))
        entries = []
        for row in reader:
            cells = [cell.strip() for cell in row]
            comment = any(cells) and cells[0].startswith("#") and not any(cells[1:])
            if any(cells) and not comment and _column_names(cells, check=False) != header:
                try:
                    entries.append(_entry(header, cells, path.parent))
                except InputError as error:
                    raise InputError(f"line {above + reader.line_num}: {error}") from None
        if not entries:
            raise InputError("lists no recordings; add a row for each")
    # With no label column the recordings are unlabelled, which a column of another name must not hide.
    if "label" not in header and (like := [name for name in header if key(name) in LABELS]):
        raise InputError(f"{path}: has a column {like[0]}, but none called label; rename it")
    return entries


def _find_header(lines: list[str]) -> tuple[int, str] | None:
    """The header is the first line that some delimiter splits into the required columns, or else a path."""

    def lines_with(columns: Iterable[str]) -> Iterable[tuple[int, str]]:
        for number, line in enumerate(lines):
            for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
                if set(columns) <= {
                    cell.strip().strip('"').strip().lower() for cell in line.split(delimiter)
                }:
                    yield number, delimiter

    # Further down, a lone `path` is more likely a line of an instrument's preamble.
    return next(iter([*lines_with(REQUIRED), *(at for at in lines_with(["path"]) if at[0] == 0)]), None)


def _column_names(cells: list[str], *, check: bool = True) -> list[str]:
    names = [cell.strip() for cell in cells]
    names = [name.lower() if name.lower() in REQUIRED + NUMBERS + TEXTS else name for name in names]
    if check and (twice := [name for name, count in Counter(names).items() if name and count > 1]):
        raise InputError(f"has two columns called {twice[0]}; rename one")
    return names


def _entry(header: list[str], cells: list[str], folder: Path) -> Entry:
    if any(cells[len(header) :]):
        raise InputError(
            f"has {len(cells)} cells for {len(header)} columns; quote cells that hold the delimiter"
        )
    row = {name: cell for name, cell in zip(header, cells + [""] * len(header), strict=False) if name}
    for name in REQUIRED:
        if row.get(name) == "":
            raise InputError(f"the {name} is empty; fill it in, or remove the row")
    name, label = posixpath.normpath(row.pop("path").replace("\\", "/")), row.pop("label", None)
    rate, rpm, start, end = (_number(column, row.pop(column, "")) for column in NUMBERS)
    bearing, channel, group = (row.pop(column, "") or None for column in TEXTS)
    if rate == 0:
        raise InputError("rate is 0; give the samples per second")
    cell = next(
        (cell for column, cell in row.items() if key(column) in ("time", "timestamp", "datetime")), ""
    )
    seconds = _number("time", cell)
    time = None if seconds is None else Moment(seconds, seconds > 1e9 or "-" in cell[1:5])
    return Entry(folder / name, name, label, rate, rpm, start, end, bearing, channel, group, row, time, True)


def _number(column: str, cell: str) -> float | None:
    if not cell:
        return None
    if column in ("start", "end", "time") and re.match(r"\d{4}-\d\d-\d\d", cell):
        moment = datetime.fromisoformat(cell)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    # Nobody logs a rate or speed to exactly three decimals as often as they group its thousands.
    ambiguous = r"[1-9]\d{0,2}[.,]\d{3}" if column in ("rate", "rpm") else r"[1-9]\d{0,2},\d{3}"
    if re.fullmatch(ambiguous, cell):
        whole, decimal = re.sub("[.,]", "", cell), cell.replace(",", ".") + "0"
        raise InputError(f"{column} '{cell}' can be read two ways; write {whole} or {decimal}")
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise InputError(
            f"{column} '{cell}' is not a plain number of 0 or more; leave out units and separators"
        )
    return number
