"""Make the recordings of a set agree: in their channels, units, rate and bearing."""

import logging
from dataclasses import dataclass

import numpy as np

from augment.core.errors import InputError
from augment.core.text import listed
from augment.data.units import same_unit
from augment.io.readers.aligning import Stretch
from augment.io.readers.manifest import Entry
from augment.io.readers.options import Options
from augment.io.readers.recordings import Recording, read_recording
from augment.signal.resampling import SAME_RATE

log = logging.getLogger("augment")


@dataclass
class Source:
    """One file with one choice of channels, and the entries that label it."""

    entries: list[Entry]
    options: Options
    recording: Recording  # without its samples, if they are to be read again later
    rate: float | None
    dtype: np.dtype
    order: list[int]  # its channels, in the order of the set
    life: str | None = None  # the group or folder whose life it is a snapshot of
    failure: float | None = None  # when that life ends, in seconds

    def with_samples(self) -> Recording:
        return self.recording if self.recording.channels else read_recording(self.entries[0], self.options)

    @property
    def duration(self) -> float:
        """The seconds from its first sample to its last, or 0 if no rate is known."""
        last = self.recording.stretches[-1]
        return self.seconds_to(last) + (last.stop - 1 - last.first) / self.rate if self.rate else 0.0

    def seconds_to(self, stretch: Stretch) -> float:
        return stretch.first / (self.rate or np.inf) if stretch.shown is None else stretch.shown


def match_channels(
    sources: list[Source], wanted: list[str] | None
) -> tuple[list[str] | None, list[str] | None]:
    """Set each source's order, and return the set's names and units."""
    first = next((source for source in sources if source.recording.names), sources[0])
    names, units = first.recording.names, list(first.recording.units)
    keys = [name.casefold() for name in names or []]
    for source in sources:
        own, here, there = source.recording, source.entries[0], first.entries[0]
        own_keys = [name.casefold() for name in own.names or []]
        chosen = bool(wanted or here.channel or there.channel) and len(source.order) == len(first.order)
        if own_keys and sorted(own_keys) == sorted(keys) and len(set(keys)) == len(keys):
            source.order = np.argsort(own_keys)[np.argsort(keys).argsort()].tolist()
        elif own_keys and own_keys != keys and chosen:
            names = wanted if wanted and not any(map(str.isdecimal, wanted)) else None
        elif own_keys and own_keys != keys:
            raise InputError(
                f"{here.path}: has the channels {listed(own.names or [])}, and {there.name} has "
                f"{listed(first.recording.names or [])}; choose the same ones with --channels"
            )
        elif len(source.order) != len(first.order):
            raise InputError(
                f"{here.path}: has {len(source.order)} channels, and {there.name} has {len(first.order)}; "
                "choose the same ones with --channels"
            )
        for place, unit in enumerate(own.units[i] for i in source.order):
            if not same_unit(unit, units[place]):
                raise InputError(
                    f"{here.path}: channel {names[place] if names else place} is in {unit}, and in "
                    f"{units[place]} elsewhere; export them all in one unit"
                )
            units[place] = units[place] or unit
    return names, units if any(units) else None


def common_rate(sources: list[Source]) -> float | None:
    """The lowest. At a higher one, the empty top of some spectra would give their class away."""
    rates = sorted(source.rate for source in sources if source.rate)
    if not rates:
        return None
    if unknown := [source.entries[0].path for source in sources if not source.rate]:
        raise InputError(f"{unknown[0]}: has no rate, though others do; fill it in, or pass --rate")
    alike = [rate for rate in rates if rate <= rates[0] * (1 + SAME_RATE)]
    lowest = alike[len(alike) // 2]
    if count := len(rates) - len(alike):
        log.warning(f"Resampled {count} of {len(rates)} recordings to the lowest rate, {lowest:g} Hz.")
    return lowest


def common_bearing(entries: list[Entry]) -> str | None:
    bearings = sorted({entry.bearing for entry in entries if entry.bearing})
    if len(bearings) > 1:
        log.warning(f"The bearings differ ({', '.join(bearings)}), so fault frequencies are not used.")
    return bearings[0] if len(bearings) == 1 else None
