"""What the cells of a column hold: numbers, states such as OPEN, or one of the ways to say "missing"."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from augment.core.errors import InputError
from augment.io.readers.missing import BLANK, STATUS

NUMBER = re.compile(r"[-+\u2212]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
# `1,234.5`, `<0.1` and `12 bar` hold a reading, so they are refused, and never passed over as missing.
LIKE_A_NUMBER = re.compile(r"[^\w#\[]{0,3}\d")
FEW_NUMBERS = 0.1  # A column of remarks may hold a number now and then.
# Fixed, so that a state has the same number in every file.
STATES = {
    **dict.fromkeys(["false", "no", "off", "closed", "close", "shut", "stop", "stopped", "low"], 0.0),
    **dict.fromkeys(["inactive", "disabled", "manual", "man", "idle", "standby", "local"], 0.0),
    **dict.fromkeys(["travel", "moving", "opening", "closing", "starting", "stopping"], 0.5),
    **dict.fromkeys(["true", "yes", "on", "open", "opened", "run", "running", "started", "high"], 1.0),
    **dict.fromkeys(["active", "enabled", "auto", "automatic", "remote"], 1.0),
}


class Cells(NamedTuple):
    values: np.ndarray  # NaN where a cell holds neither a number nor a state
    kind: str  # numbers, states, text, status (which says that all are missing) or blank
    problem: str = ""  # the first cell that cannot be read
    statuses: tuple[str, ...] = ()  # the words that were taken for missing values


def read_cells(column: pd.Series) -> Cells:
    """Among numbers, any word stands for a missing one."""
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_complex_dtype(column):
        values = column.to_numpy(column.dtype if isinstance(column.dtype, np.dtype) else float)
        return Cells(values, "numbers" if np.isfinite(values).any() else "blank")
    decimal = column.attrs.get("decimal", ".")
    rows, distinct = pd.factorize(text_in(column))
    cells = pd.Series(distinct, dtype=object).str.lower().str.replace("\u2212", "-")
    cells = cells.replace({"true": "1", "false": "0"})
    plain = cells.str.fullmatch(NUMBER.pattern.replace("[.,]", f"[{decimal}]")).to_numpy(bool)
    numbers = cells.where(plain, "nan").str.replace(",", ".").to_numpy(str).astype(float)
    words, status = ~plain, np.zeros(len(cells), bool)
    words[words] = [not BLANK.fullmatch(cell) for cell in cells[words]]
    status[words] = [bool(STATUS.fullmatch(cell)) for cell in cells[words]]
    other = words & ~status
    unread = other & cells.str.match(LIKE_A_NUMBER.pattern).to_numpy(bool)
    if other.any() and cells[other].isin(STATES).all() and other[rows].sum() > plain[rows].sum():
        numbers[other] = cells[other].map(STATES)
        return Cells(numbers[rows], "states", statuses=tuple(distinct[status]))
    if (plain | unread)[rows].sum() <= FEW_NUMBERS * (other & ~unread)[rows].sum():
        kind = "text" if other.any() else "status" if status.any() else "blank"
        return Cells(numbers[rows], kind, statuses=tuple(distinct[status]))
    problem = (
        f"{cell_at(column, unread[rows])} is not a plain number like 1234{decimal}5" if unread.any() else ""
    )
    return Cells(numbers[rows], "numbers", problem, tuple(distinct[words & ~unread]))


def numbers_in(column: pd.Series) -> np.ndarray:
    """A column that must hold numbers, some of which may be missing."""
    cells = read_cells(column)
    if cells.problem or cells.kind == "text":
        cause = cells.problem or f"{cell_at(column, text_in(column).to_numpy() != '')} is not a number"
        raise InputError(f"{cause}; mend it")
    return cells.values


def text_in(column: pd.Series) -> pd.Series:
    """Each cell without stray spaces, and "" where it is empty."""
    return column.astype(object).where(column.notna(), "").astype(str).str.strip()


def cell_at(column: pd.Series, marked: np.ndarray) -> str:
    """Where the first of the marked cells is, and what it holds."""
    row = int(marked.argmax())
    return f"{column.attrs.get('row', 'row')} {column.index[row]}: '{text_in(column).iloc[row]}' in {column.name}"


def holds_names(column: pd.Series) -> bool:
    """Of tags or machines, which may start with digits, as `21-FT-101` does."""
    if column.dtype.kind != "O":
        return False
    cells = read_cells(column.drop_duplicates())
    return cells.kind == "text" or bool(cells.problem and not np.isfinite(cells.values).any())
