"""National Instruments' TDMS files."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.core.files import import_extra
from augment.data.storage import require_memory
from augment.io.readers.clocks import round_rate
from augment.io.readers.instruments.common import CUT_OFF, quietly, require_time_records, seconds_per
from augment.io.readers.logs import Log, Origin, Signal
from augment.io.readers.options import Options
from augment.io.readers.roles import has_role, key, stem_and_unit

UNIX_EPOCH, SECOND = np.datetime64(0, "us"), np.timedelta64(1, "s")


def read(path: Path, options: Options) -> Log:
    require_memory(4 * path.stat().st_size)
    library = import_extra("nptdms", "tdms")
    file = quietly(lambda: library.TdmsFile.read(path))
    if file.file_status.incomplete_final_segment:
        raise InputError(CUT_OFF)
    channels = [channel for group in file.groups() for channel in group.channels() if len(channel)]
    clocks = {(c.group_name, len(c)): c for c in reversed(channels) if _is_clock(c)}
    channels = [channel for channel in channels if channel.dtype.kind in "fiub" and not _is_clock(channel)]
    timed = [(channel, clocks.get((channel.group_name, len(channel)))) for channel in channels]
    dates = [date for pair in timed if (date := _start_date(*pair)) is not None]
    # LabVIEW counts from 1904, so a date near then is a relative time, which says nothing beside real ones.
    first = min([date for date in dates if date > UNIX_EPOCH] or dates, default=None)
    several, signals, others = len({channel.group_name for channel in channels}) > 1, [], []
    for channel, clock in timed:
        facts, date = channel.properties, _start_date(channel, clock)
        name = f"{channel.group_name}/{channel.name}" if several else channel.name
        signal = Signal(name, channel[:], facts.get("unit_string", ""))
        start = 0.0 if date is None or first is None else max(float((date - first) / SECOND), 0)
        if clock is not None:
            dated = clock.dtype.kind == "M"
            signals.append(
                replace(
                    signal, times=(clock[:] - first) / SECOND if dated else start + clock[:] * _unit(clock)
                )
            )
        elif size := seconds_per(facts.get("wf_xunit_string", ""), facts.get("wf_xname", "")):
            step, start = (
                facts.get("wf_increment", 0) * size,
                start + facts.get("wf_start_offset", 0.0) * size,
            )
            signals.append(replace(signal, rate=round_rate(1 / step) if step else None, start=start))
        else:
            others.append(f"{name} against {facts.get('wf_xunit_string') or facts['wf_xname']}")
    notes = require_time_records(signals, others, "text")
    zero = min(signal.start if signal.times is None else signal.times[0] for signal in signals)
    signals = [
        replace(s, start=s.start - zero) if s.times is None else replace(s, times=s.times - zero)
        for s in signals
    ]
    origin = (
        Origin()
        if first is None or first <= UNIX_EPOCH
        else Origin(0, (first - UNIX_EPOCH) / SECOND + zero, ((0, 0),))
    )
    return Log(signals, origin=origin, unrelated=several, notes=notes)


def _is_clock(channel: Any) -> bool:
    named = has_role(channel.name, "time") and key(channel.name) != "t"
    return channel.dtype.kind == "M" or (channel.dtype.kind in "fiu" and named and _unit(channel) is not None)


def _unit(clock: Any) -> float | None:
    return seconds_per(clock.properties.get("unit_string") or stem_and_unit(clock.name, "time")[1])


def _start_date(channel: Any, clock: Any) -> np.datetime64 | None:
    date = (
        clock[0] if clock is not None and clock.dtype.kind == "M" else channel.properties.get("wf_start_time")
    )
    return date if isinstance(date, np.datetime64) else None
