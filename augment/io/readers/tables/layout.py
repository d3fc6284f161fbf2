"""Find the table in the first lines of a text: its delimiter, decimal mark, header and first row."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from augment.core.errors import InputError
from augment.io.readers.missing import has_no_reading
from augment.io.readers.roles import has_role, key
from augment.io.readers.tables.cells import LIKE_A_NUMBER, NUMBER
from augment.io.readers.tables.lines import DELIMITERS, SPACES, split

UNIT = re.compile(
    r"[\[(].*[\])]|.*[/°%²].*|-?|[mkµu]?(s|g|v|a|n|nm|m|w|pa|hz|bar)|rpm|psi|sec|degc|c|k|volts?"
)
STEADY_ROWS = 3  # This many rows of numbers together are the table, and no longer a preamble.

Row = list[str]


@dataclass(frozen=True)
class Layout:
    delimiter: str
    decimal: str
    header: Row | None
    first: int  # the line of the first row, from 0
    width: int
    settings: list[Row]  # the lines above the table
    kinds: list[str]  # what each column mostly holds: number, date, text or missing


def find_layout(lines: list[str]) -> Layout:
    filled = {n: line for n, line in enumerate(lines) if line.strip(f'{DELIMITERS} \n"\xa0')}
    if not filled:
        raise InputError("is empty; export it again")
    delimiter = _delimiter(list(filled.values()))
    rows = [split(line, delimiter) for line in filled.values()]
    body = _body(rows)
    width = Counter(map(len, body)).most_common(1)[0][0]
    kinds = [_usual_kind([row[column] for row in body if column < len(row)]) for column in range(width)]
    if set(kinds) == {"text"}:
        raise InputError(
            "has no rows of plain numbers; leave units out of the cells, or, if it lists recordings, name its "
            "columns path and label"
        )
    start, heading, units = _find_header(rows, kinds)
    header = None if heading is None else rows[heading]
    if header and len(header) == width - 1 and [row[0] for row in rows[start : start + 2]] == ["1", "2"]:
        header = ["", *header]  # R leaves out the heading of its row numbers.
    if header and delimiter == SPACES and len(header) != width:
        header = heading = None  # Its words cannot be matched to the columns, so it is a title.
    settings = rows[: start if heading is None else heading]
    units = units or next(
        (row for row in settings if has_role(row[0], "unit") and key(row[0]) == "yunitlabel"), []
    )
    if header and units:
        units = ["" if has_role(unit, "unit") else unit.strip("[]()-") for unit in units] + [""] * len(header)
        header = [
            f"{name} [{unit}]" if unit and name else name for name, unit in zip(header, units, strict=False)
        ]
    if start == len(rows):
        raise InputError("has a header and no rows; export it again")
    decimal = _decimal(rows[start:], delimiter)
    return Layout(delimiter, decimal, header, list(filled)[start], width, settings, kinds)


def _body(rows: list) -> list:
    """Some rows that lie below any preamble."""
    return rows[len(rows) // 2 :][-30:]


def _delimiter(lines: list[str]) -> str:
    body = _body(lines)

    def numbers(delimiter: str) -> int:
        return sum(bool(NUMBER.fullmatch(cell)) for line in body for cell in split(line, delimiter))

    usable = [d for d in DELIMITERS if sum(len(split(line, d)) > 1 for line in body) > len(body) / 2]
    if not usable:
        return max("\t", SPACES, key=numbers)
    delimiter = max(usable, key=numbers)
    if delimiter != "," or not all(NUMBER.fullmatch(cell) for line in body for cell in line.split()):
        return delimiter
    # The commas could all be decimal ones.
    if len(body[0].split()) > 1:
        return SPACES
    if not (headings := [line for line in lines if _kind(line.strip()) == "text"]):
        raise InputError(
            f"'{body[0].strip()}' could be one number or two; add a header that names each column"
        )
    return "," if "," in headings[-1] else "\t"


def _kind(cell: str) -> str:
    if has_no_reading(cell):
        return "missing"
    if re.match(r"\d+[-/.:]\d+[-/.:]\d", cell):
        return "date"
    # `(1.5)` and `1,234.5` are no headings, and are refused later, with their line.
    return "number" if NUMBER.fullmatch(cell) or re.fullmatch(r"[-+($€]*\d[-\d.,'\s)%]*", cell) else "text"


def _usual_kind(cells: Row) -> str:
    kinds = Counter(kind for kind in map(_kind, cells) if kind != "missing")
    return kinds.most_common(1)[0][0] if kinds else "missing"


def _find_header(rows: list[Row], kinds: list[str]) -> tuple[int, int | None, Row]:
    """Where the table's rows start, which line names its columns if any does, and its row of units."""
    valued = [column for column, kind in enumerate(kinds) if kind in ("number", "date")]
    if not valued:  # Every value is missing.
        return 1, 0, []
    measured = "number" if "number" in kinds else "date"

    def found(row: Row) -> Counter[str]:
        return Counter(_kind(row[column]) if column < len(row) else "missing" for column in valued)

    def is_data(row: Row) -> bool:
        return found(row)[measured] > 0 and not found(row)["text"] and len(row) > valued[-1] / 2

    def is_heading(row: Row) -> bool:
        own = found(row)
        words = own["text"] > own["number"] and own["text"] + own["number"] > len(valued) / 2
        return (
            words
            or _names_role(row, len(kinds))
            or (own["text"] > 0 and _is_units(row) and len(row) >= len(kinds))
        )

    def is_flawed_data(row: Row) -> bool:
        """A setting starts with its name, where a row with a bad cell starts like the others."""
        if len(row) <= valued[-1] or is_heading(row):
            return False
        return _kind(first := row[valued[0]]) != "text" or bool(LIKE_A_NUMBER.match(first))

    steady = next((n for n in range(len(rows)) if all(map(is_data, rows[n : n + STEADY_ROWS]))), len(rows))
    # One full row of numbers is enough too, or a line of text just below it would hide it.
    start = next(
        (n for n, row in enumerate(rows[:steady]) if found(row)["number"] == len(valued) > 1), steady
    )
    if start < len(rows) and _is_numbered_header(rows[start], rows[start + 1 : start + 9], valued):
        return start + 1, start, []
    while start and is_flawed_data(rows[start - 1]):
        start -= 1
    if (last := next((n for n in reversed(range(start)) if is_heading(rows[n])), None)) is None:
        return start, None, []
    # Names, units and remarks may each have a row.
    block = list(takewhile(lambda n: is_heading(rows[n]), range(last, -1, -1)))
    named = [n for n in block if _names_role(rows[n], len(kinds)) and len(rows[n]) == len(rows[last])]
    heading = next(iter(named + [n for n in block if not _is_units(rows[n])]), last)
    names = [cell for cell in rows[heading] if cell]
    # Above further settings, it must fit the table exactly, or it is one of them.
    fits = len(set(names)) == len(names) <= max(valued[-1] + 1, len(kinds) - (kinds[-1] == "missing"))
    between = [row for row in rows[last + 1 : start] if sum(map(bool, row)) > 1 and not _is_units(row)]
    if last + 1 < start and not (named or fits):
        return start, None, []
    units = next((row for row in rows[heading + 1 : start] if _is_units(row)), [])
    # Settings each start with a name of their own. Other rows are the table's, and never passed over.
    words = {row[0] for row in between if _kind(row[0]) == "text"}
    if between and (named or not 1 < len(words) == len(between) or has_role(names[0], "label", "group", "run")):
        start = rows.index(between[0], last + 1)
    return start, heading, units


def _is_units(row: Row) -> bool:
    return sum(bool(UNIT.fullmatch(cell.lower())) for cell in row) > len(row) / 2 and not any(
        map(NUMBER.match, row)
    )


def _names_role(row: Row, width: int) -> bool:
    return len(row) >= width and any(key(cell) in ("label", "time", "timestamp") for cell in row)


def _is_numbered_header(row: Row, below: list[Row], valued: list[int]) -> bool:
    """`0,1,2` over fractions, or `,0,1`, is how pandas names the columns of an array."""
    cells = [row[column] for column in valued if column < len(row) and row[column]]
    counts = any(cells == [str(n + first) for n in range(len(cells))] for first in (0, 1))
    fractions = any(re.search(r"\d[.,]\d", cell) for other in below for cell in other)
    indexed = row[0] == "" and 0 in valued
    return _names_role(row, 0) or (counts and (indexed or (len(cells) > 1 and fractions) or len(cells) > 16))


def _decimal(rows: list[Row], delimiter: str) -> str:
    numbers = [
        cell for row in rows[: max(50_000 // len(rows[0]), 1)] for cell in row if NUMBER.fullmatch(cell)
    ]
    commas, points = ([cell for cell in numbers if mark in cell] for mark in ",.")
    if any(not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        return ","
    if commas and not points and delimiter != ";":
        raise InputError(
            f"'{commas[0]}' can be read two ways; save it with decimal points and no separator of thousands"
        )
    return "," if delimiter == ";" and not points else "."
