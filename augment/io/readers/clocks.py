"""From the times that a logger wrote to a steady clock."""

from typing import NamedTuple

import numpy as np

from augment.core.errors import InputError
from augment.data.context import FAST_RATE_HZ

LONGEST_GAP = 5.5  # In steps. Up to four samples in a row are filled in, and a longer gap is a pause.
STEADY = 0.01  # Jitter below this share of a step is not worth interpolating for.
ODD_STEPS = 0.1  # If more steps than this share are off, the times may just be coarsely rounded.
MOST_LEVELS = 16


class Clock(NamedTuple):
    rate: float
    pauses: np.ndarray  # the rows that follow a pause
    places: np.ndarray  # each row's time in steps: whole numbers, unless it jitters
    dropped: int = 0
    jittered: int = 0
    repeated: int = 0


def round_rate(rate: float, precision: float = 1e-9) -> float:
    """The plainest rate, or rate of the plainest period, within a relative `precision`.

    >>> round_rate(25601.3, 1e-4), round_rate(1 / 60.001, 1e-4) == 1 / 60
    (25600.0, True)
    """
    for digits in range(12):
        for plain in (float(f"{rate:.{digits}e}"), 1 / float(f"{1 / rate:.{max(digits - 1, 0)}e}")):
            if abs(plain - rate) <= precision * rate:
                return float(round(plain)) if abs(plain - round(plain)) < 1e-12 * plain else plain
    return rate


def counts_up(values: np.ndarray) -> bool:
    """As a time or an index does, though it may start again now and then."""
    steps = np.diff(values.astype(float))
    return bool((steps > 0).sum() > 3 * (steps < 0).sum())


def rising(times: np.ndarray) -> np.ndarray:
    """Where a clock is set back, as at the start of a run, let it go on after a long pause."""
    steps = np.diff(times, prepend=times[0])
    if (back := steps < 0).sum() > max(len(times) / 4, 1):
        raise InputError("its times are out of order; sort the rows by time")
    return times + np.cumsum(np.where(back, 10 * np.abs(steps).max() - steps, 0)) if back.any() else times


def usual_step(times: np.ndarray) -> float:
    """Infinite if the times never advance."""
    steps = np.diff(times)
    return float(np.quantile(steps[steps > 0], 0.5, method="lower")) if (steps > 0).any() else np.inf


def is_even(numbers: np.ndarray) -> bool:
    """Whether a column nearly always rises by about the same step, as a time does and a reading does not."""
    steps = np.diff(numbers.astype(float))
    return bool(
        len(steps) > 0
        and (steps > 0).mean() > 0.9
        and np.isclose(steps, np.median(steps), 0.3, 0).mean() > 0.8
    )


def read_clock(times: np.ndarray, stated_rate: float | None) -> Clock:
    """`times` must not fall."""
    steps, tick = np.diff(times), usual_step(times)
    if tick == np.inf:
        raise InputError("its time never advances; remove that column and pass --rate")
    going = steps < LONGEST_GAP * tick
    pauses, counts = np.flatnonzero(~going) + 1, np.rint(steps / tick)
    if (steps == 0).mean() > ODD_STEPS:
        return Clock(_rate_of_repeats(times, pauses, tick, stated_rate), pauses, np.arange(len(times)))
    if (counts[going] != 1).mean() > ODD_STEPS and (rate := _rate_under_rounding(times, pauses, tick)):
        return Clock(rate, pauses, np.arange(len(times)))
    step = float(steps[going].sum() / max(counts[going].sum(), 1))
    wobble = float(np.ptp(steps[going] - counts[going] * step))
    precision = max(wobble * (len(pauses) + 1) ** 0.5 / steps[going].sum(), 1e-9)
    rate = round_rate(1 / step, min(precision, 0.01))
    # A fast converter keeps its own time, so only the stamps jitter, and interpolating would dull the signal.
    if rate >= FAST_RATE_HZ or wobble < STEADY * step:
        late = _late(times * rate, pauses) if rate >= FAST_RATE_HZ and wobble > step / 2 else counts
        places, jittered = np.cumsum(np.r_[0, np.where(going, late, 1)]), 0
    else:
        places, jittered = times * rate, int((np.abs(steps * rate - counts)[going] > STEADY).sum())
    own = np.diff(places)[going].sum()
    return Clock(
        rate, pauses, places, max(round(own) - int(going.sum()), 0), jittered, int((steps == 0).sum())
    )


def _late(places: np.ndarray, pauses: np.ndarray) -> np.ndarray:
    """The steps between rows whose stamps wander. Samples were lost only where the stamps stay behind."""
    lags = [part - part[0] - np.arange(len(part)) for part in np.split(places, pauses)]
    lost = [
        np.floor(np.maximum(np.minimum.accumulate(lag[::-1])[::-1] - lag.min(), 0) + 0.25) for lag in lags
    ]
    return 1 + np.concatenate([np.diff(own, prepend=own[0]) for own in lost])[1:]


def _rate_of_repeats(times: np.ndarray, pauses: np.ndarray, tick: float, stated: float | None) -> float:
    """Rows share a time if it was rounded, but also if several sensors or machines take turns."""
    rate, rows = _rate_under_rounding(times, pauses, tick), np.unique(times, return_counts=True)[1]
    if stated and np.isclose(stated, rate or np.median(rows) / tick, 0.05 if rate else 0.25):
        return stated
    turns = tick >= 1 or (rows[0] > 1 and (rows == rows[0]).mean() > 1 - ODD_STEPS)
    if rate and (tick < 1 / FAST_RATE_HZ or not turns):  # No logger writes machines in turn that fast.
        return rate
    raise InputError(
        f"its times repeat, with about {rows.mean():.2g} rows at the same time; name the column that tells machines "
        "apart with --run-column, or, if the times are only rounded, give the rows' own rate with --rate"
    )


def _rate_under_rounding(times: np.ndarray, pauses: np.ndarray, tick: float) -> float | None:
    """The rate of evenly spaced rows whose times were rounded to ticks, if that explains them."""
    longest = max(np.split(times, pauses), key=len)
    changes = np.flatnonzero(np.diff(longest)) + 1
    if len(changes) < 2:
        return None
    step, start = np.polyfit(changes, longest[changes], 1)
    if np.ptp(longest[changes] - start - step * changes) > 1.5 * tick:
        return None
    return round_rate(1 / step, min(1 / (changes[-1] - changes[0]), 0.01))


def is_discrete(values: np.ndarray) -> bool:
    """A state or a flag, for which a value between two others means nothing."""
    # A few blocks stand for a long signal, which may be on disk.
    levels = np.unique(np.concatenate([block[:4096] for block in np.array_split(values, 32)]))
    levels = levels[np.isfinite(levels)].astype(float)
    return len(levels) <= min(MOST_LEVELS, max(len(values) // 2, 2)) and bool(
        (levels == levels.round()).all()
    )


def values_at(wanted: np.ndarray, times: np.ndarray, values: np.ndarray, *, held: bool) -> np.ndarray:
    if held:
        return values[np.maximum(np.searchsorted(times, wanted + 1e-9, "right") - 1, 0)]
    return np.interp(wanted, times, values)
