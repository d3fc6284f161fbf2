"""Cut the recordings that a manifest lists into windows."""

import logging
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from augment.readers.channels import channel_list
from augment.readers.manifest import Entry
from augment.readers.recordings import Recording, read_recording
from augment.storage import allocate, batches, frozen
from augment.windows import Windows
from quality.errors import InputError

log = logging.getLogger("augment")


@dataclass(frozen=True)
class Source:
    """An entry with its blanks filled in from the file. The samples are read again later, one file at a time."""

    entry: Entry
    samples: int
    channels: int
    names: list[str] | None
    dtype: np.dtype


def cut_windows(
    entries: list[Entry], window: int, hop: int, *, rate: float | None, rpm: float | None
) -> Windows:
    """`rate` and `rpm` serve the recordings for which neither the manifest nor the file gives one."""
    sources = [_survey(entry, rate, rpm) for entry in entries]
    entries = [source.entry for source in sources]
    for source in sources:
        if source.channels != sources[0].channels:
            raise InputError(
                f"{source.entry.path}: has {source.channels} channels, and {entries[0].name} has "
                f"{sources[0].channels}; choose the same ones with --channels"
            )
    rate = _common_rate(entries)
    starts = [_window_starts(source, rate, window, hop) for source in sources]
    counts = [len(own) for own in starts]
    X = allocate((sum(counts), sources[0].channels, window), np.result_type(*(s.dtype for s in sources)))
    for entry, own, end in zip(entries, starts, np.cumsum(counts), strict=True):
        _fill(X[end - len(own) : end], entry, own, rate)

    def per_window(values: list[Any]) -> np.ndarray:
        return np.repeat(values, counts)

    speeds = [np.nan if entry.rpm is None else entry.rpm for entry in entries]
    return Windows(
        frozen(X),
        None if entries[0].label is None else per_window(_typed([str(entry.label) for entry in entries])),
        group=per_window([entry.group or entry.name for entry in entries]),
        recording=per_window([entry.name for entry in entries]),
        start=np.concatenate(starts),
        rpm=None if np.isnan(speeds).all() else per_window(speeds),
        meta={name: per_window(_typed([entry.meta[name] for entry in entries])) for name in entries[0].meta},
        channels=None if sources[0].names is None else np.array(sources[0].names),
        rate=rate,
        bearing=_common_bearing(entries),
    )


def _open(entry: Entry) -> Recording:
    return read_recording(entry.path, channel_list(entry.channel) if entry.channel else None)


def _survey(entry: Entry, rate: float | None, rpm: float | None) -> Source:
    recording = _open(entry)
    speed = next((value for value in (entry.rpm, recording.rpm, rpm) if value is not None), None)
    entry = replace(entry, rate=entry.rate or recording.rate or rate, rpm=speed)
    dtype = np.result_type(np.float32, *recording.channels)
    return Source(entry, len(recording), len(recording.channels), recording.names, dtype)


def _common_rate(entries: list[Entry]) -> float | None:
    """The lowest. At a higher one, the empty top of some spectra would give their class away."""
    rates = sorted({entry.rate for entry in entries if entry.rate})
    if rates and (unknown := [entry for entry in entries if not entry.rate]):
        raise InputError(f"{unknown[0].path}: has no rate, though others do; fill it in, or pass --rate")
    if len(rates) > 1:
        count = sum(entry.rate != rates[0] for entry in entries)
        log.warning(f"Resampled {count} of {len(entries)} recordings to the lowest rate, {rates[0]:g} Hz.")
    return rates[0] if rates else None


def _common_bearing(entries: list[Entry]) -> str | None:
    bearings = sorted({entry.bearing for entry in entries if entry.bearing})
    if len(bearings) > 1:
        log.warning(f"The bearings differ ({', '.join(bearings)}), so fault frequencies are not used.")
    return bearings[0] if len(bearings) == 1 else None


def _ratio(entry: Entry, rate: float | None) -> Fraction:
    return Fraction(rate / entry.rate).limit_denominator(10_000) if rate and entry.rate else Fraction(1)


def _window_starts(source: Source, rate: float | None, window: int, hop: int) -> np.ndarray:
    entry, samples = source.entry, int(source.samples * _ratio(source.entry, rate))
    if samples < window:
        raise InputError(
            f"{entry.path}: has {samples} samples, fewer than one window of {window}; lower --window"
        )
    first = round((entry.start or 0) * (rate or 1))
    last = samples if entry.end is None else round(entry.end * (rate or 1))
    if not first < last <= samples + 1:
        raise InputError(
            f"{entry.path}: start and end must lie in order between 0 and {samples / (rate or 1):g}, in "
            f"{'seconds' if rate else 'samples, as no rate is given'}"
        )
    starts = np.arange(first, min(last, samples) - window + 1, hop)
    # An event shorter than a window gets one window, with what happened around it.
    return starts if len(starts) else np.clip([(first + last - window) // 2], 0, samples - window)


def _fill(X: np.ndarray, entry: Entry, starts: np.ndarray, rate: float | None) -> None:
    recording, ratio, window = _open(entry), _ratio(entry, rate), X.shape[-1]
    if ratio != 1:
        from scipy.signal import resample_poly

        # The line through its ends keeps a signal with a level from ringing there.
        resampled = [
            resample_poly(c.astype(float), *ratio.as_integer_ratio(), padtype="line")
            for c in recording.channels
        ]
        recording = Recording(resampled)
    for batch in batches(X):
        first = starts[batch.start]
        stretch = recording.read(first, starts[batch.stop - 1] + window)
        X[batch] = np.lib.stride_tricks.sliding_window_view(stretch, window, 1)[
            :, starts[batch] - first
        ].swapaxes(0, 1)
        if len(broken := np.argwhere(~np.isfinite(X[batch]))):
            row, channel, sample = broken[0]
            raise InputError(
                f"{entry.path}: NaN or an infinite value at sample {int((starts[batch][row] + sample) / ratio)} "
                f"of channel {channel}; fill the gap, or leave it out with start and end"
            )


def _typed(cells: list[str]) -> list[str] | list[int]:
    """Whole numbers if every cell spells one in the plain way, so that `007` stays text."""
    plain = all(
        cell.removeprefix("-").isdecimal() and str(int(cell)) == cell and len(cell) < 19 for cell in cells
    )
    return [int(cell) for cell in cells] if plain else cells
