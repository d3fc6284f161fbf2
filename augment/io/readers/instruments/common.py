"""What the instruments' formats share."""

import gc
import io
import logging
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from augment.core.errors import InputError
from augment.core.text import listed
from augment.io.readers.logs import Signal
from augment.io.readers.roles import SECONDS, has_role

CUT_OFF = "is cut off before its end; copy or export it again"


def seconds_per(unit: str, axis: str = "") -> float | None:
    """The seconds in the unit of an axis. None if it measures something else, such as frequency or angle."""
    unit = unit.strip(" []()").lower()
    if not unit or unit in ("none", "time"):
        return None if has_role(axis, "other axis") else 1.0
    return SECONDS.get(unit)


def require_time_records(signals: list[Signal], others: list[str], otherwise: str) -> list[str]:
    """`others` describes the channels that run along another axis. Returns a note on them."""
    if not signals:
        found = (
            f"{listed(others, 3)}: a spectrum or the like, along frequency, angle or another axis"
            if others
            else otherwise
        )
        raise InputError(f"holds no time record, only {found}; export the signals against time")
    return [f"passed over {listed(others)}, whose axis is not time"] if others else []


def distinct_names(*choices: list[str]) -> list[str]:
    """For each channel, the first of its names that no other has, or else its last with a number."""
    counts, seen, names = [Counter(own) for own in choices], Counter[str](), []
    for own in zip(*choices, strict=True):
        seen[own[-1]] += 1
        unique = (name for name, count in zip(own, counts, strict=True) if name and count[name] == 1)
        names.append(next(unique, f"{own[-1]} #{seen[own[-1]]}"))
    return names


def quietly(read: Callable[[], Any]) -> Any:
    """These libraries log and print tracebacks on a damaged file, even as its half-open reader is collected."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            try:
                return read()
            except Exception as error:
                failure = error.with_traceback(None)
                failure.__context__ = None
            gc.collect()
    finally:
        logging.disable(before)
    raise failure
