"""ASAM MDF files, with decoded signals."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from augment.core.files import import_extra
from augment.data.storage import require_memory
from augment.io.readers.instruments.common import distinct_names, quietly, require_time_records, seconds_per
from augment.io.readers.logs import Log, Origin, Signal
from augment.io.readers.missing import has_no_reading
from augment.io.readers.options import Options

OTHER_AXES = {2: "angle", 3: "distance", 4: "an index"}  # by the master channel's type of synchronisation


def read(path: Path, options: Options) -> Log:
    require_memory(4 * path.stat().st_size)
    library = import_extra("asammdf", "mdf")

    def contents() -> tuple[list[tuple[Any, str]], datetime]:
        with library.MDF(path) as file:
            units = {
                group: file.get_channel_unit(group=group, index=index)
                for group, index in file.masters_db.items()
            }
            channels = [(own, units.get(own.group_index, "")) for own in file.iter_channels(raw=True)]
            return channels, file.header.start_time

    channels, date = quietly(contents)
    found, others = [], []
    for own, unit in channels:
        if not len(own) or own.samples.dtype.kind not in "fiub" or own.samples.ndim != 1:
            continue
        axis, synchronisation = own.master_metadata or ("", 0)
        if synchronisation not in OTHER_AXES and (size := seconds_per(unit, axis)):
            found.append((own, own.timestamps * size))
        else:
            others.append(f"{own.name} against {OTHER_AXES.get(synchronisation, unit or axis)}")
    names = distinct_names(
        [own.name for own, _ in found], [f"{own.group_index}/{own.name}" for own, _ in found]
    )
    zero = min((float(times[0]) for _, times in found), default=0)
    signals = [
        Signal(name, _values(own), own.unit, times=times - zero)
        for name, (own, times) in zip(names, found, strict=True)
    ]
    notes = require_time_records(signals, others, "raw bus frames or text, which a DBC file must decode")
    return Log(signals, origin=_origin(zero, date), fill_gaps=True, notes=notes)


def _values(raw: Any) -> np.ndarray:
    """A state with names for its values, such as a gear, keeps its numbers. One named "not available" is missing."""
    missing = (
        np.zeros(len(raw), bool) if raw.invalidation_bits is None else np.array(raw.invalidation_bits, bool)
    )
    values = raw.samples if raw.conversion is None else raw.conversion.convert(raw.samples)
    if values.dtype.kind not in "fiub":
        codes, rows = np.unique(raw.samples, return_inverse=True)
        meanings = [raw.conversion.convert(code[None])[0] for code in codes]
        numbers = [_number(code, meaning) for code, meaning in zip(codes, meanings, strict=True)]
        values = np.array(numbers, float)[rows]
    return np.where(missing, np.nan, values) if missing.any() else values


def _number(code: float, meaning: Any) -> float:
    if not isinstance(meaning, bytes):
        return meaning
    return np.nan if has_no_reading(meaning.decode(errors="replace").replace("_", " ")) else code


def _origin(zero: float, date: datetime) -> Origin:
    if date.year <= 1980:  # The logger had no calendar.
        return Origin(zero)
    offset = date.utcoffset()
    zones = () if offset is None else ((0.0, offset.total_seconds()),)
    return Origin(zero, date.replace(tzinfo=date.tzinfo or UTC).timestamp(), zones)
