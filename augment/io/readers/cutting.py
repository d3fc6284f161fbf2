"""Cut recordings into windows, one file at a time."""

import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from augment.core.errors import InputError
from augment.data import storage
from augment.data.labels import settled_labels, typed
from augment.data.windows import Windows
from augment.generators.samples import stack_columns
from augment.io.readers import coverage
from augment.io.readers.clocks import is_discrete
from augment.io.readers.matching import Source
from augment.io.readers.options import Options
from augment.io.readers.recordings import Recording
from augment.io.readers.resampling import resampled
from augment.io.readers.spans import (
    Span,
    choose_window,
    lagged_hop,
    spans_of,
    unlabelled_spans,
    window_starts,
)
from augment.io.readers.survey import Survey
from augment.io.readers.timeline import start_of
from augment.io.readers.values import samples_left

log = logging.getLogger("augment")


class Cut(NamedTuple):
    """The windows that one span gave."""

    source: Source
    span: Span
    starts: np.ndarray
    rpm: np.ndarray
    times: np.ndarray
    values: np.ndarray | None


def cut_windows(survey: Survey, options: Options) -> Windows:
    sources, rate = survey.sources, survey.rate
    spans = [_labelled_spans(source, rate) for source in sources]
    if not any(spans):
        raise InputError(f"{sources[0].entries[0].path}: has no labelled samples; check the labels")
    if (window := options.window_at(rate)) is None:
        window = choose_window(sources, spans, rate, lagged=options.wants_values)
        log.info(f"Windows have {window:,} samples (chosen; --window overrides it).")
    placed = _place(spans, window, options)
    coverage.require_room(placed, window)
    X, cuts = _copy(survey, placed, window, options, report=True)
    coverage.require_every_class(
        [(c.span, c.starts) for c in cuts], "holds NaN or an infinite value; fill the gaps"
    )
    if options.remaining_life:
        unit = "seconds, or steps of a time column that has no unit" if rate else "samples"
        log.info(f"Each run is taken to end in failure. Remaining life is in {unit}.")
    return _window_set(X, cuts, survey, options)


def cut_unlabelled(survey: Survey, window: int, options: Options) -> Windows | None:
    """The windows that no event or label covers, if there are any."""
    spans = [unlabelled_spans(spans_of(source, survey.rate), source) for source in survey.sources]
    X, cuts = _copy(survey, _place(spans, window, options), window, options, report=False)
    return _window_set(X, cuts, survey, options) if len(X) else None


def _labelled_spans(source: Source, rate: float | None) -> list[Span]:
    spans = spans_of(source, rate)
    if samples := sum(span.stop - span.first for span in unlabelled_spans(spans, source)):
        log.info(f"{source.entries[0].path}: {samples:,} samples have no label, and give no windows.")
    return [span for span in spans if span.label != ""]


def _place(spans: list[list[Span]], window: int, options: Options) -> list[list[tuple[Span, range]]]:
    hop = options.hop or (lagged_hop(window) if options.wants_values else window)
    return [[(span, window_starts(span, own, window, hop)) for span in own] for own in spans]


def _copy(
    survey: Survey, placed: list[list[tuple[Span, range]]], window: int, options: Options, *, report: bool
) -> tuple[np.ndarray, list[Cut]]:
    """Windows with a missing value are left out, unless the options keep them."""
    count, dtype = (
        sum(len(s) for own in placed for _, s in own),
        np.result_type(*{s.dtype for s in survey.sources}),
    )
    X, cuts, filled = storage.allocate((count, len(survey.sources[0].order), window), dtype), list[Cut](), 0
    for source, own in zip(survey.sources, placed, strict=True):
        if not own:
            continue
        recording, first_cut = source.with_samples(), len(cuts)
        channels = [recording.channels[place] for place in source.order]
        held = [own[0][0].ratio != 1 and is_discrete(channel) for channel in channels]
        for span, starts in own:
            kept = [np.empty(0, int)]
            for places, windows in _batches(channels, held, span, starts, window):
                whole = np.isfinite(windows).all((1, 2)) | options.keeps_missing
                X[filled : filled + whole.sum()] = windows[whole]
                filled += int(whole.sum())
                kept.append(places[whole])
                storage.release(X)
            cuts.append(_describe(source, recording, span, np.concatenate(kept), window))
        if report:
            made = cuts[first_cut:]
            planned = sum(len(starts) for _, starts in own)
            coverage.report_missing(
                [(cut.span, cut.starts) for cut in made], planned, channels, survey.channels
            )
            if recording.values is not None and not recording.window:
                coverage.report_unused_values(
                    source.entries[0].path, recording.values, [c.values for c in made]
                )
    return storage.frozen(X[:filled]), cuts


def _batches(
    channels: list[np.ndarray], held: list[bool], span: Span, starts: range, window: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Some starts at a time, and their windows at the set's rate."""
    stretch = [channel[span.stretch.first : span.stretch.stop] for channel in channels]
    # What lies between windows is read too, as is what resampling drops.
    size = max(
        int(storage.BATCH_VALUES * min(float(span.ratio), 1)) // (len(channels) * max(window, starts.step)), 1
    )
    for row in range(0, len(starts), size):
        some = starts[row : row + size]
        samples = np.stack(
            [
                resampled(own, span.ratio, some[0], some[-1] + window, held=h)
                for own, h in zip(stretch, held, strict=True)
            ]
        )
        yield (
            np.array(some),
            np.lib.stride_tricks.sliding_window_view(samples, window, 1)[:, :: some.step].swapaxes(0, 1),
        )
        storage.release(channels[0])


def _describe(source: Source, recording: Recording, span: Span, starts: np.ndarray, window: int) -> Cut:
    """Each window's speed, time and value. The value is the one at its last sample."""
    rate, start, options = source.rate and source.rate * span.ratio, start_of(source), source.options
    times = start.seconds + source.seconds_to(span.stretch) + starts / (rate or np.inf)
    ends = span.stretch.first + (starts + window - 1) * span.ratio.denominator // span.ratio.numerator
    if source.failure is not None:
        values = np.clip(source.failure - times - (window - 1) / (rate or np.inf), 0, options.life_cap)
    elif options.remaining_life:  # Within one log, life counts running time, without pauses.
        values = np.clip(
            samples_left(ends, span.stretch, recording.stretches) / (source.rate or 1), 0, options.life_cap
        )
    else:
        values = None if recording.values is None else recording.values[ends]
    times = times if rate or start.stated or start.dated else times * np.nan
    return Cut(source, span, starts, _speeds(span, starts, window, recording), times, values)


def _speeds(span: Span, starts: np.ndarray, window: int, recording: Recording) -> np.ndarray:
    """A speed that the log records comes before one for the whole file."""
    rpm = np.full(len(starts), np.nan if span.entry.rpm is None else span.entry.rpm)
    if recording.speed is None:
        return rpm
    length = max(int(window / span.ratio), 1)
    firsts = span.stretch.first + (starts / float(span.ratio)).astype(int)
    logged = np.abs([recording.speed[first : first + length].mean(dtype=float) for first in firsts])
    return np.where(np.isfinite(logged), logged, rpm)


def _window_set(X: np.ndarray, cuts: list[Cut], survey: Survey, options: Options) -> Windows:
    cuts = [cut for cut in cuts if len(cut.starts)]
    spans, counts = [cut.span for cut in cuts], [len(cut.starts) for cut in cuts]
    # Elapsed seconds cannot be placed among dates.
    dated = np.repeat([start_of(cut.source).dated for cut in cuts], counts)
    times = np.where(dated == dated.any(), np.concatenate([cut.times for cut in cuts]), np.nan)
    rpm, labels = np.concatenate([cut.rpm for cut in cuts]), np.array([str(span.label) for span in spans])
    parts: dict[str, Any] = {
        **stack_columns([{} if cut.values is None else {"value": cut.values} for cut in cuts], counts),
        **({} if np.isnan(times).all() else {"time": times, "dated": dated.any()}),
        "y": None if spans[0].label is None else settled_labels(labels).repeat(counts),
        "group": np.repeat([_group(cut) for cut in cuts], counts),
        "recording": np.repeat([span.entry.name for span in spans], counts),
        "start": np.concatenate([cut.starts + int(cut.span.stretch.first * cut.span.ratio) for cut in cuts]),
        "rpm": None if np.isnan(rpm).all() else rpm,
        "meta": {
            name: typed(np.array([s.entry.meta[name] for s in spans])).repeat(counts)
            for name in spans[0].entry.meta
        },
        **{name: getattr(survey, name) for name in ("channels", "units", "rate", "bearing")},
    }
    return options.kind_of_set(X, **parts)


def _group(cut: Cut) -> str:
    entry, stretch = cut.span.entry, cut.span.stretch
    return (
        cut.source.life
        or entry.group
        or stretch.group
        or (f"{entry.name}:{stretch.run}" if stretch.run else entry.name)
    )
