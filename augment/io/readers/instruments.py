"""The formats of instruments and archives: WAV, TDMS, UFF, MDF and .ts."""

import gc
import io
import logging
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.core.files import import_extra
from augment.data.storage import require_memory
from augment.io.readers import names
from augment.io.readers.clocks import round_rate
from augment.io.readers.logs import Log, Signal, columns_of
from augment.io.readers.options import Options

CUT_OFF = "is cut off before its end; copy or export it again"
UFF_FUNCTION, UFF_TIME_RESPONSE, UFF_TIME_AXIS = 58, 1, 17
UFF_PRECISION = 5e-6  # A step is written with six digits.


def read_wav(path: Path, options: Options) -> Log:
    from scipy.io import wavfile

    require_memory(2 * path.stat().st_size)
    with warnings.catch_warnings(record=True, action="always") as caught:
        rate, samples = wavfile.read(path)
    if any("EOF" in str(warning.message) for warning in caught or []):
        raise InputError(CUT_OFF)
    # The unit keeps files of different depths, whose scales differ, from being mixed.
    unit = "" if samples.dtype.kind == "f" else f"{samples.dtype.name} counts"
    return Log([Signal(None, values, unit, float(rate)) for values in columns_of(samples, "samples")])


def read_tdms(path: Path, options: Options) -> Log:
    require_memory(4 * path.stat().st_size)
    library = import_extra("nptdms", "tdms")
    file = _quietly(lambda: library.TdmsFile.read(path))
    if file.file_status.incomplete_final_segment:
        raise InputError(CUT_OFF)
    channels = [channel for group in file.groups() for channel in group.channels() if len(channel)]
    clocks = [channel for channel in channels if _is_tdms_clock(channel.name, channel.dtype)]
    channels = [channel for channel in channels if channel.dtype.kind in "fiub" and channel not in clocks]
    several = len({channel.group_name for channel in channels}) > 1
    starts = [channel.properties.get("wf_start_offset", 0.0) for channel in channels]
    signals = []
    for channel, start in zip(channels, starts, strict=True):
        step, times = channel.properties.get("wf_increment"), None
        own = [c for c in clocks if c.group_name == channel.group_name and len(c) == len(channel)]
        if own:
            elapsed = own[0][:] - own[0][0]
            times, step = elapsed / np.timedelta64(1, "s") if elapsed.dtype.kind == "m" else elapsed, None
        elif step and len(set(starts)) > 1:
            times = start - min(starts) + step * np.arange(len(channel))
        name = f"{channel.group_name}/{channel.name}" if several else channel.name
        unit = channel.properties.get("unit_string", "")
        signals.append(Signal(name, channel[:], unit, round_rate(1 / step) if step else None, times))
    dates = [c[0] for c in clocks if c.dtype.kind == "M"] or [
        c.properties.get("wf_start_time") for c in channels
    ]
    origin = (
        float((min(dates) - np.datetime64(0, "s")) / np.timedelta64(1, "s")) if dates and all(dates) else 0
    )
    signals = _require_some(signals, "holds no channel of numbers")
    return Log(signals, unrelated=several, origin=max(origin, 0), dated=origin > 0)


def read_uff(path: Path, options: Options) -> Log:
    require_memory(8 * path.stat().st_size)
    library = import_extra("pyuff", "uff")
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - 256, 0))
        if not stream.read().rstrip(b" \r\n\0\x1a").endswith(b"  -1"):
            raise InputError(
                "is cut off, or is no universal file, as it does not end with -1; export it again"
            )
    file = library.UFF(str(path))
    sets = [file.read_sets(int(n)) for n in np.flatnonzero(file.get_set_types() == UFF_FUNCTION)]
    records = [
        own
        for own in sets
        if own["func_type"] == UFF_TIME_RESPONSE
        or (own["func_type"] == 0 and own["abscissa_spec_data_type"] == UFF_TIME_AXIS)
    ]
    titles = [_uff_text(own["rsp_ent_name"]) or _uff_text(own["id1"]) for own in records]
    signals = []
    for own, title in zip(records, titles, strict=True):
        if len(own["data"]) != own["num_pts"]:
            raise InputError(CUT_OFF)
        name = (
            title if title and Counter(titles)[title] == 1 else f"{title} {own['rsp_node']}:{own['rsp_dir']}"
        )
        even, unit = own["abscissa_spacing"] == 1, _uff_text(own["ordinate_axis_units_lab"])
        rate = round_rate(1 / own["abscissa_inc"], UFF_PRECISION) if even else None
        signals.append(
            Signal(name.strip(), own["data"], unit, rate, None if even else own["x"] - own["x"][0])
        )
    return Log(
        _require_some(signals, "holds no time record" + (", only spectra or the like" if sets else ""))
    )


def read_mdf(path: Path, options: Options) -> Log:
    require_memory(4 * path.stat().st_size)
    library = import_extra("asammdf", "mdf")

    def read() -> list:
        with library.MDF(path) as file:
            # A state with names for its values, such as a gear, keeps its numbers.
            pairs = zip(file.iter_channels(), file.iter_channels(raw=True), strict=True)
            return [own if own.samples.dtype.kind in "fiub" else raw for own, raw in pairs]

    found = _quietly(read)
    found = [own for own in found if len(own) and own.samples.dtype.kind in "fiub" and own.samples.ndim == 1]
    _require_some(found, "holds no time record, only raw bus frames or text, which a DBC file must decode")
    origin, counts = min(own.timestamps[0] for own in found), Counter(own.name for own in found)
    signals = []
    for own in found:
        name = own.name if counts[own.name] == 1 else f"{own.group_index}/{own.name}"
        invalid = own.invalidation_bits
        values = own.samples if invalid is None else np.where(invalid, np.nan, own.samples)
        signals.append(Signal(name, values, own.unit, times=own.timestamps - origin))
    return Log(signals, origin=float(origin))


def read_ts(path: Path, options: Options) -> Log:
    require_memory(12 * path.stat().st_size)
    encoding = options.encoding or "utf-8-sig"
    read = import_extra("sktime.datasets", "ts").load_from_tsfile_to_dataframe
    found = read(str(path), encoding=encoding)
    frame, y = found if isinstance(found, tuple) else (found, None)
    lengths = frame.map(len).to_numpy()
    if (lengths != lengths[:, :1]).any():
        raise InputError("has a case whose channels differ in length; cut them to one")
    lengths = lengths[:, 0]
    if y is not None:
        with path.open(encoding=encoding) as file:  # sktime puts labels in lower case.
            stated = next(
                (line.split()[2:] for line in file if line.lower().startswith("@classlabel true")), []
            )
        spelling = {label.lower(): label for label in stated}
        if unknown := [label for label in y if label not in spelling]:
            raise InputError(
                f"has a case labelled '{unknown[0][:20]}', which @classLabel does not list; mend it"
            )
        y = np.repeat([spelling[label] for label in y], lengths)
    signals = [Signal(None, np.concatenate([case.to_numpy() for case in frame[name]])) for name in frame]
    runs = np.arange(len(frame)).repeat(lengths)
    notes = [f"its cases have {lengths.min()} to {lengths.max()} samples, and their ends may go unused"]
    notes = notes if np.ptp(lengths) else []
    return Log(
        signals, labels=y, label_column="@classLabel", runs=runs, window=int(lengths.min()), notes=notes
    )


def _quietly(read: Callable[[], Any]) -> Any:
    """These libraries log and print tracebacks on a damaged file, even as its half-open reader is collected."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            try:
                return read()
            except Exception as error:
                failure = error.with_traceback(None)
                failure.__context__ = None
            gc.collect()
    finally:
        logging.disable(before)
    raise failure


def _is_tdms_clock(name: str, dtype: np.dtype) -> bool:
    return dtype.kind == "M" or (
        dtype.kind in "fiu" and names.key(name) != "t" and names.clock_unit(name) in ("", "s")
    )


def _uff_text(text: str) -> str:
    return "" if text.strip().upper() == "NONE" else text.strip()


def _require_some(signals: list, cause: str) -> list:
    if not signals:
        raise InputError(f"{cause}; export the signals against time")
    return signals
