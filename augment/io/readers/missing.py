"""Missing values: the words and codes that stand for them, and the short gaps that are filled."""

import re

import numpy as np

from augment.io.readers.clocks import LONGEST_GAP, is_discrete, usual_step

LONGEST_FILL = int(LONGEST_GAP) - 1
BLANK = re.compile(r"|[-+]?(nan|inf|infinity)|n/?a|n\.a\.|#n/a|null|none|<na>|-+|\?+|\*+|\.")
# What historians, loggers and spreadsheets write where they have no reading.
STATUS = re.compile(
    r"#\w.*[!?]|#+|-?1\.#\w+|\[-\d+\].*|sna|err|over|ovf|ovl|(.*\W)?(bad|error|fail(ed|ure)?|time ?out|invalid|missing|"
    r"unavailable|not? ?(available|avail|connect(ed)?|good|data|result|sample|value|signal)|off-?line|"
    r"(over|under|out of) ?(range|flow|load|serv(ice)?)|scan off|intf shut|pt created|shutdown|configure)([\W_].*)?"
)
NOT_AVAILABLE = (-999, -999.25, -999.9, -999.99, -9999, -9999.9, -9999.99, -99999, -999999, -9999999)
OVERFLOW = 1e30  # Instruments write 9.9e37, or the largest float, for a reading that they do not have.
# These can also be a reading or the end of a converter's range, so `inspect` only names them.
SUSPECT = (-99, -99.9, 999, 999.9, 9999, 9999.9, 99999, 999999, 255, 32767, -32767, -32768, 65535, 2**32 - 1)


def has_no_reading(text: str) -> bool:
    return bool(BLANK.fullmatch(text.lower()) or STATUS.fullmatch(text.lower()))


def is_code(values: np.ndarray, codes: tuple[float, ...]) -> np.ndarray:
    huge = np.isfinite(values) & (np.abs(values.astype(float)) >= OVERFLOW)
    return huge | np.isin(np.where(huge, 0, values).astype(np.float32), np.array(codes, np.float32))


def find_codes(values: np.ndarray, codes: tuple[float, ...] = NOT_AVAILABLE) -> np.ndarray:
    """Mark the codes that lie further from the readings than those do from each other."""
    marked = is_code(values, codes)
    if marked.any() and len(readings := values[~marked & np.isfinite(values)].astype(float)):
        low, high = readings.min(), readings.max()
        reach = max(high - low, 0.1 * max(-low, high))
        marked &= (values < low - reach) | (values > high + reach)
    return marked


def fill_short_gaps(
    values: np.ndarray, times: np.ndarray | None, runs: np.ndarray | None
) -> tuple[np.ndarray, int]:
    """Interpolate over a few missing samples, or hold a state. Return the values, and how many were filled.

    Beside a pause or the end of a run, the nearest value on the gap's own side is held.
    """
    present = np.isfinite(values)
    if present.all() or not present.any():
        return values, 0
    breaks = np.zeros(len(values) - 1, bool) if runs is None else runs[1:] != runs[:-1]
    if times is not None:
        breaks |= np.diff(times) >= LONGEST_GAP * usual_step(times)
    stretch = np.r_[0, np.cumsum(breaks), -1]  # The last entry serves the places beyond either end.
    known, lost = np.flatnonzero(present), np.flatnonzero(~present)
    around = np.r_[-1, known, len(values)]
    before, after = (around[np.searchsorted(known, lost) + side] for side in (0, 1))
    has_before, has_after = stretch[before] == stretch[lost], stretch[after] == stretch[lost]
    short = (after - before - 1 <= LONGEST_FILL) & (has_before | has_after)
    lost, before, after = (
        rows[short]
        for rows in (lost, np.where(has_before, before, after), np.where(has_after, after, before))
    )
    axis = times if times is not None and (np.diff(times) > 0).all() else np.arange(len(values))
    share = (
        0
        if is_discrete(values)
        else (axis[lost] - axis[before]) / np.where(after == before, np.inf, axis[after] - axis[before])
    )
    filled = values.copy()
    filled[lost] = values[before] + share * (values[after] - values[before])
    return filled, len(lost)
