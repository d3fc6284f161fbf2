"""One recording, whatever its format: the chosen channels, side by side on a steady clock."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from augment.core.errors import InputError
from augment.core.files import reading
from augment.core.text import listed
from augment.data.channels import channel_list, find_channel
from augment.data.labels import settled_labels
from augment.data.windows import Windows
from augment.io.readers.aligning import Stretch, align
from augment.io.readers.formats import read_contents
from augment.io.readers.logs import Log, Origin, Signal
from augment.io.readers.manifest import Entry
from augment.io.readers.options import Options
from augment.io.readers.roles import has_role, split_unit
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
    origin: Origin
    window: int | None
    label_column: str | None
    empty: list[str]  # the file's columns in which every value is missing
    missing: list[str]  # what was taken for missing values, in words
    notes: list[str]


def read_recording(entry: Entry, options: Options) -> Recording:
    """Open a recording with the wanted channels, or with all if that leaves no doubt."""
    options = replace(options, rate=entry.rate or options.rate)
    log = read_contents(entry.path, options, entry.contents)
    with reading(entry.path, "a recording"):
        log = Log.of_windows(log) if isinstance(log, Windows) else log
        if options.value_column is not None and log.values is None:
            raise InputError("is not a table, so it has no value column; export it as .csv or .parquet")
        if log.labels is not None:
            overruled = entry.is_event and entry.label is not None
            log = replace(log, labels=None if overruled else settled_labels(log.labels).astype(str))
        wanted = options.channels or (channel_list(entry.channel) if entry.channel else None)
        tachometers = [s for s in log.signals if _is_speed(s)][:1] if len(log.signals) > 1 else []
        usual = _usual([s for s in log.signals if s not in tachometers], options)
        chosen, names = _named(log, usual, wanted, entry.path) if wanted else _all_of(log, usual)
        if problem := next((signal.problem for signal in chosen if signal.problem), None):
            raise InputError(problem)
        tachometers = [s for s in tachometers if not log.unrelated or len(s.values) == len(chosen[0].values)]
        notes = [*log.notes, *([] if wanted else _left_out(log, chosen, tachometers))]
        first = min(signal.start for signal in chosen)
        signals = [replace(signal, start=signal.start - first) for signal in chosen + tachometers]
        channels, rate, stretches, times = align(log, signals, options.rate, notes)
        return Recording(
            channels[: len(chosen)],
            names,
            [signal.unit for signal in chosen],
            rate,
            log.rpm,
            speed=channels[-1] if tachometers else None,
            values=at_samples(log, times),
            stretches=stretches,
            origin=_later(log.origin, first),
            window=log.window,
            label_column=log.label_column,
            empty=[str(s.name) for s in log.signals if s.kind in ("status", "blank")],
            missing=[
                f"{s.missing} in {s.name or 'a channel'}"
                for s in log.signals
                if s.missing and (s in chosen or not wanted)
            ],
            notes=notes,
        )


def _later(origin: Origin, seconds: float) -> Origin:
    """The clock of channels that start after others counts from their own first sample."""
    return origin if origin.epoch is None else origin._replace(epoch=origin.epoch + seconds)


def _is_speed(signal: Signal) -> bool:
    usable = signal.kind == "numbers" and not signal.problem
    return usable and has_role(f"{signal.name} [{signal.unit}]" if signal.unit else signal.name, "rpm")


def _usual(signals: list[Signal], options: Options) -> list[Signal]:
    """The signals that are channels without being asked for."""
    expected = {name.casefold() for name in options.expected_channels or []}
    if expected and expected <= {str(signal.name).casefold() for signal in signals}:
        return [signal for signal in signals if str(signal.name).casefold() in expected]
    kinds = ("numbers", "status") if options.keeps_missing else ("numbers",)
    return [signal for signal in signals if signal.kind in kinds] or signals


def _left_out(log: Log, chosen: list[Signal], tachometers: list[Signal]) -> list[str]:
    others = (
        []
        if log.unrelated
        else [
            s
            for s in log.signals
            if s not in tachometers and s.kind in ("states", "status") and s not in chosen
        ]
    )
    reasons = {
        "states": "holds states",
        "status": "has no good value",
    }
    notes = [f"{s.name} {reasons[s.kind]}" for s in others] + [
        f"{s.name} gives the speed" for s in tachometers
    ]
    return [f"{note}, and is a channel only if --channels names it" for note in notes]


def _all_of(log: Log, usual: list[Signal]) -> tuple[list[Signal], list[str] | None]:
    """The names of loose variables differ from file to file, so they are not kept."""
    variables = list(dict.fromkeys(signal.title or _variable(signal) for signal in usual))
    if log.unrelated and len(variables) > 1:
        raise InputError(f"holds {listed(variables, 60)}; choose with --channels, or a channel column")
    named = not log.unrelated and all(signal.name for signal in usual)
    return usual, [str(signal.name) for signal in usual] if named else None


def _named(
    log: Log, usual: list[Signal], wanted: list[str], path: Path
) -> tuple[list[Signal], list[str] | None]:
    signals = list(dict.fromkeys(usual + log.signals))
    known = [signal.name or str(place) for place, signal in enumerate(signals)]
    places: list[int] = []
    for name in wanted:
        variables = _variables_called(name, signals, path) if log.unrelated else []
        places += variables or [find_channel(known, name if name in known else split_unit(name)[0])]
    if len(set(places)) < len(places):
        raise InputError(f"{', '.join(wanted)} name one channel twice; choose from {listed(known, 60)}")
    chosen = [signals[place] for place in places]
    if log.unrelated:
        return chosen, wanted if len(wanted) == len(chosen) and not any(map(str.isdecimal, wanted)) else None
    return chosen, [known[place] for place in places] if all(signal.name for signal in chosen) else None


def _variables_called(wanted: str, signals: list[Signal], path: Path) -> list[int]:
    """All the columns of a matrix, an entry with that title, or of several matches the one numbered like the file."""
    wanted = wanted.casefold()
    matrix = [
        place
        for place, signal in enumerate(signals)
        if (variable := _variable(signal).casefold()) != str(signal.name).casefold()
        and wanted in (variable, variable.rpartition(".")[2], signal.title.casefold())
    ]
    titled = [place for place, signal in enumerate(signals) if wanted == signal.title.casefold()]
    partly = [
        p
        for p, s in enumerate(signals)
        if wanted in f"{s.name} {s.title}".casefold() and not wanted.isdecimal()
    ]
    own = [p for p in partly if path.stem.isdecimal() and re.match(rf"X0*{path.stem}_", str(signals[p].name))]
    return matrix or next((found for found in (titled, partly, own) if len(found) == 1), [])


def _variable(signal: Signal) -> str:
    return (signal.name or "").rsplit(":", 1)[0]
