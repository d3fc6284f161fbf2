"""A table's time columns, as seconds."""

import re
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from augment.core.errors import InputError
from augment.io.readers.clocks import is_even, usual_step
from augment.io.readers.logs import Origin
from augment.io.readers.roles import SECONDS, unit_size
from augment.io.readers.tables.cells import read_cells, text_in

DAY = 86_400
DATE = r"(?:\d+[-/.]\w+[-/.]\d+|\d+ [A-Za-z]{3,} \d{4}|[A-Za-z]{3,} \d+,? \d{4})"
TIME_OF_DAY = r"\d+:\d\d(:\d\d([.,]\d+)?)?"
OFFSET = r"([-+])(\d\d):?(\d\d)?$"
ZONE = rf":\d\d([.,]\d+)? ?(Z$|UTC$|{OFFSET})"
# A count from 1970 shows its unit by its size.
EPOCH_UNITS = ((1e17, 1e-9), (1e14, 1e-6), (1e11, 1e-3), (1e9, 1.0))
# Spreadsheets count days, and a count that steps by one of these numbers of seconds is theirs.
SERIAL_DAYS, SERIAL_1970 = (32_874, 73_051), 25_569
USUAL_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1800, 3600)


class Times(NamedTuple):
    seconds: np.ndarray  # from the first row
    origin: Origin
    unit_known: bool = True

    def at(self, rows: np.ndarray) -> Times:
        first = self.seconds[rows[0]]
        return Times(
            self.seconds[rows] - first,
            self.origin._replace(seconds=self.origin.seconds + first),
            self.unit_known,
        )

    def at_rate(self, rate: float) -> Times:
        """Times in no stated unit count in the one that agrees best with the rate."""
        if self.unit_known or (step := usual_step(self.seconds)) == np.inf:
            return self
        rows = 1 / (np.diff(self.seconds) != 0).mean()  # that share a time
        unit = next((u for u in SECONDS.values() if 0.5 < step * u * rate / rows < 2), 1 / (step * rate))
        return Times(self.seconds * unit, Origin(self.origin.seconds * unit))


def looks_like_time(column: pd.Series) -> bool:
    if column.dtype.kind in "mM":
        return True
    return column.dtype.kind == "O" and bool(re.match(f"{DATE}|{TIME_OF_DAY}", text_in(column[:1]).iloc[0]))


def read_times(columns: list[pd.Series]) -> Times:
    """From one column, or from a date and a time of day."""
    column = columns[0]
    if column.dtype.kind in "mM":
        zoned = getattr(column.dtype, "tz", None) is not None
        offsets = (
            (column.dt.tz_localize(None) - column.dt.tz_convert(None)).dt.total_seconds() if zoned else None
        )
        return _of_moments(column, column, offsets)
    if not looks_like_time(column):
        return _of_numbers(column)
    cells = [text_in(own) for own in columns]
    dates = [own for own in cells if own[:: len(own) // 7 + 1].str.fullmatch(f"{DATE}( 00:00:00)?").all()]
    others = [own for own in cells if not any(own is date for date in dates)]
    joined = dates and others and re.match(TIME_OF_DAY, others[0].iloc[0])
    text = dates[0].str.removesuffix(" 00:00:00") + " " + others[0] if joined else (others or dates)[0]
    moments, assumed = _parsed(text.str.replace(r"(:\d\d),", r"\1.", regex=True))
    times = _of_moments(moments, column, _utc_offsets(text))
    return times._replace(origin=times.origin._replace(day_first_assumed=assumed))


def _of_numbers(column: pd.Series) -> Times:
    numbers = read_cells(column).values
    _require_all(np.isfinite(numbers), column)
    unit = unit_size(str(column.name), "time")
    if not unit and len(numbers) > 1 and SERIAL_DAYS[0] < numbers[0] < SERIAL_DAYS[1]:
        seconds = ((numbers - numbers[0]) * DAY).round(3)
        if np.isclose(usual_step(np.unique(seconds)), USUAL_SECONDS, 0.01).any():
            return Times(seconds, Origin(round((numbers[0] - SERIAL_1970) * DAY, 3), 0))
    unit = unit or next((unit for least, unit in EPOCH_UNITS if numbers[0] > least), None)
    numbers = numbers.astype(np.int64 if numbers.dtype.kind in "iu" else float)
    return Times(
        (numbers - numbers[0]) * float(unit or 1),
        Origin.of_count(float(numbers[0]) * (unit or 1)),
        unit is not None,
    )


def unnamed_clock(frame: pd.DataFrame) -> tuple[int, Times | None]:
    """How many of a headerless table's first columns only count or tell the time, and the time they tell."""
    first = frame.iloc[:, :4]
    if frame.shape[1] > 4 and len(frame) > 8 and all(dtype.kind in "fiu" for dtype in first.dtypes):
        parts = first.to_numpy(float)  # hours, minutes, seconds and microseconds, perhaps
        seconds = parts @ [3600, 60, 1, 1e-6]
        fits = (parts >= 0) & (parts <= [23, 59, 60, 1e6]) & (parts == parts.round())
        if fits.all() and (np.diff(seconds) > 0).mean() > 0.99:
            return 4, Times(_past_midnight(seconds - seconds[0]), Origin(seconds[0]))
    if frame.shape[1] > 1 and len(frame) > 8 and first.dtypes.iloc[0].kind in "fiu":
        numbers = first.iloc[:, 0].to_numpy(float)
        if (np.diff(numbers) == 1).all():
            return 1, None
        if is_even(numbers):
            return 1, read_times([first.iloc[:, 0]])
    return 0, None


def _parsed(text: pd.Series) -> tuple[pd.Series, bool]:
    """The moments, and whether the order of day and month had to be assumed."""
    if re.fullmatch(TIME_OF_DAY, text.iloc[0]):
        return pd.to_timedelta(text.where(text.str.count(":") == 2, text + ":00"), errors="coerce"), False
    if re.match(r"\d{4}-\d", text.iloc[0]):
        iso = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        if iso.notna().iloc[0]:
            return iso, False
    with warnings.catch_warnings(action="ignore"):  # pandas warns when it overrules `dayfirst`.
        orders = (False,) if re.match(r"\d{4}", text.iloc[0]) else (True, False)
        readings = [pd.to_datetime(text, dayfirst=first, utc=True, errors="coerce") for first in orders]
    # No country writes the month first with dots.
    in_doubt = (
        all(own.notna().all() for own in readings)
        and not readings[0].equals(readings[-1])
        and not re.match(r"\d+\.", text.iloc[0])
    )
    if in_doubt and not readings[0].diff().equals(readings[1].diff()):
        raise InputError(
            f"'{text.iloc[0]}' could have the day or the month first; write dates like 2024-01-31"
        )
    return max(readings, key=lambda own: own.notna().sum()), in_doubt


def _utc_offsets(text: pd.Series) -> pd.Series | None:
    if not re.search(ZONE, text.iloc[0]):
        return None
    rows, endings = pd.factorize(text.str[-6:])
    sign, hours, minutes = (part for _, part in pd.Series(endings).str.extract(OFFSET).items())
    offsets = np.where(sign == "-", -60, 60) * (
        60 * hours.astype(float).fillna(0) + minutes.astype(float).fillna(0)
    )
    return offsets.iloc[rows]


def _of_moments(moments: pd.Series, column: pd.Series, utc_offsets: pd.Series | None) -> Times:
    _require_all(moments.notna().to_numpy(), column)
    first = moments.iloc[0]
    seconds = (moments - first).dt.total_seconds().to_numpy()
    if moments.dtype.kind == "m":
        return Times(_past_midnight(seconds), Origin(first.total_seconds()))
    if utc_offsets is None:
        return Times(seconds, Origin(first.timestamp(), 0))
    offsets = pd.Series(utc_offsets.to_numpy(), first.timestamp() + seconds).sort_index()
    return Times(seconds, Origin(first.timestamp(), 0, tuple(offsets[offsets.diff() != 0].items())))


def _past_midnight(seconds: np.ndarray) -> np.ndarray:
    return seconds + DAY * np.cumsum(np.diff(seconds, prepend=0) < -DAY / 2)


def _require_all(valid: np.ndarray, column: pd.Series) -> None:
    if not valid.all():
        row = int(valid.argmin())
        raise InputError(
            f"{column.attrs.get('row', 'row')} {column.index[row]}: '{text_in(column).iloc[row]}' in "
            f"{column.name} is not a time like the others; mend it, or remove the row"
        )
