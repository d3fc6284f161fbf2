"""Write CSV files that spreadsheets open safely."""

import pandas as pd

from augment.files import PathLike, replacing

FORMULA_START = r"^(?=\s*[=+\-@]|[\t\r])"


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = table.select_dtypes(exclude=["number", "bool"])
    safe = table.assign(
        **{name: text[name].astype(str).str.replace(FORMULA_START, "'", regex=True) for name in text}
    )
    safe.columns = safe.columns.str.replace(FORMULA_START, "'", regex=True)
    with replacing(path) as file:
        safe.to_csv(file, index=False, encoding="utf-8")
