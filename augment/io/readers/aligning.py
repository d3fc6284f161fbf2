"""Put the chosen signals of a log on one steady clock."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from augment.core.errors import InputError
from augment.core.text import counted
from augment.data.context import FAST_RATE_HZ
from augment.io.readers.clocks import (
    LONGEST_GAP,
    Clock,
    is_discrete,
    read_clock,
    rising,
    usual_step,
    values_at,
)
from augment.io.readers.logs import Log, Signal
from augment.io.readers.missing import fill_short_gaps

SPARSE = 0.4  # A column that is empty in more rows than this share has a clock of its own.
FEWEST_TICKS = 16  # A channel with fewer samples is a list of events, and sets no rate.


@dataclass(frozen=True)
class Stretch:
    """Samples with no pause, and no change of label or run, among them."""

    first: int
    stop: int
    seconds: float | None = None  # when it starts, where the file has a clock
    shown: float | None = None  # the same as the clock showed it, which may have been set back
    label: str | None = None
    run: str | None = None
    group: str | None = None


class Aligned(NamedTuple):
    channels: list[np.ndarray]
    rate: float | None
    stretches: list[Stretch]
    times: np.ndarray | None = None


def align(log: Log, signals: list[Signal], stated_rate: float | None, notes: list[str]) -> Aligned:
    """What was done to the samples goes in `notes`."""
    signals = _timed(log, signals)
    if log.fill_gaps:
        signals = _filled(log, signals, notes)
    clocks = [signal.times for signal in signals if signal.times is not None]
    if not clocks:
        cuts = _changes(log, len(signals[0].values))
        stretches = [_stretch(log, first, first, stop, None) for first, stop in pairwise(cuts)]
        return Aligned([signal.values for signal in signals], signals[0].rate, stretches)
    times = _fastest(clocks)
    clock = read_clock(times, signals[0].rate or stated_rate)
    # A table's labels and runs belong to its rows, of which a sparse column has only some.
    rows = np.arange(len(times))
    if log.times is not None and len(times) != len(log.times):
        rows = np.searchsorted(rising(log.times), times)
    cuts = np.union1d(np.searchsorted(rows, _changes(log, rows[-1] + 1)), clock.pauses)
    grids = [_grid(clock, first, stop) for first, stop in pairwise(cuts)]
    ends = np.cumsum([len(grid) for grid in grids]).tolist()
    stretches = [
        _stretch(log, rows[row], end - len(grid), end, float(times[row]))
        for row, grid, end in zip(cuts, grids, ends, strict=False)
    ]
    grid, shares_clock = np.concatenate(grids), [own is times or np.array_equal(own, times) for own in clocks]
    moments, untouched = np.interp(grid, clock.places, times), np.array_equal(grid, clock.places)
    channels = [
        _from_own_clock(own, values, moments)
        if not shared
        else values
        if untouched
        else values_at(grid, clock.places, values, held=is_discrete(values))
        for own, values, shared in zip(clocks, (s.values for s in signals), shares_clock, strict=True)
    ]
    after = rows[clock.pauses]  # A clock that starts again with each run has not paused.
    pauses = len(after) if log.runs is None else int((log.runs[after] == log.runs[after - 1]).sum())
    notes += _describe(clock, shares_clock.count(False), pauses)
    return Aligned(channels, clock.rate, stretches, moments)


def _timed(log: Log, signals: list[Signal]) -> list[Signal]:
    """Give every signal its times, unless all simply run side by side."""
    lengths = {len(v) for v in (log.times, log.labels, *(s.values for s in signals)) if v is not None}
    untimed = log.times is None and all(signal.times is None for signal in signals)
    rates = {(signal.rate, signal.start) for signal in signals}
    if untimed and len(lengths) == len(rates) == 1:
        return signals
    clockless = log.times is None and any(s.times is None and not s.rate for s in signals)
    if clockless or (
        len(lengths) > 1 and (log.times is not None or (untimed and log.unrelated and len(rates) == 1))
    ):
        raise InputError("the chosen channels differ in length; choose ones that were recorded together")
    if log.times is not None:
        return _on_rows(signals, rising(log.times))
    return [
        replace(s, rate=None, times=_even_times(s) if s.times is None else rising(s.times)) for s in signals
    ]


def _even_times(signal: Signal) -> np.ndarray:
    assert signal.rate
    first = signal.start * signal.rate
    # Interpolating by less than a sample would only dull a fast signal.
    return (
        (round(first) if signal.rate >= FAST_RATE_HZ else first) + np.arange(len(signal.values))
    ) / signal.rate


def _on_rows(signals: list[Signal], times: np.ndarray) -> list[Signal]:
    """A column has a clock of its own if it is slower than the rows, or if each is logged when it likes."""
    masks = [np.isfinite(signal.values) for signal in signals]
    fullest = max(masks, key=np.count_nonzero)
    asynchronous = (np.diff(times) < 0.75 * usual_step(times[fullest])).mean() > 0.02
    timed = []
    for signal, present in zip(signals, masks, strict=True):
        # A sensor that failed for a long while is not a slow one.
        slow = present.mean() < 1 - SPARSE and (present[1:] & present[:-1]).sum() <= present.sum() / 2
        rows = present if present.any() and (slow or (asynchronous and not fullest.all())) else None
        timed.append(
            replace(signal, times=times)
            if rows is None
            else replace(signal, times=times[rows], values=signal.values[rows])
        )
    return timed


def _filled(log: Log, signals: list[Signal], notes: list[str]) -> list[Signal]:
    filled, total = [], 0
    for signal in signals:
        runs = log.runs if log.runs is not None and len(log.runs) == len(signal.values) else None
        values, count = fill_short_gaps(signal.values, signal.times, runs)
        filled.append(replace(signal, values=values))
        total += count
    notes += [f"interpolated {counted(total, 'missing value')}"] if total else []
    return filled


def _fastest(clocks: list[np.ndarray]) -> np.ndarray:
    """Of clocks that are about equally fast, the longest."""
    distinct = list({id(times): times for times in clocks}.values())
    distinct = [times for times in distinct if len(times) >= FEWEST_TICKS] or [max(distinct, key=len)]
    steps = [usual_step(times) for times in distinct]
    limit = 1.1 * min(steps)
    return max((times for times, step in zip(distinct, steps, strict=True) if step <= limit), key=len)


def _describe(clock: Clock, aligned: int, pauses: int) -> list[str]:
    mended = {"dropped sample": clock.dropped, "jittered sample": clock.jittered}
    interpolated = " and ".join(counted(count, what) for what, count in mended.items() if count)
    notes = {
        f"aligned {counted(aligned, 'channel')} to the fastest clock, {clock.rate:g} Hz": aligned,
        f"its times give a rate of {clock.rate:g} Hz": not aligned,
        f"interpolated {interpolated}": interpolated,
        f"repeats {counted(clock.repeated, 'time')}, and one row of each is used": clock.repeated,
        f"has {counted(pauses, 'pause')} in its times, which no window crosses": pauses,
    }
    return [note for note, holds in notes.items() if holds]


def _changes(log: Log, count: int) -> np.ndarray:
    """The rows at which a label or a run starts, and the end."""
    marks = [column[:count] for column in (log.labels, log.runs, log.groups) if column is not None]
    return np.unique(np.concatenate([[0, count], *(np.flatnonzero(m[1:] != m[:-1]) + 1 for m in marks)]))


def _stretch(log: Log, row: int, first: int, stop: int, seconds: float | None) -> Stretch:
    label, run, group = (None if v is None else str(v[row]) for v in (log.labels, log.runs, log.groups))
    shown = seconds if log.times is None else float(log.times[row])
    return Stretch(int(first), int(stop), seconds, shown, label, run, group)


def _grid(clock: Clock, first: int, stop: int) -> np.ndarray:
    low, high = clock.places[first], clock.places[stop - 1]
    return np.minimum(low + np.arange(round(high - low) + 1), high)


def _from_own_clock(times: np.ndarray, values: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """A state holds until it changes. Any other signal is missing during its own pauses."""
    if is_discrete(values) or len(times) < 2:
        return values_at(moments, times, values, held=True)
    longest = LONGEST_GAP * np.median(np.diff(times))
    edges = np.r_[min(moments[0], times[0]), times, max(moments[-1], times[-1])]
    gaps = np.diff(edges)[np.searchsorted(times, moments)]
    return np.where((gaps < longest) | np.isin(moments, times), np.interp(moments, times, values), np.nan)
