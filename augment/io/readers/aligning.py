"""Put the chosen signals of a log on one steady clock."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from augment.core.errors import InputError
from augment.core.text import counted
from augment.io.readers.clocks import LONGEST_GAP, Clock, is_discrete, read_clock, rising, values_at
from augment.io.readers.logs import Log, Signal

SPARSE = 0.4  # A column that is empty in more rows than this share has a clock of its own.


@dataclass(frozen=True)
class Stretch:
    """Samples with no pause, and no change of label or run, among them."""

    first: int
    stop: int
    seconds: float | None = None  # when it starts, where the file has a clock
    label: str | None = None
    run: str | None = None
    group: str | None = None
    shown: float | None = None  # `seconds` as the clock showed them, even if it had been set back


def align(
    log: Log, signals: list[Signal], notes: list[str]
) -> tuple[list[np.ndarray], float | None, list[Stretch], np.ndarray | None]:
    """The signals' values, rate, stretches and times, if any. What was done to them goes in `notes`."""
    signals, times = _with_times(log, signals)
    if times is None:
        cuts = _changes(log, len(signals[0].values))
        stretches = [_stretch(log, first, first, stop, None) for first, stop in pairwise(cuts)]
        return [signal.values for signal in signals], signals[0].rate, stretches, None
    clock = read_clock(times)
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
    grid = np.concatenate(grids)
    others = [signal for signal in signals if not np.array_equal(np.asarray(signal.times), times)]
    if others:
        notes.append(f"aligned {counted(len(others), 'channel')} to the fastest clock, {clock.rate:g} Hz")
    else:
        notes.append(f"its times give a rate of {clock.rate:g} Hz")
    if clock.dropped or clock.jittered:
        counts = {"dropped sample": clock.dropped, "jittered sample": clock.jittered}
        notes.append("interpolated " + " and ".join(counted(n, what) for what, n in counts.items() if n))
    after = rows[clock.pauses]  # A clock that starts again with each run has not paused.
    if pauses := len(after) if log.runs is None else int((log.runs[after] == log.runs[after - 1]).sum()):
        notes.append(f"has {counted(pauses, 'pause')} in its times, which no window crosses")
    moments, untouched = np.interp(grid, clock.places, times), np.array_equal(grid, clock.places)

    def on_grid(signal: Signal) -> np.ndarray:
        if any(signal is other for other in others):
            return _from_own_clock(signal, moments)
        return (
            signal.values
            if untouched
            else values_at(grid, clock.places, signal.values, held=is_discrete(signal.values))
        )

    return [on_grid(signal) for signal in signals], clock.rate, stretches, moments


def _with_times(log: Log, signals: list[Signal]) -> tuple[list[Signal], np.ndarray | None]:
    """Give every signal its times, and return those of the fastest, unless all simply run side by side."""
    lengths = {len(signal.values) for signal in signals} | {
        len(v) for v in (log.times, log.labels) if v is not None
    }
    untimed = log.times is None and all(signal.times is None for signal in signals)
    if untimed and len(lengths) == len({signal.rate for signal in signals}) == 1:
        return signals, None
    clockless = log.times is None and any(s.times is None and not s.rate for s in signals)
    if clockless or (len(lengths) > 1 and (log.times is not None or (untimed and log.unrelated))):
        raise InputError("the chosen channels differ in length; choose ones that were recorded together")
    shared = None if log.times is None else rising(log.times)
    timed = [_own_times(signal, shared) for signal in signals]
    clocks = [signal.times for signal in timed if signal.times is not None]
    return timed, max(clocks, key=len)


def _own_times(signal: Signal, shared: np.ndarray | None) -> Signal:
    if shared is None:
        own = (
            np.arange(len(signal.values)) / (signal.rate or 1)
            if signal.times is None
            else rising(signal.times)
        )
        return replace(signal, times=own)
    present = np.isfinite(signal.values)
    # A sensor that failed for a long while is not a slow one.
    if 0 < present.mean() < 1 - SPARSE and (present[1:] & present[:-1]).sum() <= present.sum() / 2:
        return replace(signal, times=shared[present], values=signal.values[present])
    return replace(signal, times=shared)


def _changes(log: Log, count: int) -> np.ndarray:
    """The rows at which a label or a run starts, and the end."""
    marks = [column[:count] for column in (log.labels, log.runs, log.groups) if column is not None]
    return np.unique(np.concatenate([[0, count], *(np.flatnonzero(m[1:] != m[:-1]) + 1 for m in marks)]))


def _stretch(log: Log, row: int, first: int, stop: int, seconds: float | None) -> Stretch:
    label, run, group = (None if v is None else str(v[row]) for v in (log.labels, log.runs, log.groups))
    shown = seconds if log.times is None else float(log.times[row])
    return Stretch(int(first), int(stop), seconds, label, run, group, shown)


def _grid(clock: Clock, first: int, stop: int) -> np.ndarray:
    low, high = clock.places[first], clock.places[stop - 1]
    return np.minimum(low + np.arange(round(high - low) + 1), high)


def _from_own_clock(signal: Signal, moments: np.ndarray) -> np.ndarray:
    """A state holds until it changes. Any other signal is missing during its own pauses."""
    times = signal.times
    assert times is not None
    if is_discrete(signal.values) or len(times) < 2:
        return values_at(moments, times, signal.values, held=True)
    longest = LONGEST_GAP * np.median(np.diff(times))
    edges = np.r_[min(moments[0], times[0]), times, max(moments[-1], times[-1])]
    gaps = np.diff(edges)[np.searchsorted(times, moments)]
    return np.where(
        (gaps < longest) | np.isin(moments, times), np.interp(moments, times, signal.values), np.nan
    )
