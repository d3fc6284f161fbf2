"""A historian's quality flags, which mark values as missing."""

import re

import numpy as np
import pandas as pd

from augment.io.readers.missing import has_no_reading
from augment.io.readers.options import Options
from augment.io.readers.roles import (
    has_role,
    key,
)
from augment.io.readers.tables.cells import read_cells, text_in
from augment.io.readers.tables.columns import is_asked_for

GOOD, BAD = r"good|ok$|valid$", r"bad|uncertain|questionable|doubtful|suspect"
OPC_GOOD = 192  # OPC DA codes from here to 255 are good.
OPC_UA_UNCERTAIN = 2**30
MOST_CODES = 16
OF_ONE_CHANNEL = re.compile(
    r"(?i)(.+?)[ _.:/-]*(?:quality|qual|qc|status|[ _.]q)|(?:quality|status|q)[ _.:/-]+(.+)"
)


def find_flags(
    frame: pd.DataFrame, options: Options, *, long: bool = False
) -> dict[str, tuple[str | None, np.ndarray]]:
    """By column of flags: the channel that it speaks of, or None for all, and the rows that it marks bad."""
    channels, flags = {key(name): name for name in frame}, {}
    for name in frame:
        match = OF_ONE_CHANNEL.fullmatch(name)
        channel = channels.get(key(match[1] or match[2])) if match else None
        if (channel or has_role(name, "quality")) and not is_asked_for(name, options):
            # A status may be the machine's, and a quality the product's, unless the table's form rules that out.
            sure = long or (channel is not None and "status" not in key(name))
            if (bad := _bad_rows(frame[name], sure=sure)) is not None:
                flags[name] = channel, bad
    return flags


def _bad_rows(column: pd.Series, *, sure: bool) -> np.ndarray | None:
    """None if the column does not hold flags."""
    cells = read_cells(column)
    if cells.kind == "numbers":
        codes, counts = np.unique(cells.values[np.isfinite(cells.values)], return_counts=True)
        if len(codes) > MOST_CODES or (codes % 1).any():
            return None
        if OPC_GOOD in codes and codes.max() < 256:
            return cells.values < OPC_GOOD
        if key(column.name) == "status" and codes.max() < OPC_UA_UNCERTAIN:
            return None
        # Systems differ on whether 0, 1 or 100 is good, so it is the commonest code.
        return np.isfinite(cells.values) & (cells.values != codes[counts.argmax()]) if sure else None
    rows, words = pd.factorize(text_in(column).str.lower())
    good = np.array([not word or bool(re.match(GOOD, word)) for word in words])
    bad = np.array([bool(re.match(BAD, word)) or has_no_reading(word) for word in words])
    said = any(word.startswith(("good", "bad")) for word in words)
    if not (said or sure) or not ((good | bad).all() or (said and sure)):
        return None
    return (~good if any(re.match(GOOD, word) for word in words) else bad & ~good)[rows]
