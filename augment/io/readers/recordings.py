"""One recording, whatever its format: the chosen channels, side by side on a steady clock."""

from dataclasses import dataclass, replace

import numpy as np

from augment.core.errors import InputError
from augment.core.files import reading
from augment.core.text import listed
from augment.data.channels import channel_list, find_channel
from augment.data.labels import settled_labels
from augment.data.windows import Windows
from augment.io.readers import names
from augment.io.readers.aligning import Stretch, align
from augment.io.readers.formats import read_contents
from augment.io.readers.logs import Log, Signal
from augment.io.readers.manifest import Entry
from augment.io.readers.options import Options
from augment.io.readers.values import at_samples


@dataclass(frozen=True)
class Recording:
    """Channels of equal length, and what the file says about them."""

    channels: list[np.ndarray]
    names: list[str] | None
    units: list[str]
    rate: float | None
    rpm: float | None
    speed: np.ndarray | None  # the rpm at each sample
    values: np.ndarray | None  # the value at each sample, or NaN
    stretches: list[Stretch]
    origin: float
    window: int | None
    notes: list[str]
    dated: bool
    empty: list[str]  # columns that were left out, as all their values are missing


def wanted_channels(entry: Entry, options: Options) -> list[str] | None:
    return options.channels or (channel_list(entry.channel) if entry.channel else None)


def read_recording(entry: Entry, options: Options) -> Recording:
    """Open a recording with the wanted channels, or with all if that leaves no doubt."""
    log = read_contents(entry.path, options, entry.contents)
    with reading(entry.path, "a recording"):
        log = _with_one_source_of_labels(
            Log.of_windows(log) if isinstance(log, Windows) else log, entry, options
        )
        if options.value_column is not None and log.values is None:
            raise InputError("is not a table, so it has no value column; export it as .csv or .parquet")
        notes, wanted = list(log.notes), wanted_channels(entry, options)
        speeds = [s for s in log.signals if names.is_speed(s.name, s.unit) and not s.problem]
        speeds = speeds[:1] if len(log.signals) > 1 else []
        others = [s for s in log.signals if not any(s is own for own in speeds)]
        usual = [s for s in others if _is_usual(s, options)] or [s for s in others if s.kind != "states"]
        empty = [str(s.name) for s in others if s.kind in ("status", "blank")]
        chosen, labels = _choose(log, usual or others, wanted)
        if problem := next((signal.problem for signal in chosen if signal.problem), None):
            raise InputError(problem)
        if log.unrelated:
            speeds = [own for own in speeds if len(own.values) == len(chosen[0].values)]
        if speeds and not wanted:
            notes.append(f"{speeds[0].name} gives the speed, and is a channel only if --channels names it")
        channels, rate, stretches, moments = align(log, chosen + speeds, notes)
        speed, units = channels.pop() if speeds else None, [signal.unit for signal in chosen]
        values = at_samples(log, moments)
        return Recording(
            channels,
            labels,
            units,
            rate,
            log.rpm,
            speed,
            values,
            stretches,
            log.origin,
            log.window,
            notes,
            log.dated,
            empty,
        )


def _is_usual(signal: Signal, options: Options) -> bool:
    """Whether a signal is a channel without being asked for."""
    if str(signal.name).casefold() in map(str.casefold, options.expected_channels):
        return True
    return signal.kind == "numbers" or (
        signal.kind == "status" and options.keeps_missing and not options.expected_channels
    )


def _with_one_source_of_labels(log: Log, entry: Entry, options: Options) -> Log:
    if log.labels is None:
        return log
    labels = settled_labels(log.labels).astype(str)
    if entry.label is None or (options.label_column is not None and not entry.is_event):
        return replace(log, labels=labels)
    if not entry.is_event and (labels != labels[0]).any():
        raise InputError(
            f"is listed as '{entry.label}', but {log.label_column} gives it several labels; pass --label-column "
            f"{log.label_column} to use those, or label events with start and end in a manifest"
        )
    return replace(log, labels=None)


def _choose(log: Log, usual: list[Signal], wanted: list[str] | None) -> tuple[list[Signal], list[str] | None]:
    """The signals and their names. Those of loose variables differ from file to file, so they are not kept."""
    if wanted is None:
        variables = list(dict.fromkeys(_variable(signal) for signal in usual))
        if log.unrelated and len(variables) > 1:
            raise InputError(f"holds {listed(variables, 60)}; choose with --channels, or a channel column")
        named = not log.unrelated and all(signal.name for signal in usual)
        return usual, [str(signal.name) for signal in usual] if named else None
    signals = usual + [signal for signal in log.signals if not any(signal is own for own in usual)]
    known = [signal.name or str(place) for place, signal in enumerate(signals)]
    places = []
    for name in wanted:
        whole = [i for i, s in enumerate(signals) if log.unrelated and _is_part_of(s, name)]
        places += whole or [find_channel(known, name if name in known else names.split_unit(name)[0])]
    if len(set(places)) < len(places):
        raise InputError(f"{', '.join(wanted)} name one channel twice; choose from {listed(known, 60)}")
    chosen = [signals[place] for place in places]
    if log.unrelated:
        return chosen, wanted if len(wanted) == len(chosen) and not any(map(str.isdecimal, wanted)) else None
    return chosen, [known[place] for place in places] if all(signal.name for signal in chosen) else None


def _variable(signal: Signal) -> str:
    return (signal.name or "").rsplit(":", 1)[0]


def _is_part_of(signal: Signal, wanted: str) -> bool:
    """Naming a matrix chooses all its columns."""
    variable = _variable(signal)
    return variable != signal.name and wanted.casefold() in (
        variable.casefold(),
        variable.casefold().rpartition(".")[2],
    )
