"""Where in a recording the windows lie, and how long they are if nobody says."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from fractions import Fraction

import numpy as np

from augment.core.errors import InputError
from augment.data.context import FAST_RATE_HZ
from augment.data.labels import label_key
from augment.data.validation import MIN_LENGTH
from augment.io.readers.aligning import Stretch
from augment.io.readers.manifest import Entry, Moment
from augment.io.readers.matching import Source
from augment.io.readers.timeline import start_of
from augment.signal.resampling import ratio_of

SLOW_WINDOW, FAST_WINDOW = 32, 1024
FEW_CHANNELS, MANY_SAMPLES = 4, 20_000
FAST_WINDOW_RANGE = (256, 16384)
FAST_SECONDS, FAST_TURNS = 0.1, 3


@dataclass(frozen=True)
class Span:
    """A part of a stretch that has one label. Its samples count from the stretch's start, at the set's rate."""

    entry: Entry
    stretch: Stretch
    ratio: Fraction
    label: str | None
    first: int
    stop: int

    @property
    def room(self) -> int:
        return _length(self.stretch, self.ratio)


def spans_of(source: Source, rate: float | None) -> list[Span]:
    ratio, stretches = ratio_of(rate, source.rate), source.recording.stretches
    origin = _origin_of_events(source)
    begins = [int(s.first * ratio) if s.seconds is None else _at(s.seconds, source, rate) for s in stretches]
    total, spans = begins[-1] + _length(stretches[-1], ratio), []
    for entry in source.entries:
        start, end = (_seconds(moment, source, origin) for moment in (entry.start, entry.end))
        first = 0 if start is None else max(round(start * (rate or 1)), 0)
        last = total if end is None else round(end * (rate or 1))
        instant = start is not None and end is not None and start <= end
        last = max(last, first + 1) if instant and last >= 0 else last
        if not first < min(last, total) or last > total + 1:
            raise InputError(
                f"{entry.path}: start and end must lie in order {_limits(entry, source, origin, total, rate)}"
            )
        own = [
            Span(entry, s, ratio, entry.label if s.label is None else s.label, 0, _length(s, ratio))
            for s in stretches
        ]
        if entry.is_event:
            own = [
                replace(span, first=max(first - begin, 0), stop=min(last - begin, span.stop))
                for span, begin in zip(own, begins, strict=True)
            ]
        # An event within a pause keeps one empty span, so that it is missed by name.
        spans += [span for span in own if span.first < span.stop] or [replace(own[0], first=0, stop=0)]
    _require_one_label(spans)
    return spans


def unlabelled_spans(spans: list[Span], source: Source) -> list[Span]:
    """What the labelled spans leave of a recording."""
    taken: dict[int, list[tuple[int, int]]] = {}
    for span in spans:
        taken.setdefault(span.stretch.first, []).extend([(span.first, span.stop)] if span.label != "" else [])
    entry, ratio, rest = replace(spans[0].entry, start=None, end=None), spans[0].ratio, []
    for stretch in source.recording.stretches:
        reached, room = 0, _length(stretch, ratio)
        for first, stop in [*sorted(taken.get(stretch.first, [])), (room, room)]:
            rest += [Span(entry, stretch, ratio, None, reached, first)] if first > reached else []
            reached = max(reached, stop)
    return rest


def window_starts(span: Span, others: list[Span], window: int, hop: int) -> range:
    starts = range(span.first, span.stop - window + 1, hop)
    if len(starts) or not span.entry.is_event or span.first == span.stop:
        return starts
    # An event shorter than a window gets one window, with what happened around it, short of another label.
    near = [o for o in others if o.stretch is span.stretch and o.label != span.label and o.first < o.stop]
    low = max([0, *(other.stop for other in near if other.stop <= span.first)])
    high = min([span.room, *(other.first for other in near if other.first >= span.stop)])
    low, high = (low, high) if high - low >= window else (0, span.room)
    start = min(max((span.first + span.stop - window) // 2, low), high - window)
    return range(start, start + 1) if start >= 0 else starts


def choose_window(sources: list[Source], spans: list[list[Span]], rate: float | None, *, lagged: bool) -> int:
    """A power of two that shows a few turns of the shaft, and that every recording and class can fill.

    Windows of `lagged` inputs, which lead up to a value, are long only at a rate that is known to be fast.
    """
    longest: dict[object, int] = {}
    for span in (span for own in spans for span in own):
        for key in (span.entry.path, span.label):
            longest[key] = max(
                longest.get(key, 0), span.room if span.entry.is_event else span.stop - span.first
            )
    room = min(longest.values())
    if cases := [source.recording.window for source in sources if source.recording.window]:
        return max(min(room, *cases), MIN_LENGTH)
    if rate and rate >= FAST_RATE_HZ:
        speeds = [entry.rpm for source in sources for entry in source.entries if entry.rpm]
        seconds = max([FAST_SECONDS, *(FAST_TURNS * 60 / rpm for rpm in speeds)])
        window = int(np.clip(2 ** round(math.log2(seconds * rate)), *FAST_WINDOW_RANGE))
    else:
        # With no rate to go by, many channels mean process data, unless there are very many samples too.
        least = 2 * FAST_WINDOW if len(sources[0].order) <= FEW_CHANNELS else MANY_SAMPLES
        window = FAST_WINDOW if rate is None and room >= least and not lagged else SLOW_WINDOW
    while window > max(room, MIN_LENGTH):
        window //= 2
    return window


def lagged_hop(window: int) -> int:
    """Every sample ends a window of lagged inputs, so that no rare value is missed. Vibration would not fit."""
    return 1 if window < FAST_WINDOW_RANGE[0] else window


def _origin_of_events(source: Source) -> float:
    """An event is timed by the file's own clock, unless all of them would then lie before its start."""
    moments = [
        own for entry in source.entries for own in (entry.start, entry.end) if own and own.unit == "seconds"
    ]
    origin = source.recording.origin.seconds
    return origin if any(moment.value >= origin for moment in moments) else 0.0


def _seconds(moment: Moment | None, source: Source, origin: float) -> float | None:
    """From the recording's first sample. A date that names no zone is in the log's own."""
    if moment is None:
        return None
    if moment.unit != "date":
        return moment.value - origin if moment.unit == "seconds" else moment.value / (source.rate or 1)
    start, clock, path = start_of(source), source.recording.origin, source.entries[0].path
    if not start.dated:
        raise InputError(
            f"{path}: has no dates, so its events cannot; give start and end in seconds, or add a column time"
        )
    if moment.utc_offset and not clock.utc_offsets and not source.entries[0].time:
        raise InputError(
            f"{path}: names no time zone, and its events do; write them on its own clock, with no offset"
        )
    return (clock.unix_time(moment.value) if moment.utc_offset is None else moment.value) - start.seconds


def _limits(entry: Entry, source: Source, origin: float, total: int, rate: float | None) -> str:
    if (moment := entry.start or entry.end) and moment.unit == "date":
        first = start_of(source).seconds + next(
            (offset for _, offset in source.recording.origin.utc_offsets), 0
        )
        dates = (datetime.fromtimestamp(first + later, UTC) for later in (0, total / (rate or 1)))
        return "between {:%F %T} and {:%F %T}, in the log's own time zone".format(*dates)
    unit = "seconds" if rate else "samples, as no rate is given"
    return f"between {origin:.12g} and {origin + total / (rate or 1):.12g}, in {unit}"


def _length(stretch: Stretch, ratio: Fraction) -> int:
    return (stretch.stop - stretch.first) * ratio.numerator // ratio.denominator


def _at(seconds: float, source: Source, rate: float | None) -> int:
    return round(seconds * (source.recording.rate or 1) * ratio_of(rate, source.rate))


def _require_one_label(spans: list[Span]) -> None:
    events = sorted((s for s in spans if s.first < s.stop), key=lambda s: (s.stretch.first, s.first))
    reach = events[:1]
    for span in events[1:]:
        last = reach[0]
        # Rounding, or an end that names the last sample, lets neighbours share one.
        if span.stretch is last.stretch and span.first < last.stop - 1:
            if label_key(span.label or "") != label_key(last.label or ""):
                raise InputError(
                    f"{span.entry.path}: the same samples are labelled '{last.label}' and '{span.label}'; give "
                    "each a start and an end that do not overlap"
                )
            reach = [max(last, span, key=lambda s: s.stop)]
        else:
            reach = [span]
