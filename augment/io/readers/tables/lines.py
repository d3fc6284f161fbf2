"""The lines of a text file or of a worksheet."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TextIO

from augment.core.errors import InputError
from augment.core.files import import_extra
from augment.data.channels import find_channel
from augment.data.storage import require_memory
from augment.io.readers.options import Options

DELIMITERS = "\t;|,"
SPACES = " "
HEAD_LINES = 400  # A table's layout is judged from this many.
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".asc", ".log", ".lvm")


def has_lines(path: Path) -> bool:
    """A name such as 2004.02.12.10.32.39 has no suffix, and is taken for text."""
    return path.suffix.lower() in (*TEXT_SUFFIXES, ".xlsx") or path.suffix[1:].isdecimal()


def open_text(path: Path, options: Options) -> TextIO:
    """A worksheet comes as tab-separated text, so that one reader serves both."""
    if path.suffix.lower() != ".xlsx":
        return path.open(encoding=options.encoding or "utf-8-sig")
    with zipfile.ZipFile(path) as archive:
        require_memory(2 * sum(info.file_size for info in archive.infolist()))
    with path.open("rb") as file:
        book = import_extra("openpyxl", "excel").load_workbook(file, read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs state them wrongly.
        filled = [sheet.title for sheet in book.worksheets if any(any(row) for row in sheet.values)]
        filled = [title for title in filled if options.sheet or _has_data(book[title].values)] or filled
        if len(filled) > 1 and options.sheet is None:
            raise InputError(f"has the sheets {', '.join(filled)}; choose one with --sheet")
        text = io.StringIO()
        if filled:
            chosen = find_channel(filled, options.sheet, "sheets") if options.sheet and filled[1:] else 0
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(book[filled[chosen]].values)
    text.seek(0)
    return text


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:  # A unit in brackets belongs to the name before it.
        line = re.sub(r"(?<=[^\W\d]) (?=[\[(])", "", " ".join(line.split()))
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _has_data(rows: Iterable[tuple]) -> bool:
    """Numbers or a manifest, unlike a sheet of remarks."""
    cells = (str(cell).strip().lower() for row in islice(rows, HEAD_LINES) for cell in row)
    return any(re.fullmatch(r"path|-?\d[-\d.,e]*", cell) for cell in cells)
