"""Delimited text and worksheets as a DataFrame, whose index is the line number."""

import io
import re
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from augment.core.errors import InputError
from augment.core.text import counted
from augment.data.storage import require_memory
from augment.io.readers.missing import has_no_reading
from augment.io.readers.options import Options
from augment.io.readers.roles import has_role, key
from augment.io.readers.tables.cells import NUMBER, text_in
from augment.io.readers.tables.layout import Layout, find_layout
from augment.io.readers.tables.lines import HEAD_LINES, SPACES, open_text, split
from augment.io.readers.tables.settings import read_settings

MEMORY_PER_BYTE = 12
# Older releases get the last digit wrong unless asked, and newer ones warn if they are.
EXACT = {"float_precision": "round_trip"} if np.lib.NumpyVersion(pd.__version__) < "3.1.0" else {}
SUMMARIES = ("total", "totals", "sum", "mean", "average")


def read_text_table(path: Path, options: Options) -> pd.DataFrame:
    """Its `attrs` give the decimal mark, the `Settings` above the table, and notes for the user."""
    require_memory(MEMORY_PER_BYTE * path.stat().st_size)
    with open_text(path, options) as file:
        head, rest = list(islice(file, HEAD_LINES)), file.read()
    if any("\0" in line for line in head):
        raise InputError("is not text; give it the suffix of its real format, or pass --encoding utf-16")
    layout = find_layout(head)
    text = "".join(head[layout.first :]) + rest
    text = _without_repeated_settings(text, layout)
    if layout.width == 1:  # A missing value is written "" there, to tell it from a blank line.
        text = re.sub('(?m)^""$', "NaN", text)
    if (last := text.rpartition("\n")[2]).strip() and NUMBER.search(last):
        _require_whole(split(last, layout.delimiter), layout)
    header = layout.header or []
    width = max(
        len(header), *(len(split(line, layout.delimiter)) for line in head[layout.first :][:3]), layout.width
    )
    frame = pd.read_csv(
        io.BytesIO(text.encode()),
        sep=r"\s+" if layout.delimiter == SPACES else layout.delimiter,
        decimal=layout.decimal if layout.decimal != layout.delimiter else ".",
        names=range(width + 1),  # One more allows for a delimiter at the end of a line.
        dtype={column: str for column, name in enumerate(header) if _stays_text(name, options)},
        index_col=False,
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
        **EXACT,
    )
    frame.index += layout.first + 1
    frame, notes = _without_other_lines(frame, header)
    if header and frame[width].notna().any():
        raise InputError(f"line {frame[width].first_valid_index()} has more cells than the header; mend it")
    notes += [f"has no header, and starts at line {layout.first + 1}"] if layout.above and not header else []
    named = dict(enumerate(header))
    frame = frame[[column for column in frame if named.get(column) or frame[column].notna().any()]]
    frame.columns = [named.get(column, "") for column in frame] if header else range(frame.shape[1])
    frame.attrs = {
        "decimal": layout.decimal,
        "settings": read_settings(layout.above),
        "notes": notes,
        "row": "line",
    }
    return frame


def _stays_text(name: str, options: Options) -> bool:
    """So that `007` is not read as 7."""
    given = key(name) in [key(column) for column in (options.label_column, options.run_column) if column]
    own = name == "parents" or (name.startswith("meta_") and "@" not in name)
    return given or own or has_role(name, "label", "group", "run")


def _without_repeated_settings(text: str, layout: Layout) -> str:
    """A logger may write its settings and header again above each block of samples. Their lines become blank."""
    names = {row[0] for row in layout.above if re.match(r"\**[^\W\d]", row[0])}
    if not names or layout.kinds[0] == "text":
        return text
    return re.sub(
        rf"(?m)^(?:{'|'.join(map(re.escape, names))})(?:{re.escape(layout.delimiter)}.*)?$", "", text
    )


def _require_whole(last_row: list[str], layout: Layout) -> None:
    if len(last_row) < layout.width and any(map(NUMBER.fullmatch, last_row)):
        raise InputError("is cut off in the middle of its last line; export it again, or remove that line")


def _without_other_lines(frame: pd.DataFrame, header: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """Leave out blank lines, comments, repeats of the header, and remarks below the table."""
    text = frame.select_dtypes(exclude=["number", "bool"])
    numberless = frame.drop(columns=text.columns).isna().all(axis=1)
    cells = pd.DataFrame(
        {column: text_in(text[column][numberless]) for column in text}, frame.index[numberless]
    )
    blank = (cells == "").all(axis=1)
    repeats = pd.Series(bool(header) and not cells.empty, cells.index)
    for column in cells:
        repeats &= cells[column] == (header[column] if column < len(header) else "")
    lone = (cells != "").sum(axis=1) == 1
    first = cells.get(0, pd.Series("", cells.index))
    remarks = lone & first.str.contains(r"^#|^\D+ \D") & ~first.map(has_no_reading).astype(bool)
    kept = frame.drop(cells.index[blank | repeats | remarks])
    if kept.empty:
        raise InputError("has a header and no rows; export it again")
    # In a single column, a blank line may as well be a sample that was lost.
    within = blank[blank & (cells.index < kept.index[-1])]
    notes = (
        [f"passed over {counted(len(within), 'blank line')}, from line {within.index[0]}"]
        if len(within)
        else []
    )
    if (
        0 in text
        and text_in(kept[0][-1:]).iloc[0].lower().rstrip(":") in SUMMARIES
        and kept[0].eq(kept[0].iloc[-1]).sum() == 1
    ):
        return kept[:-1], [*notes, f"passed over line {kept.index[-1]}, which sums up the others"]
    return kept, notes
