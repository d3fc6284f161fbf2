"""Find the table in the first lines of a text: its delimiter, decimal mark, header and first row."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from augment.core.errors import InputError
from augment.io.readers import names
from augment.io.readers.cells import NUMBER, is_missing
from augment.io.readers.lines import DELIMITERS

SPACES = " "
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
    preamble: list[Row]


def find_layout(lines: list[str]) -> Layout:
    filled = {n: line for n, line in enumerate(lines) if line.strip(f'{DELIMITERS} \n"\xa0')}
    if not filled:
        raise InputError("is empty; export it again")
    delimiter = _delimiter(list(filled.values()))
    rows = [split(line, delimiter) for line in filled.values()]
    body = _body(rows)
    width = Counter(map(len, body)).most_common(1)[0][0]
    kinds = [_usual_kind([row[column] for row in body if column < len(row)]) for column in range(width)]
    if "number" not in kinds and "missing" not in kinds:
        raise InputError(
            "has no rows of plain numbers; leave units out of the cells, or, if it lists recordings, name its "
            "columns path and label"
        )
    above, start = _header_rows(rows, kinds)
    header = rows[above] if above < start else None
    if header and len(header) == width - 1 and [row[0] for row in rows[start : start + 2]] == ["1", "2"]:
        header = ["", *header]  # R leaves out the heading of its row numbers.
    if header and delimiter == SPACES and len(header) != width:
        header, above = None, start  # Its words cannot be matched to the columns, so it is a title.
    if header and start - above == 2:
        units = [unit.strip("[]()-") for unit in rows[above + 1]] + [""] * len(header)
        header = [f"{name} [{unit}]" if unit else name for name, unit in zip(header, units, strict=False)]
    if start == len(rows):
        raise InputError("has a header and no rows; export it again")
    decimal = _decimal(rows[start:], delimiter)
    return Layout(delimiter, decimal, header, list(filled)[start], width, rows[:above])


def split(line: str, delimiter: str) -> Row:
    if delimiter == SPACES:  # A unit in brackets belongs to the name before it.
        line = re.sub(r"(?<=[^\W\d]) (?=[\[(])", "", " ".join(line.split()))
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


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
    if is_missing(cell):
        return "missing"
    if re.match(r"\d+[-/.:]\d+[-/.:]\d", cell):
        return "date"
    # `(1.5)` and `1,234.5` are no headings, and are refused later, with their line.
    return "number" if NUMBER.fullmatch(cell) or re.fullmatch(r"[-+($€]*\d[-\d.,'\s)%]*", cell) else "text"


def _usual_kind(cells: Row) -> str:
    kinds = Counter(kind for kind in map(_kind, cells) if kind != "missing")
    return kinds.most_common(1)[0][0] if kinds else "missing"


def _header_rows(rows: list[Row], kinds: list[str]) -> tuple[int, int]:
    """Where the header starts, and where the table's rows do. They are equal if there is no header."""
    valued = [column for column, kind in enumerate(kinds) if kind in ("number", "date")]
    if not valued:
        return 0, 1

    def found(row: Row) -> Counter[str]:
        return Counter(_kind(row[column]) if column < len(row) else "missing" for column in valued)

    def is_data(row: Row) -> bool:
        own = found(row)
        return (
            own["number"] + own["date"] * ("number" not in kinds) > 0
            and not own["text"]
            and len(row) > valued[-1] / 2
        )

    def is_header(row: Row) -> bool:
        own = found(row)
        return own["text"] > own["number"] and own["text"] + own["number"] > len(valued) / 2

    steady = next((n for n in range(len(rows)) if all(map(is_data, rows[n : n + STEADY_ROWS]))), len(rows))
    # One full row of numbers is enough too, or a line of text just below it would hide it.
    full = (
        n for n, row in enumerate(rows[:steady]) if is_data(row) and found(row)["number"] == len(valued) > 1
    )
    steady = next(full, steady)
    if steady < len(rows) and _is_numbered_header(rows[steady], rows[steady + 1 : steady + 9], valued):
        return steady, steady + 1
    headers = [n for n in range(steady) if is_header(rows[n]) or _has_role(rows[n], len(kinds))]
    if not headers:
        # A first row with a bad cell is still a row, and is not passed over as a title.
        start = next(
            (n for n, row in enumerate(rows[:steady]) if found(row)["number"] > len(valued) / 2), steady
        )
        return start, start
    last = headers[-1]
    above = last - 1 if last - 1 in headers and _is_units(rows[last]) else last
    below = rows[last + 1] if last + 1 < steady else None
    return above, last + 1 + bool(above == last and below and _is_units(below))


def _is_units(row: Row) -> bool:
    return sum(bool(UNIT.fullmatch(cell.lower())) for cell in row) > len(row) / 2 and not any(
        map(NUMBER.match, row)
    )


def _has_role(row: Row, width: int) -> bool:
    return len(row) >= width and any(names.key(cell) == "label" or names.key(cell) == "time" for cell in row)


def _is_numbered_header(row: Row, below: list[Row], valued: list[int]) -> bool:
    """`0,1,2` over fractions, or `,0,1`, is how pandas names the columns of an array."""
    cells = [row[column] for column in valued if column < len(row) and row[column]]
    counts = any(cells == [str(n + first) for n in range(len(cells))] for first in (0, 1))
    fractions = any(re.search(r"\d[.,]\d", cell) for other in below for cell in other)
    indexed = row[0] == "" and 0 in valued
    return _has_role(row, 0) or (counts and (indexed or (len(cells) > 1 and fractions) or len(cells) > 16))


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
