"""Open every recording once, and settle what the set shares: labels, channels, units, rate and order."""

import logging
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from augment.core.text import listed
from augment.data import storage
from augment.io.readers.labelling import settle_labels
from augment.io.readers.manifest import Entry
from augment.io.readers.matching import Source, common_bearing, common_rate, match_channels
from augment.io.readers.options import Options
from augment.io.readers.recordings import read_recording
from augment.io.readers.timeline import in_time_order, join_lives

log = logging.getLogger("augment")


class Survey(NamedTuple):
    sources: list[Source]
    channels: list[str] | None
    units: list[str] | None
    rate: float | None
    bearing: str | None


def survey(entries: list[Entry], options: Options) -> Survey:
    """The options' `rate` and `rpm` serve the recordings for which neither manifest nor file gives one."""
    by_file: dict[object, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_file[entry.path, entry.channel, entry.rate].append(entry)
    sources, held = list[Source](), 0
    for own in by_file.values():
        sources.append(source := _open(own, options))
        channels = source.recording.channels
        held += sum(channel.nbytes for channel in channels)
        # Samples are kept while they are few. Each mapped file would also hold a descriptor open.
        if held > storage.IN_MEMORY_BYTES or isinstance(channels[0], np.memmap):
            source.recording = replace(source.recording, channels=[], speed=None, values=None)
    # A sensor that is dead throughout one file is still a channel, if it works in another.
    live = {name for s in sources for name in s.recording.names or [] if name not in s.recording.empty}
    every = replace(options, expected_channels=options.expected_channels or list(live))
    sources = [_open(s.entries, every) if _lacks(s, live) else s for s in sources]
    settle_labels(sources, options)
    _report(sources)
    sources = in_time_order(sources)
    if options.remaining_life:
        join_lives(sources)
    return Survey(
        sources, *match_channels(sources, options.channels), common_rate(sources), common_bearing(entries)
    )


def _open(entries: list[Entry], options: Options) -> Source:
    recording = read_recording(entries[0], options)
    usual_rpm = options.rpm if recording.rpm is None else recording.rpm
    entries = [replace(entry, rpm=usual_rpm) if entry.rpm is None else entry for entry in entries]
    rate = entries[0].rate or recording.rate or options.rate
    if recording.rate and not np.isclose(rate or 0, recording.rate, 0.01):
        recording.notes.append(
            f"the manifest's rate, {rate:g} Hz, is used, and not its own, {recording.rate:g}"
        )
    dtype = np.result_type(np.float32, *{channel.dtype for channel in recording.channels})
    return Source(entries, options, recording, rate, dtype, list(range(len(recording.channels))))


def _lacks(source: Source, live: set[str]) -> bool:
    recording = source.recording
    return (
        bool(recording.empty)
        and live != set(recording.names or [])
        and live <= {*(recording.names or []), *recording.empty}
    )


def _report(sources: list[Source]) -> None:
    """Say each thing once, however many files it holds for."""
    paths: dict[str, list[Path]] = defaultdict(list)
    for source in sources:
        missing = source.recording.missing
        for note in source.recording.notes + [f"took for missing values: {listed(missing)}"] * bool(missing):
            paths[note].append(source.entries[0].path)
    for note, own in paths.items():
        log.warning(f"{own[0]}{f' and {len(own) - 1} more' if own[1:] else ''}: {note}.")
