"""Where and when each window is, and which windows follow one machine through time."""

import numpy as np
import pandas as pd

from augment.data.windows import Windows

EVERYTHING = "all"


def places_of(data: Windows) -> dict[str, np.ndarray]:
    """The columns that say where each window is, as far as that is known."""
    places = {"window": np.arange(len(data)), "recording": data.recording, "start": data.start}
    seconds = pd.Series(np.full(len(data), np.nan))
    if data.start is not None and data.rate:
        seconds = pd.Series(np.where(data.start >= 0, data.start / data.rate, np.nan))
        if data.time is not None:
            # Samples skip a pause, and the clock does not. Rounding hides the last digits of seconds since 1970.
            origins = data.time - seconds
            seconds += (origins - origins.groupby(recordings_of(data)).transform("min")).fillna(0).round(5)
        places["start_s"] = seconds.to_numpy()
    if data.time is not None and (data.dated or not np.allclose(data.time, seconds)):
        places["time"] = on_clock(data, data.time)
    return {name: values for name, values in places.items() if values is not None}


def on_clock(data: Windows, seconds: np.ndarray) -> np.ndarray:
    """Values of `time` as timestamps, if they are dated."""
    return pd.to_datetime(seconds, unit="s").round("ms").to_numpy() if data.dated else seconds


def recordings_of(data: Windows) -> np.ndarray:
    return next(
        (own for own in (data.recording, data.group) if own is not None), np.full(len(data), EVERYTHING)
    )


def extents_of(data: Windows) -> tuple[np.ndarray, np.ndarray]:
    """Where each window begins and ends: in seconds, or else in samples, or else by its number."""
    length = data.X.shape[-1]
    if data.time is not None and np.isfinite(data.time).all():
        return data.time, data.time + (length / data.rate if data.rate else 0)
    first, size = (np.arange(len(data)), 1) if data.start is None else (data.start, length)
    return first, first + size


def unit_of(data: Windows) -> str:
    """That of `extents_of`: `date`, `s`, `sample` or `window`."""
    if data.time is not None and np.isfinite(data.time).all():
        return "date" if data.dated else "s"
    return "window" if data.start is None else "sample"


def timelines_of(data: Windows) -> np.ndarray:
    """Each window's timeline: its group or else its folder, if their recordings take turns; or its recording."""
    recording = pd.Series(recordings_of(data)).astype(str)
    if data.recording is None:
        return recording.to_numpy()
    group = recording if data.group is None else pd.Series(data.group).astype(str)
    folder = recording.map({name: name.rpartition("/")[0] or EVERYTHING for name in recording.unique()})
    first, last = extents_of(data)
    table = pd.DataFrame({"name": folder.where(group == recording, group), "recording": recording})
    spans = (
        table.assign(first=first, last=last)
        .groupby(["name", "recording"])
        .agg({"first": "min", "last": "max"})
    )
    timed, slack, apart = unit_of(data) in ("date", "s"), 0.5 * (last - first).max(), []
    for name, own in spans.sort_values("first").groupby("name"):
        starts, ends = own["first"].to_numpy(), own["last"].to_numpy()
        if len(own) > 1 and not (timed and (starts[1:] > ends[:-1] - slack).all()):
            apart.append(name)
    alone = (table.groupby("name").recording.transform("nunique") == 1) & (group == recording)
    return table.name.mask(table.name.isin(apart) | alone, recording).to_numpy()


def separate_steps(data: Windows) -> np.ndarray:
    """A number for each window. Those that overlap much share one, since they are the same evidence."""
    if data.start is None:
        return np.arange(len(data))
    place = np.where(data.start >= 0, data.start // data.X.shape[-1], -1 - np.arange(len(data)))
    return pd.MultiIndex.from_arrays([recordings_of(data), place]).factorize()[0]
