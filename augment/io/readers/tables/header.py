"""Tell a table's header from the settings above it and the rows below it."""

import re
from collections import Counter
from itertools import takewhile

from augment.io.readers.missing import has_no_reading
from augment.io.readers.roles import has_role, key
from augment.io.readers.tables.cells import LIKE_A_NUMBER, NUMBER

UNIT = re.compile(
    r"[\[(].*[\])]|.*[/°%²].*|-?|[mkµu]?(s|g|v|a|n|nm|m|w|pa|hz|bar)|rpm|psi|sec|degc|c|k|volts?"
)
STEADY_ROWS = 3  # This many rows of numbers together are the table, and no longer a preamble.

Row = list[str]


def kind_of(cell: str) -> str:
    if has_no_reading(cell):
        return "missing"
    if re.match(r"\d+[-/.:]\d+[-/.:]\d", cell):
        return "date"
    # `(1.5)` and `1,234.5` are no headings, and are refused later, with their line.
    return "number" if NUMBER.fullmatch(cell) or re.fullmatch(r"[-+($€]*\d[-\d.,'\s)%]*", cell) else "text"


def usual_kind(cells: Row) -> str:
    kinds = Counter(kind for kind in map(kind_of, cells) if kind != "missing")
    return kinds.most_common(1)[0][0] if kinds else "missing"


class Body:
    """Judges a line by how it compares with the rows that are surely the table's."""

    def __init__(self, kinds: list[str]) -> None:
        self.kinds = kinds
        self.valued = [column for column, kind in enumerate(kinds) if kind in ("number", "date")]

    def found(self, row: Row) -> Counter[str]:
        return Counter(kind_of(row[column]) if column < len(row) else "missing" for column in self.valued)

    def has_value(self, row: Row) -> bool:
        return bool(self.found(row).keys() & {"number", "date"})

    def is_setting(self, row: Row) -> bool:
        """It starts with its name, where the table's rows start with no word."""
        return self.kinds[0] != "text" and kind_of(row[0]) == "text" and not LIKE_A_NUMBER.match(row[0])

    def is_data(self, row: Row) -> bool:
        found, measured = self.found(row), "number" if "number" in self.kinds else "date"
        return (
            found[measured] > 0
            and not (found["text"] or self.is_setting(row))
            and len(row) > self.valued[-1] / 2
        )

    def is_full(self, row: Row) -> bool:
        return self.is_data(row) and self.found(row)["number"] == len(self.valued) > 1

    def is_flawed_data(self, row: Row) -> bool:
        no_units = set(row) <= {"", "-"}
        whole = len(row) > self.valued[-1] and (self.kinds[0] != "date" or self.has_value(row))
        return whole and not (self.is_heading(row) or self.is_setting(row) or no_units)

    def is_heading(self, row: Row) -> bool:
        if self.kinds[0] == kind_of(row[0]) == "date":
            return False
        words, numbers = (self.found(row)[kind] for kind in ("text", "number"))
        units = words > 0 and _is_units(row) and len(row) >= len(self.kinds)
        return (
            (words > numbers and words + numbers > len(self.valued) / 2)
            or units
            or _names_role(row, len(self.kinds))
        )


def find_header(rows: list[Row], body: Body) -> tuple[int, int | None, Row]:
    """Where the table's rows start, which line names its columns if any does, and its row of units."""
    if not body.valued:  # Every value is missing.
        return 1, 0, []
    # One full row of numbers is enough, or a line of text just below it would hide it.
    steady = (
        n
        for n, row in enumerate(rows)
        if body.is_full(row) or all(map(body.is_data, rows[n : n + STEADY_ROWS]))
    )
    start = next(steady, len(rows))
    if start < len(rows) and _is_numbered_header(rows[start], rows[start + 1 : start + 9], body.valued):
        return start + 1, start, []
    while start and body.is_flawed_data(rows[start - 1]):
        start -= 1
    if (last := next((n for n in reversed(range(start)) if body.is_heading(rows[n])), None)) is None:
        return start, None, []
    # Names, units and remarks may each have a row.
    block = list(takewhile(lambda n: body.is_heading(rows[n]), range(last, -1, -1)))
    named = [n for n in block if _names_role(rows[n], len(body.kinds)) and len(rows[n]) == len(rows[last])]
    heading = next(iter(named + [n for n in block if not _is_units(rows[n])]), last)
    names = [cell for cell in rows[heading] if cell]
    # Above further settings, it must fit the table exactly, or it is one of them.
    fits = len(set(names)) == len(names) <= len(body.kinds) - (body.kinds[-1] == "missing")
    if last + 1 < start and not (named or fits):
        return start, None, []
    units = next((row for row in rows[heading + 1 : start] if _is_units(row)), [])
    # Settings each have a name of their own. Other rows below the header are the table's, and never passed over.
    between = [n for n in range(last + 1, start) if sum(map(bool, rows[n])) > 1 and body.has_value(rows[n])]
    settings = 1 < len({rows[n][0] for n in between if body.is_setting(rows[n])}) == len(between)
    if between and (named or not settings or has_role(names[0], "label", "group", "run")):
        start = between[0]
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
