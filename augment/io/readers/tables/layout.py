"""Find the table in the first lines of a text: its delimiter, decimal mark, header and first row."""

import re
from collections import Counter
from dataclasses import dataclass

from augment.core.errors import InputError
from augment.io.readers.roles import has_role, key
from augment.io.readers.tables.cells import NUMBER
from augment.io.readers.tables.header import Body, Row, find_header, kind_of, usual_kind
from augment.io.readers.tables.lines import DELIMITERS, SPACES, split


@dataclass(frozen=True)
class Layout:
    delimiter: str
    decimal: str
    header: Row | None
    first: int  # the line of the first row, from 0
    width: int
    above: list[Row]  # the lines before the first row: settings, header and units
    kinds: list[str]  # what each column mostly holds: number, date, text or missing


def find_layout(lines: list[str]) -> Layout:
    filled = {n: line for n, line in _records(lines).items() if line.strip(f'{DELIMITERS} \n"\xa0')}
    if not filled:
        raise InputError("is empty; export it again")
    delimiter = _delimiter(list(filled.values()))
    rows = [split(line, delimiter) for line in filled.values()]
    body = _body(rows)
    width = Counter(map(len, body)).most_common(1)[0][0]
    kinds = [usual_kind([row[column] for row in body if column < len(row)]) for column in range(width)]
    if set(kinds) == {"text"}:
        raise InputError(
            "has no rows of plain numbers; leave units out of the cells, or, if it lists recordings, name its "
            "columns path and label"
        )
    start, heading, units = find_header(rows, Body(kinds))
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
    return Layout(delimiter, decimal, header, list(filled)[start], width, rows[:start], kinds)


def _records(lines: list[str]) -> dict[int, str]:
    """By the line that each starts on. A quoted cell may hold line breaks."""
    quoted = re.compile(rf'(?m)(?:^|(?<=[{DELIMITERS}]))"(?:[^"]|"")*"(?=[{DELIMITERS}]|$)')
    text = quoted.sub(lambda cell: cell[0].replace("\n", "\0"), "".join(lines))
    records, number = {}, 0
    for record in text.split("\n"):
        records[number] = record.replace("\0", " ")
        number += 1 + record.count("\0")
    return records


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
    if not (headings := [line for line in lines if kind_of(line.strip()) == "text"]):
        raise InputError(
            f"'{body[0].strip()}' could be one number or two; add a header that names each column"
        )
    return "," if "," in headings[-1] else "\t"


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
