"""Write CSV files that spreadsheets open safely."""

import re
from collections.abc import Iterable

import pandas as pd

from augment.core.files import PathLike, replacing

# Text that already has apostrophes in front gets one more, so that reading can always take one off.
FORMULA = r"(?='*(?:\s*[=+\-@]|[\t\r]))"


def write_csv(table: pd.DataFrame | Iterable[pd.DataFrame], path: PathLike) -> None:
    """Write a table, whole or in pieces. Text that a spreadsheet would run gets an apostrophe in front."""
    with replacing(path) as file:
        for number, piece in enumerate([table] if isinstance(table, pd.DataFrame) else table):
            text = piece.select_dtypes(exclude=["number", "bool"])
            safe = piece.copy(deep=False)
            for name in text:
                safe[name] = text[name].fillna("").astype(str).map(_escaped)
            safe.rename(columns=_escaped).to_csv(file, index=False, header=number == 0, encoding="utf-8")


def unescaped(text: str) -> str:
    """A cell that `write_csv` wrote, as the user had it."""
    return re.sub(f"^'{FORMULA}", "", text)


def _escaped(text: str) -> str:
    return re.sub(f"^{FORMULA}", "'", text)
