"""What the lines above a table state: its rate, and when it started."""

import re
from typing import NamedTuple

import pandas as pd

from augment.core.errors import InputError
from augment.io.readers.clocks import round_rate
from augment.io.readers.roles import (
    has_role,
    key,
    unit_size,
)
from augment.io.readers.tables.header import Row

# `Sampling rate: 25.6 kHz`, or `Delta_X` with a value for each channel.
SETTING = re.compile(
    r"\W*([a-z _]+?(?: ?[\[(][^\])]*[\])])?)[\s:=]+((?:\d[\d.,]*(?:e[-+]?\d+)?\s*)+)([a-zµ/]*)\s*"
)
DATE = re.compile(
    r"(?:start ?)?(?:date|time|date ?time)\W+(\d{4})[-/](\d\d)[-/](\d\d)(?:[ t](\d\d:\d\d:\d\d(?:\.\d+)?))?\s*"
)
TIME = re.compile(r"(?:start ?)?time\W+(\d\d:\d\d:\d\d(?:[.,]\d{1,6})?)\d*\s*")


class Settings(NamedTuple):
    rates: dict[str, float]  # by the setting that gives each
    epoch: float | None = None


def read_settings(rows: list[Row]) -> Settings:
    lines = [" ".join(dict.fromkeys(row)).lower().lstrip("# ") for row in rows]
    if axis := next(
        (
            row[1]
            for row in rows
            if key(row[0]) == "xdimension" and row[1:] and has_role(row[1], "other axis")
        ),
        None,
    ):
        raise InputError(f"holds no time record, as its axis is {axis}; export the signals against time")
    rates = {}
    for name, numbers, unit in (match.groups() for line in lines if (match := SETTING.fullmatch(line))):
        name = f"{name} [{unit}]" if unit else name
        for place, number in enumerate(dict.fromkeys(numbers.split())):
            if rate := _rate(name, number):
                rates[name + f" {place + 1}" * bool(place)] = rate
    return Settings(rates, _epoch(lines))


def _rate(name: str, number: str) -> float | None:
    if not re.fullmatch(r"\d+([.,]\d+)?(e[-+]?\d+)?", number) or not (
        value := float(number.replace(",", "."))
    ):
        return None
    if has_role(name, "rate"):
        size = unit_size(name, "rate") or 1
        return (
            None if size == 1 and re.fullmatch(r"[1-9]\d*[.,]\d{3}", number) else value * size
        )  # Thousands?
    if not has_role(name, "interval"):
        return None
    digits = len(re.sub(r"e.*|\D", "", number).lstrip("0"))
    return round_rate(1 / (value * (unit_size(name, "interval") or 1)), 10.0 ** -max(digits, 3) * 5)


def _epoch(lines: list[str]) -> float | None:
    """The last date and time of day, as a block's own follow those of the file."""
    dates = [match for line in lines if (match := DATE.fullmatch(line))]
    times = [match[1] for line in lines if (match := TIME.fullmatch(line))]
    if not dates or not (time := dates[-1][4] or (times and times[-1].replace(",", "."))):
        return None
    moment = pd.to_datetime("-".join(dates[-1].group(1, 2, 3)) + f" {time}", errors="coerce")
    return None if pd.isna(moment) else moment.timestamp()
