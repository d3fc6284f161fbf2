"""Cut recordings into windows, one file at a time."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence, Sized
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from augment.core.errors import InputError
from augment.core.text import counted, listed
from augment.data import storage
from augment.data.labels import label_key, settled_labels, typed
from augment.data.windows import Windows
from augment.generators.samples import stack_columns
from augment.io.readers.clocks import is_discrete
from augment.io.readers.manifest import Entry
from augment.io.readers.matching import Source, common_bearing, common_rate, match_channels
from augment.io.readers.missing import note_missing
from augment.io.readers.options import Options
from augment.io.readers.recordings import Recording, read_recording
from augment.io.readers.resampling import resampled
from augment.io.readers.spans import (
    Span,
    choose_window,
    lagged_hop,
    spans_of,
    unlabelled_spans,
    window_starts,
)
from augment.io.readers.timeline import in_time_order, join_lives, start_of
from augment.io.readers.values import samples_left

log = logging.getLogger("augment")


class Cut(NamedTuple):
    """The windows that one span gave."""

    span: Span
    starts: np.ndarray
    rpm: np.ndarray
    values: np.ndarray | None
    times: np.ndarray


def cut_windows(entries: list[Entry], options: Options) -> Windows:
    """The options' `rate` and `rpm` serve the recordings for which neither manifest nor file gives one."""
    sources = in_time_order(_survey(entries, options))
    if options.remaining_life:
        join_lives(sources)
    names, units = match_channels(sources, options.channels)
    rate = common_rate(sources)
    spans = [_wanted_spans(source, rate, options) for source in sources]
    if not any(spans):
        raise InputError(
            f"{entries[0].path}: has no {'un' * options.unlabelled}labelled samples; check the labels"
        )
    if (window := options.window_at(rate)) is None:
        window = choose_window(sources, spans, rate, lagged=options.wants_values)
        log.info(f"Windows have {window:,} samples (chosen; --window overrides it).")
    hop = options.hop or (lagged_hop(window) if options.wants_values else window)
    starts = [[window_starts(span, own, window, hop) for span in own] for own in spans]
    if not options.unlabelled:
        _require_room(spans, starts, window)
    count, dtype = sum(len(s) for own in starts for s in own), np.result_type(*(s.dtype for s in sources))
    X, cuts, filled = storage.allocate((count, len(sources[0].order), window), dtype), list[Cut](), 0
    dated = any(start_of(source).dated for source in sources)
    for source, own_spans, own_starts in zip(sources, spans, starts, strict=True):
        own_cuts = _fill(X[filled:], source, own_spans, own_starts, options)
        if dated and not start_of(source).dated:
            own_cuts = [cut._replace(times=cut.times * np.nan) for cut in own_cuts]
        cuts, filled = cuts + own_cuts, filled + sum(len(cut.starts) for cut in own_cuts)
    _require_every_class(
        [(cut.span, cut.starts) for cut in cuts], "holds NaN or an infinite value; fill the gaps"
    )
    parts = _per_window([cut for cut in cuts if len(cut.starts)], entries)
    if options.remaining_life:
        unit = "seconds, or steps of a time column that has no unit" if rate else "samples"
        log.info(f"Each run is taken to end in failure. Remaining life is in {unit}.")
    whole: dict[str, Any] = {
        "channels": names,
        "units": units,
        "rate": rate,
        "bearing": common_bearing(entries),
    }
    if parts["time"] is not None:
        whole["dated"] = dated
    return options.kind_of_set(storage.frozen(X[:filled]), **parts, **whole)


def _survey(entries: list[Entry], options: Options) -> list[Source]:
    """Open each file once. Samples are kept while they are few, and read again later otherwise."""
    by_file: dict[object, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_file[entry.path, entry.channel, entry.rate].append(entry)
    sources, held, notes = [], 0, defaultdict(list)
    for own in by_file.values():
        recording = read_recording(own[0], options)
        speeds = ((entry.rpm, recording.rpm, options.rpm) for entry in own)
        own = [
            replace(e, rpm=next((v for v in s if v is not None), None))
            for e, s in zip(own, speeds, strict=True)
        ]
        rate, channels = own[0].rate or recording.rate or options.rate, recording.channels
        if recording.rate and not np.isclose(rate or 0, recording.rate, 0.01):
            recording.notes.append(
                f"the manifest's rate, {rate:g} Hz, is used, and not its own, {recording.rate:g}"
            )
        for note in recording.notes:
            notes[note].append(own[0].path)
        held += sum(channel.nbytes for channel in channels)
        # Each mapped file would also hold a descriptor open.
        if held > storage.IN_MEMORY_BYTES or isinstance(channels[0], np.memmap):
            recording = replace(recording, channels=[], speed=None, values=None)
        sources.append(
            Source(own, recording, rate, np.result_type(np.float32, *channels), list(range(len(channels))))
        )
    live = {name for s in sources for name in s.recording.names or [] if name not in s.recording.empty}
    if not options.expected_channels and any(live & set(s.recording.empty) for s in sources):
        return _survey(entries, replace(options, expected_channels=tuple(live)))
    for note, paths in notes.items():
        log.warning(f"{paths[0]}{f' and {len(paths) - 1} more' if paths[1:] else ''}: {note}.")
    return sources


def _wanted_spans(source: Source, rate: float | None, options: Options) -> list[Span]:
    spans = spans_of(source, rate)
    rest = unlabelled_spans(spans, source)
    if options.unlabelled:
        return rest
    if samples := sum(span.stop - span.first for span in rest):
        log.info(f"{source.entries[0].path}: {samples:,} samples have no label, and give no windows.")
    return [span for span in spans if span.label != ""]


def _require_room(spans: list[list[Span]], starts: list[list[range]], window: int) -> None:
    pairs = [list(zip(*own, strict=True)) for own in zip(spans, starts, strict=True)]
    for own in filter(None, pairs):
        path, short = (
            own[0][0].entry.path,
            [span for span, s in own if not len(s) and not span.entry.is_event],
        )
        if not any(len(s) for _, s in own) and (longest := max(span.room for span, _ in own)) < window:
            unbroken = " at most between pauses and changes of label or run" if own[1:] and short else ""
            raise InputError(
                f"{path}: has {longest} samples{unbroken}, fewer than one window of {window}; lower --window"
            )
        if short:
            counts = Counter("unlabelled" if span.label is None else span.label for span in short)
            which = listed([f"{count} of {label}" for label, count in counts.items()])
            log.warning(f"{path}: left out {counted(len(short), 'stretch')} shorter than a window ({which}).")
    everything = [pair for own in pairs for pair in own]
    if len({span.label is None for span, _ in everything}) > 1:
        path = next(span.entry.path for span, _ in everything if span.label is None)
        raise InputError(f"{path}: has no labels, though other files do; add a label column, or move it away")
    _require_every_class(
        everything, f"would cross a pause or a change of label; lower --window from {window}"
    )


def _require_every_class(pairs: Sequence[tuple[Span, Sized]], cause: str) -> None:
    kept = {label_key(span.label or "") for span, starts in pairs if len(starts)}
    for span, _ in pairs:
        if label_key(span.label or "") not in kept:
            raise InputError(
                f"{span.entry.path}: every window{f' of class {span.label}' if span.label else ''} {cause}"
            )


def _fill(
    X: np.ndarray, source: Source, spans: list[Span], starts: list[range], options: Options
) -> list[Cut]:
    """Write the windows that have no missing value to the start of X."""
    recording = source.recording if source.recording.channels else read_recording(source.entries[0], options)
    channels, window = [recording.channels[place] for place in source.order], X.shape[-1]
    held = [bool(spans) and spans[0].ratio != 1 and is_discrete(channel) for channel in channels]
    cuts, filled = [], 0
    for span, own in zip(spans, starts, strict=True):
        stretch = [channel[span.stretch.first : span.stretch.stop] for channel in channels]
        # What lies between windows is read too, as is what resampling drops.
        size = max(
            int(storage.BATCH_VALUES * min(float(span.ratio), 1)) // (len(channels) * max(window, own.step)),
            1,
        )
        kept = np.zeros(len(own), bool)
        for row in range(0, len(own), size):
            windows = _windows_at(own[row : row + size], window, stretch, span.ratio, held)
            kept[row : row + size] = whole = np.isfinite(windows).all((1, 2)) | options.keeps_missing
            X[filled : filled + whole.sum()] = windows[whole]
            filled += int(whole.sum())
            storage.release(X)
            storage.release(channels[0])
        places = own.start + own.step * np.flatnonzero(kept)
        start, period = start_of(source), 1 / (source.rate * span.ratio) if source.rate else 0.0
        times = start.seconds + source.seconds_to(span.stretch) + places * period
        if source.failure is None:
            values = _values(span, places + window - 1, recording, source.rate, options)
        else:
            values = np.clip(source.failure - times - (window - 1) * period, 0, options.life_cap)
            span = replace(span, entry=replace(span.entry, group=source.life))
        times = times if source.rate or start.stated or start.dated else times * np.nan
        cuts.append(Cut(span, places, _speeds(span, places, window, recording), values, times))
    path, planned = source.entries[0].path, sum(map(len, starts))
    if planned and not filled:
        channel = next(place for place, values in enumerate(channels) if not np.isfinite(values).all())
        raise InputError(
            f"{path}: NaN or an infinite value at sample {np.isfinite(channels[channel]).argmin()} of channel "
            f"{channel}, and in every window; fill the gaps, lower --window, or choose other --channels"
        )
    note_missing(path, planned - filled, planned)
    _name_dropped_events(cuts)
    _note_missed_values(path, recording, cuts)
    return cuts


def _windows_at(
    starts: range, window: int, channels: list[np.ndarray], ratio: Fraction, held: list[bool]
) -> np.ndarray:
    pairs = zip(channels, held, strict=True)
    samples = np.stack([resampled(own, ratio, starts[0], starts[-1] + window, held=h) for own, h in pairs])
    return np.lib.stride_tricks.sliding_window_view(samples, window, 1)[:, :: starts.step].swapaxes(0, 1)


def _speeds(span: Span, starts: np.ndarray, window: int, recording: Recording) -> np.ndarray:
    """A speed that the log records comes before one for the whole file."""
    rpm = np.full(len(starts), np.nan if span.entry.rpm is None else span.entry.rpm)
    if recording.speed is None:
        return rpm
    length = max(int(window / span.ratio), 1)
    firsts = span.stretch.first + (starts / float(span.ratio)).astype(int)
    logged = np.abs([recording.speed[first : first + length].mean(dtype=float) for first in firsts])
    return np.where(np.isfinite(logged), logged, rpm)


def _values(
    span: Span, ends: np.ndarray, recording: Recording, rate: float | None, options: Options
) -> np.ndarray | None:
    """At the windows' last samples. Life counts running time, without pauses."""
    places = span.stretch.first + ends * span.ratio.denominator // span.ratio.numerator
    if options.remaining_life:
        life = samples_left(places, span.stretch, recording.stretches) / (rate or 1)
        return np.minimum(life, options.life_cap or np.inf)
    return None if recording.values is None else recording.values[places]


def _note_missed_values(path: Path, recording: Recording, cuts: list[Cut]) -> None:
    if recording.values is None or recording.window:
        return
    total = np.isfinite(recording.values).sum()
    used = sum(np.isfinite(cut.values).sum() for cut in cuts if cut.values is not None)
    if used < total / 2:
        log.warning(
            f"{path}: only {used:,} of {total:,} values lie at the end of a window; lower --hop or --window."
        )


def _name_dropped_events(cuts: list[Cut]) -> None:
    served = {id(cut.span.entry) for cut in cuts if len(cut.starts)}
    for entry in {id(cut.span.entry): cut.span.entry for cut in cuts}.values():
        if entry.is_event and id(entry) not in served:
            log.warning(
                f"{entry.path}: dropped the event '{entry.label}' at {entry.start or 0:.12g}, as each window of it "
                "would hold a pause or a missing value."
            )


def _per_window(cuts: list[Cut], entries: list[Entry]) -> dict[str, Any]:
    spans, counts = [cut.span for cut in cuts], [len(cut.starts) for cut in cuts]
    if not cuts:
        raise InputError(f"{entries[0].path}: has no unlabelled stretch as long as a window; lower --window")

    def group(span: Span) -> str:
        run = f"{span.entry.name}:{span.stretch.run}" if span.stretch.run else span.entry.name
        return span.entry.group or span.stretch.group or run

    rpm, labels = np.concatenate([cut.rpm for cut in cuts]), np.array([str(span.label) for span in spans])
    times = np.concatenate([cut.times for cut in cuts])
    values = stack_columns([{} if cut.values is None else {"value": cut.values} for cut in cuts], counts)
    return values | {
        "y": None if spans[0].label is None else settled_labels(labels).repeat(counts),
        "group": np.repeat([group(span) for span in spans], counts),
        "recording": np.repeat([span.entry.name for span in spans], counts),
        "start": np.concatenate([cut.starts + int(cut.span.stretch.first * cut.span.ratio) for cut in cuts]),
        "time": None if np.isnan(times).all() else times,
        "rpm": None if np.isnan(rpm).all() else rpm,
        "meta": {
            name: typed(np.array([s.entry.meta[name] for s in spans])).repeat(counts)
            for name in entries[0].meta
        },
    }
