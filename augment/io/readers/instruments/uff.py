"""The time records of universal files: data set 58."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.core.files import import_extra
from augment.data.storage import require_memory
from augment.io.readers.clocks import round_rate
from augment.io.readers.instruments.common import CUT_OFF, distinct_names, require_time_records, seconds_per
from augment.io.readers.logs import Log, Origin, Signal
from augment.io.readers.options import Options

FUNCTION_SET = 58
GENERAL, TIME_RESPONSE = 0, 1  # types of function
UNKNOWN_AXES, TIME_AXIS = (0, 1), 17
STEP_PRECISION = 5e-6  # A step is written with six digits.


def read(path: Path, options: Options) -> Log:
    require_memory(8 * path.stat().st_size)
    library = import_extra("pyuff", "uff")
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - 256, 0))
        if not stream.read().rstrip(b" \r\n\0\x1a").endswith(b"  -1"):
            raise InputError(
                "is cut off, or is no universal file, as it does not end with -1; export it again"
            )
    file = library.UFF(str(path))
    sets = [file.read_datasets(int(n)) for n in np.flatnonzero(file.get_dataset_types() == FUNCTION_SET)]
    records = [(own, size) for own in sets if (size := _seconds_per_unit(own))]
    titles = [_title(own) for own, _ in records]
    places = [f"{_title(own)} {own['rsp_node']}:{own['rsp_dir']}".strip() for own, _ in records]
    zero, signals = min((own["x"][0] * size for own, size in records), default=0), []
    for (own, size), name in zip(records, distinct_names(titles, places), strict=True):
        if len(own["data"]) != own["num_pts"]:
            raise InputError(CUT_OFF)
        signal = Signal(name, own["data"], _text(own["ordinate_axis_units_lab"]))
        if own["abscissa_spacing"] == 1:
            rate = round_rate(1 / (own["abscissa_inc"] * size), STEP_PRECISION)
            signals.append(replace(signal, rate=rate, start=own["x"][0] * size - zero))
        else:
            signals.append(replace(signal, times=own["x"] * size - zero))
    others = [_title(own) or "a function" for own in sets if not _seconds_per_unit(own)]
    notes = require_time_records(signals, others, "other data sets than 58")
    return Log(signals, origin=_origin(records[0][0]), notes=notes)


def _seconds_per_unit(record: dict[str, Any]) -> float | None:
    function, axis = record["func_type"], record["abscissa_spec_data_type"]
    in_time = (function == TIME_RESPONSE and axis in UNKNOWN_AXES) or (
        function in (GENERAL, TIME_RESPONSE) and axis == TIME_AXIS
    )
    return seconds_per(record["abscissa_axis_units_lab"], record["abscissa_axis_lab"]) if in_time else None


def _origin(record: dict[str, Any]) -> Origin:
    with suppress(ValueError):
        date = datetime.strptime(record["id3"].strip(), "%d-%b-%y %H:%M:%S")
        return Origin(0, date.replace(tzinfo=UTC).timestamp())
    return Origin()


def _title(record: dict[str, Any]) -> str:
    return _text(record["rsp_ent_name"]) or _text(record["id1"])


def _text(text: str) -> str:
    return "" if text.strip().upper() == "NONE" else text.strip()
