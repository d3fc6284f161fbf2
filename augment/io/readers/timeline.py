"""When each recording started, and which recordings are snapshots of one machine."""

import logging
import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from augment.core.errors import InputError
from augment.core.text import counted
from augment.io.readers.matching import Source

DAY = 86_400
NAMED_TIME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-._ ]?)(\d\d)\2(\d\d)"
    r"(?:[-._ T/]{0,3}(\d\d)[-._:h]?(\d\d)(?:[-._:m]?(\d\d)(?:\d{3})?)?)?(?!\d)"
)
UNIX_TIME = re.compile(r"(?<![^\W_])(1[2-9]\d{8})(\d{3})?(?![^\W_])")
SNAPSHOT_SHARE = 0.1  # Files that cover less of their period than this are snapshots, and not whole logs.

log = logging.getLogger("augment")


class Start(NamedTuple):
    seconds: float
    dated: bool
    stated: bool = False  # by the user, in a manifest or a file's name


def time_in_name(path: Path) -> float | None:
    """Unix seconds, from the file's name, or from its folder's date and its own time of day.

    >>> time_in_name(Path("1970.01.02.00.00.10")), time_in_name(Path("pump_19700102T0001.csv"))
    (86410.0, 86460.0)
    """
    in_folder = NAMED_TIME.search(f"{path.parent.name}/{path.name}")
    for match in [*NAMED_TIME.finditer(path.name), *([in_folder] if in_folder and in_folder[7] else [])]:
        year, month, day, hour, minute, second = (int(n or 0) for n in match.group(1, 3, 4, 5, 6, 7))
        if match.string == path.name or "/" in match[0]:
            with suppress(ValueError):
                return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    unix = UNIX_TIME.search(path.name)
    return int(unix[1]) + int(unix[2] or 0) / 1000 if unix else None


def start_of(source: Source) -> Start:
    """A manifest's time comes first, then dates within the file, then its name, then its elapsed seconds."""
    entry, origin = source.entries[0], source.recording.origin
    if entry.time is not None:
        return Start(entry.time.value, entry.time.unit == "date", stated=True)
    named = time_in_name(entry.path)
    if named is None or (origin.epoch is not None and not origin.day_first_assumed):
        return Start((origin.epoch or 0) + origin.seconds, origin.epoch is not None, stated=named is not None)
    known_hour = named % DAY == 0 and (origin.day_first_assumed or origin.seconds < DAY)
    return Start(named + origin.seconds % DAY * known_hour, dated=True, stated=True)


def in_time_order(sources: list[Source]) -> list[Source]:
    """Sort each folder or group by time. A manifest with no times keeps its own order."""
    ordered = list(sources)
    for places in _series(sources).values():
        own = [sources[place] for place in places]
        if all(
            source.entries[0].time or (source.entries[0].in_folder and _has_sure_date(source))
            for source in own
        ):
            for place, source in zip(places, sorted(own, key=start_of), strict=True):
                ordered[place] = source
    return ordered


def join_lives(sources: list[Source]) -> None:
    """Give the snapshots of one folder or group the end of the last one as the time of their failure."""
    for name, places in _series(sources).items():
        own = [sources[place] for place in places]
        if _are_snapshots(own):
            failure = max(start_of(source).seconds + source.duration for source in own)
            for source in own:
                source.failure, source.life = failure, name
            log.info(f"{name}: its {counted(len(own), 'snapshot')} are one life, which ends with the last.")


def _has_sure_date(source: Source) -> bool:
    start = start_of(source)
    return start.dated and (start.stated or not source.recording.origin.day_first_assumed)


def _series(sources: list[Source]) -> dict[str, list[int]]:
    series = defaultdict(list)
    for place, source in enumerate(sources):
        entry = source.entries[0]
        folder = entry.name.rpartition("/")[0] or entry.path.resolve().parent.name
        series[entry.group or folder].append(place)
    return series


def _are_snapshots(sources: list[Source]) -> bool:
    starts = [start_of(source) for source in sources]
    if len(sources) < 2 or any(stretch.run for source in sources for stretch in source.recording.stretches):
        return False
    if len({start.dated for start in starts}) > 1:
        return False
    spans = [(start.seconds, start.seconds + s.duration) for start, s in zip(starts, sources, strict=True)]
    in_turn = all(this[0] < later[0] >= this[1] for this, later in pairwise(sorted(spans)))
    stated = all(start.stated for start in starts)
    if not (stated or starts[0].dated):  # Clocks with no date may pass midnight, or each start anywhere.
        in_turn &= spans == sorted(spans)
    sparse = sum(end - start for start, end in spans) < SNAPSHOT_SHARE * (max(spans)[1] - min(spans)[0])
    if sparse and not in_turn:
        raise InputError(
            f"{sources[0].entries[0].path}: the snapshots beside it do not follow each other in time; give each "
            "machine a folder, or list them in a manifest with the columns group and time"
        )
    return in_turn and (sparse or stated or bool(sources[0].entries[0].group))
