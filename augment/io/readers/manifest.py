"""A manifest: a table with a row per recording, or per event in one."""

import csv
import logging
import math
import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from augment.core.errors import InputError
from augment.core.files import reading
from augment.io.readers.logs import FIRST_UNIX_TIME
from augment.io.readers.options import Options
from augment.io.readers.roles import SAMPLES, has_role, key, stem_and_unit, unit_size
from augment.io.readers.tables.lines import DELIMITERS, HEAD_LINES, open_text, split

ROLES = ("path", "label", "rate", "rpm", "start", "end", "bearing", "channel", "group", "time")

log = logging.getLogger("augment")


class Moment(NamedTuple):
    value: float
    unit: str  # seconds, samples, or date, whose value is in Unix seconds
    utc_offset: float | None = None  # of a date that names its zone


@dataclass(frozen=True)
class Entry:
    """One recording, or one event within it."""

    path: Path
    name: str  # the path as the user wrote it
    label: str | None = None
    rate: float | None = None
    rpm: float | None = None
    start: Moment | None = None
    end: Moment | None = None
    time: Moment | None = None  # when the recording started
    bearing: str | None = None
    channel: str | None = None
    group: str | None = None
    meta: dict[str, str] = field(default_factory=dict)
    in_folder: bool = False  # so nobody has chosen its place among the others
    contents: Any = None  # an array, a DataFrame or a `Log`, where nothing is to be read from `path`

    @property
    def is_event(self) -> bool:
        return self.start is not None or self.end is not None


def read_manifest(path: Path, options: Options) -> list[Entry] | None:
    """The rows of a manifest, or None if the file is some other table."""
    with reading(path, "a table"), open_text(path, options) as file:
        head = list(islice(file, HEAD_LINES))
        if not (found := _find_header(head, path.parent)):
            return None
        above, delimiter = found
        reader = csv.reader([*head[above:], *file], delimiter=delimiter, skipinitialspace=True, strict=True)
        header, rows = [cell.strip() for cell in next(reader)], {}
        for row in reader:
            cells = [cell.strip() for cell in row]
            comment = any(cells) and cells[0].startswith("#") and not any(cells[1:])
            if any(cells) and not comment and list(map(key, cells)) != list(map(key, header)):
                rows[above + reader.line_num] = cells + [""] * (len(header) - len(cells))
        if not rows:
            raise InputError("lists no recordings; add a row for each")
        columns, entries = _columns(header, list(rows.values()), path), []
        for line, cells in rows.items():
            try:
                entries.append(_entry(header, cells, columns, path.parent))
            except InputError as error:
                raise InputError(f"line {line}: {error.args[0]}") from None
        return entries


def _find_header(lines: list[str], folder: Path) -> tuple[int, str] | None:
    """The first line with a column of paths. A log or its settings may have one too, so others must agree."""
    for number, line in enumerate(lines):
        if not re.search("(?i)path|file", line):
            continue
        delimiter = max(DELIMITERS, key=line.count)
        header = split(line, delimiter)
        if "path" in map(str.lower, header) and (number == 0 or "label" in map(str.lower, header)):
            return number, delimiter
        for column in (place for place, name in enumerate(header) if has_role(name, "path")):
            rows = [split(later, delimiter) for later in lines[number + 1 : number + 9]]
            files = [row[column].replace("\\", "/") for row in rows if row[column:] and row[column]]
            distinct = len(set(files)) == len(files) or any(has_role(name, "start") for name in header)
            if distinct and any(len(file) < 200 and (folder / file).is_file() for file in files):
                return number, delimiter
    return None


def _columns(header: list[str], rows: list[list[str]], path: Path) -> dict[str, str]:
    """The column for each role. Of several, the one with the role's own name is taken."""
    if twice := [name for name, count in Counter(map(str.lower, header)).items() if name and count > 1]:
        raise InputError(f"has two columns called {twice[0]}; rename one")
    columns: dict[str, str] = {}
    for role in ROLES:
        found = [name for name in header if has_role(name, role)]
        if role == "group":  # One machine for all says nothing of how to split them.
            found = [n for n in found if key(n) == role or len({row[header.index(n)] for row in rows}) > 1]
        own = (
            [n for n in found if n.lower() == role]
            or [n for n in found if stem_and_unit(n, role)[0] == role]
            or found
        )
        if own[1:] and role != "time":
            raise InputError(f"{' and '.join(own)} could each be the {role}; call the right one {role}")
        if found[1:]:
            log.warning(f"{path}: the {role} is from column {own[0]}, of {', '.join(found)}.")
        columns |= {role: own[0]} if own else {}
    if "end" not in columns and key(columns.get("start")) == "starttime":
        columns.setdefault("time", columns.pop("start"))
    return columns


def _entry(header: list[str], cells: list[str], columns: dict[str, str], folder: Path) -> Entry:
    if any(cells[len(header) :]):
        raise InputError(
            f"has {len(cells)} cells for {len(header)} columns; quote cells that hold the delimiter"
        )
    row, parts = dict(zip(header, cells, strict=False)), dict[str, Any]()
    for role, column in columns.items():
        if not (cell := row[column]):
            if role in ("path", "label"):
                raise InputError(f"the {role} is empty; fill it in, or remove the row")
        elif role in ("rate", "rpm"):
            parts[role] = _number(role, cell) * (unit_size(column, role) or 1)
        elif role in ("start", "end") or (role == "time" and re.search(r"^[\d.,]+$|\d{4}", cell)):
            parts[role] = _moment(role, column, cell)
        else:
            parts |= {} if role == "time" else {role: cell}
    if parts.get("rate") == 0:
        raise InputError("rate is 0; give the samples per second")
    name = posixpath.normpath(parts.pop("path").replace("\\", "/"))
    # A column under another name than its role's stays the user's own as well, to split or condition by.
    meta = {column: cell for column, cell in row.items() if column and column.lower() not in ROLES[:-1]}
    return Entry(folder / name, name, meta=meta, **parts)


def _moment(role: str, column: str, cell: str) -> Moment | None:
    if re.search(r"\d[-/.: ]\w+[-/.: ]+\d", cell):
        date = _date(cell)
        if date is None and role != "time":
            raise InputError(
                f"{role} '{cell}' is not a date that reads one way; write it like 2024-01-31 08:00:00"
            )
        if date is None:
            log.warning(f"Column {column} is not used as a time; write its dates like 2024-01-31 08:00:00.")
            return None
        offset = date.utcoffset()
        return Moment(
            date.replace(tzinfo=date.tzinfo or UTC).timestamp(),
            "date",
            None if offset is None else offset.total_seconds(),
        )
    unit, size = stem_and_unit(column, role)[1], unit_size(column, "start")
    if unit and not size:
        raise InputError(f"{column} is in an unknown unit; give it in s, ms, min, h or samples")
    value = _number(role, cell) * (size or unit_size(column, "time") or 1)
    return Moment(
        value,
        "samples" if unit in SAMPLES else "date" if role == "time" and value > FIRST_UNIX_TIME else "seconds",
    )


def _date(cell: str) -> datetime | None:
    """With the year first, or else only if day and month cannot be mixed up. Dots put the day first."""
    from dateutil.parser import parse

    try:
        if re.match(r"\d{4}-\d\d-\d\d", cell):
            return datetime.fromisoformat(cell)
        orders = (
            [False] if re.match(r"\d{4}", cell) else [True] if re.match(r"\d+\.", cell) else [True, False]
        )
        readings = {parse(cell, dayfirst=first) for first in orders} if re.search(r"\d{4}", cell) else set()
    except ValueError, OverflowError:
        return None
    return readings.pop() if len(readings) == 1 else None


def _number(role: str, cell: str) -> float:
    # Nobody logs a rate or speed to exactly three decimals as often as they group its thousands.
    ambiguous = r"[1-9]\d{0,2}[.,]\d{3}" if role in ("rate", "rpm") else r"[1-9]\d{0,2},\d{3}"
    if re.fullmatch(ambiguous, cell):
        whole, decimal = re.sub("[.,]", "", cell), cell.replace(",", ".") + "0"
        raise InputError(f"{role} '{cell}' can be read two ways; write {whole} or {decimal}")
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise InputError(
            f"{role} '{cell}' is not a plain number of 0 or more; leave out units and separators"
        )
    return number
