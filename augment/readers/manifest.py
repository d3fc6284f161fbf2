"""A manifest: a CSV with a row per recording."""

import csv
import logging
import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from augment.files import reading
from quality.errors import InputError

REQUIRED = ("path", "label")
NUMBERS = ("rate", "rpm", "start", "end")
TEXTS = ("bearing", "channel", "group")
DELIMITERS = ",;\t|"

log = logging.getLogger("augment")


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


def read_manifest(path: Path) -> list[Entry]:
    with reading(path, "a UTF-8 CSV manifest"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = list(file)
        above, delimiter = _find_header(lines)
        reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
        header = _column_names(next(reader))
        entries = []
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and _column_names(cells, check=False) != header:
                try:
                    entries.append(_entry(header, cells, path.parent))
                except InputError as error:
                    raise InputError(f"line {above + reader.line_num}: {error}") from None
        if not entries:
            raise InputError("lists no recordings; add a row for each")
    return _with_one_spelling_per_label(entries)


def _find_header(lines: list[str]) -> tuple[int, str]:
    """The header is the first line that some delimiter splits into the required columns."""
    for number, line in enumerate(lines):
        for delimiter in DELIMITERS:
            if set(REQUIRED) <= {cell.strip().strip('"').strip().lower() for cell in line.split(delimiter)}:
                return number, delimiter
    raise InputError("has no header with the columns path and label; a manifest lists one recording a row")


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
        if not row[name]:
            raise InputError(f"the {name} is empty; fill it in, or remove the row")
    name, label = row.pop("path").replace("\\", "/"), row.pop("label")
    rate, rpm, start, end = (_number(column, row.pop(column, "")) for column in NUMBERS)
    bearing, channel, group = (row.pop(column, "") or None for column in TEXTS)
    if rate == 0:
        raise InputError("rate is 0; give the samples per second")
    return Entry(folder / name, name, label, rate, rpm, start, end, bearing, channel, group, row)


def _number(column: str, cell: str) -> float | None:
    if not cell:
        return None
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


def _with_one_spelling_per_label(entries: list[Entry]) -> list[Entry]:
    """`Inner` and `inner` are one class, under the commoner spelling."""
    spellings: dict[str, str] = {}
    for label, _ in Counter(str(entry.label) for entry in entries).most_common():
        if (chosen := spellings.setdefault(label.casefold(), label)) != label:
            log.warning(f"Read the label '{label}' as '{chosen}': they differ only in letter case.")
    return [replace(entry, label=spellings[str(entry.label).casefold()]) for entry in entries]
