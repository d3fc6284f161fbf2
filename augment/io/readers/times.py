"""A table's time columns, as seconds."""

import re
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from augment.core.errors import InputError
from augment.io.readers import names
from augment.io.readers.cells import read_cells, text_in

DAY = 86_400
DATE = r"(?:\d+[-/.]\w+[-/.]\d+|\d+ [A-Za-z]{3,} \d{4}|[A-Za-z]{3,} \d+,? \d{4})"
TIME_OF_DAY = r"\d+:\d\d(:\d\d([.,]\d+)?)?"
# A count from 1970 shows its unit by its size.
EPOCH_UNITS = ((1e17, 1e-9), (1e14, 1e-6), (1e11, 1e-3), (1e9, 1.0))
# Spreadsheets count days, and a count that steps by one of these numbers of seconds is theirs.
SERIAL_DAYS, SERIAL_1970 = (32_874, 73_051), 25_569
USUAL_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1800, 3600)


class Times(NamedTuple):
    seconds: np.ndarray  # from the first row
    origin: float
    unit_known: bool = True
    dated: bool = False


def looks_like_time(column: pd.Series) -> bool:
    if column.dtype.kind in "mM":
        return True
    return column.dtype.kind == "O" and bool(re.match(f"{DATE}|{TIME_OF_DAY}", text_in(column[:1]).iloc[0]))


def read_times(columns: list[pd.Series], decimal: str) -> Times:
    """From one column, or from a date and a time of day."""
    column = columns[0]
    if column.dtype.kind == "O" and looks_like_time(column):
        cells = [text_in(own) for own in columns]
        dates = [own for own in cells if re.fullmatch(f"{DATE}( 00:00:00)?", own.iloc[0])]
        others = [own for own in cells if not any(own is date for date in dates)]
        joined = dates and others and re.match(TIME_OF_DAY, others[0].iloc[0])
        text = dates[0].str.removesuffix(" 00:00:00") + " " + others[0] if joined else (others or dates)[0]
        return _of_moments(_parsed(text.str.replace(r"(:\d\d),", r"\1.", regex=True)), column)
    if column.dtype.kind in "mM":
        return _of_moments(column, column)
    numbers = read_cells(column).values
    _require_all(np.isfinite(numbers), column)
    unit = names.seconds_in(str(column.name))
    if not unit and len(numbers) > 1 and SERIAL_DAYS[0] < numbers[0] < SERIAL_DAYS[1]:
        seconds = ((numbers - numbers[0]) * DAY).round(3)
        if np.isclose(np.abs(np.median(np.diff(seconds))), USUAL_SECONDS, 0.01).any():
            return Times(seconds, round((numbers[0] - SERIAL_1970) * DAY, 3), dated=True)
    unit = unit or next((unit for least, unit in EPOCH_UNITS if numbers[0] > least), None)
    numbers = numbers.astype(np.int64 if numbers.dtype.kind in "iu" else float)
    origin = float(numbers[0]) * (unit or 1)
    return Times((numbers - numbers[0]) * (unit or 1.0), origin, unit is not None, origin > 1e9)


def unnamed_clock(frame: pd.DataFrame) -> tuple[int, Times | None]:
    """How many of a headerless table's first columns only count or tell the time, and the time they tell."""
    first = frame.iloc[:, :4]
    if frame.shape[1] > 4 and len(frame) > 8 and all(dtype.kind in "fiu" for dtype in first.dtypes):
        parts = first.to_numpy(float)  # hours, minutes, seconds and microseconds, perhaps
        seconds = parts @ [3600, 60, 1, 1e-6]
        fits = (parts >= 0) & (parts <= [23, 59, 60, 1e6]) & (parts == parts.round())
        if fits.all() and (np.diff(seconds) > 0).mean() > 0.99:
            return 4, Times(_past_midnight(seconds - seconds[0]), seconds[0])
    if frame.shape[1] > 1 and len(frame) > 8 and first.dtypes.iloc[0].kind in "fiu":
        numbers = first.iloc[:, 0].to_numpy(float)
        if (np.diff(numbers) == 1).all():
            return 1, None
        if is_even(numbers):
            return 1, read_times([first.iloc[:, 0]], ".")
    return 0, None


def is_even(numbers: np.ndarray) -> bool:
    """Whether a column nearly always rises by about the same step, as a time does and a reading does not."""
    steps = np.diff(numbers.astype(float))
    return (
        len(steps) > 0
        and (steps > 0).mean() > 0.9
        and np.isclose(steps, np.median(steps), 0.3, 0).mean() > 0.8
    )


def _parsed(text: pd.Series) -> pd.Series:
    if re.fullmatch(TIME_OF_DAY, text.iloc[0]):
        return pd.to_timedelta(text.where(text.str.count(":") == 2, text + ":00"), errors="coerce")
    if re.match(r"\d{4}-\d", text.iloc[0]):
        iso = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        if iso.notna().iloc[0]:
            return iso
    with warnings.catch_warnings(action="ignore"):  # pandas warns when it overrules `dayfirst`.
        orders = (False,) if re.match(r"\d{4}", text.iloc[0]) else (True, False)
        readings = [pd.to_datetime(text, dayfirst=first, utc=True, errors="coerce") for first in orders]
    valid = [own for own in readings if own.notna().all()]
    if len(valid) == 2 and not valid[0].diff().equals(valid[1].diff()):
        raise InputError(
            f"'{text.iloc[0]}' could have the day or the month first; write dates like 2024-01-31"
        )
    return max(readings, key=lambda own: own.notna().sum())


def _of_moments(moments: pd.Series, column: pd.Series) -> Times:
    _require_all(moments.notna().to_numpy(), column)
    first = moments.iloc[0]
    seconds = (moments - first).dt.total_seconds().to_numpy()
    if moments.dtype.kind == "m":
        return Times(_past_midnight(seconds), first.total_seconds())
    return Times(seconds, first.timestamp(), dated=True)


def _past_midnight(seconds: np.ndarray) -> np.ndarray:
    return seconds + DAY * np.cumsum(np.diff(seconds, prepend=0) < -DAY / 2)


def _require_all(valid: np.ndarray, column: pd.Series) -> None:
    if not valid.all():
        row = int(valid.argmin())
        raise InputError(
            f"{column.attrs.get('row', 'row')} {column.index[row]}: '{text_in(column).iloc[row]}' in "
            f"{column.name} is not a time like the others; mend it, or remove the row"
        )
