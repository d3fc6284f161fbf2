"""Join the windows of a vibration recording into longer segments, in which a faint fault stands out of the noise."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from augment.data.stopped import movement
from augment.data.storage import BATCH_VALUES, batches
from augment.data.windows import Windows

# Long enough for some thirty turns of a shaft, and short enough for its speed to hold.
SEGMENT_SECONDS, SEGMENT_TURNS, MOST_SAMPLES = 1.0, 30, 2**17
# Windows show one state of the machine if their RMS and their speed stay within these ratios.
STEADY_RMS, STEADY_SPEED = 1.5, 1.025


def segment_length(windows: Windows) -> int:
    """The samples in a segment, where the recordings have that many."""
    speeds = windows.speeds[windows.speeds > 0]
    seconds = max(SEGMENT_SECONDS, SEGMENT_TURNS * 60 / np.median(speeds) if len(speeds) else 0)
    return min(round(seconds * (windows.rate or 0)), MOST_SAMPLES)


def steady_segments(windows: Windows, most: int, least: int = 0) -> Iterator[tuple[np.ndarray, Windows]]:
    """Batches of `steady_rows`, with their segments."""
    for rows in steady_rows(windows, most, least):
        size = max(BATCH_VALUES // (rows.shape[1] * windows.X[0].size), 1)
        for own in np.split(rows, range(size, len(rows), size)):
            yield own, joined(windows, own)


def steady_rows(windows: Windows, most: int, least: int) -> Iterator[np.ndarray]:
    """(segments, k) arrays of the rows that make up segments of `least` to `most` samples, the longest first.

    A recording's last segment may overlap the one before, so that no window is left over.
    """
    length, found = windows.X.shape[-1], defaultdict(list)
    runs = list(unbroken_runs(windows))
    if not runs:
        return
    rms = np.concatenate([movement(windows.X[batch]) for batch in batches(windows.X)])
    speeds = np.nan_to_num(windows.speeds)
    for run, hop in runs:
        count = min((most - length) // hop + 1, len(run))
        if length + (count - 1) * hop < max(least, 2 * length):
            continue
        for first in range(0, len(run), count):
            rows = run[min(first, len(run) - count) :][:count]
            if _within(rms[rows], STEADY_RMS) and _within(speeds[rows], STEADY_SPEED):
                found[count].append(rows)
    yield from (np.array(found[count]) for count in sorted(found, reverse=True))


def joined(windows: Windows, rows: np.ndarray) -> Windows:
    """A segment for each row of `rows`."""
    assert windows.start is not None
    hop = windows.start[rows[0, 1]] - windows.start[rows[0, 0]]
    parts = [windows.X[rows[:, 0]], *(windows.X[later, :, -hop:] for later in rows.T[1:])]
    return replace(windows[rows[:, 0]], X=np.concatenate(parts, -1))


def unbroken_runs(windows: Windows) -> Iterator[tuple[np.ndarray, int]]:
    """The rows of windows that follow each other with no gap or pause, and the samples from each to the next."""
    if windows.recording is None or windows.start is None or not windows.rate:
        return
    recording = pd.factorize(windows.recording)[0]
    order = np.lexsort([windows.start, recording])
    order = order[(windows.start[order] >= 0) & ~windows.is_synthetic[order]]
    steps = np.diff(windows.start[order])
    linked = (np.diff(recording[order]) == 0) & (steps > 0) & (steps <= windows.X.shape[-1])
    if windows.time is not None:
        linked &= ~(np.abs(np.diff(windows.time[order]) * windows.rate - steps) > 1)
    if windows.group is not None:
        linked &= windows.group[order][1:] == windows.group[order][:-1]
    if linked.any():
        hop = int(np.bincount(steps[linked]).argmax())
        runs = np.split(order, np.flatnonzero(~linked | (steps != hop)) + 1)
        yield from ((run, hop) for run in runs if len(run) > 1)


def _within(values: np.ndarray, ratio: float) -> bool:
    return bool((values.max(0) <= ratio * values.min(0)).all())
