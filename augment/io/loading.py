"""`augment.load`: from files, arrays or DataFrames to `Windows`."""

import logging
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.core.files import PathLike, reading
from augment.data import storage
from augment.data.channels import Channels, channel_list, find_channel
from augment.data.context import Label
from augment.data.labels import spelled_label
from augment.data.validation import sampling_rate
from augment.data.windows import Candidates, Windows
from augment.io.readers.cutting import cut_windows
from augment.io.readers.formats import read_contents
from augment.io.readers.manifest import Entry
from augment.io.readers.options import Options
from augment.io.readers.sources import list_entries

IN_MEMORY = Path("data")  # What messages call data that came from no file.

log = logging.getLogger("augment")


def load(
    path: PathLike | Any,
    *,
    window: int | None = None,
    hop: int | None = None,
    rate: float | None = None,
    rpm: float | None = None,
    bearing: str | None = None,
    channels: Channels | None = None,
    healthy_label: Label | None = None,
    kind: str | None = None,
    label_column: str | None = None,
    value_column: str | int | None = None,
    remaining_life: bool = False,
    life_cap: float | None = None,
    time_column: str | None = None,
    run_column: str | None = None,
    rows: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Windows:
    """Read a window set, or cut recordings into windows. docs/files.md describes each kind of input.

    Args:
        path: A manifest, a folder, a table, a recording or a window set. Or else a DataFrame, a
            (time, channels) array, or a dict from each label to one of those or a list of them.
        window: Samples in a window. By default, it is chosen from the rate and the speed.
        hop: Samples from one window's start to the next; by default `window`, or 1 with values.
        rate: Samples a second, where the files do not say.
        rpm: The shaft speed, where the files do not say.
        bearing: The bearing's catalogue name, or its four dimensions as text.
        channels: The channels to read, each by name, part of a name, or position from 0.
        healthy_label: The healthy class, if it is not called `normal` or `healthy`.
        kind: `vibration` or `process`, if it should not be inferred from the signals.
        label_column: A table's column of labels, if its name does not show that.
        value_column: A table's column of numbers to estimate, by name or position from 0. Each window takes
            the one at its last sample, and blank cells give NaN.
        remaining_life: Give each window, as its value, the time until the end of its run.
        life_cap: The most remaining life that a window is given.
        time_column: A table's column of times, if its name does not show that.
        run_column: Likewise, the column that tells its runs apart.
        rows: Whether a table's rows are `samples`, `windows` or `channels`, where that is in doubt.
        sheet: The sheet of a workbook that has several.
        encoding: That of text files, if it is not UTF-8.

    >>> load({"normal": np.zeros(100), "leak": np.ones(50)}, window=25).y.tolist()
    ['normal', 'normal', 'normal', 'normal', 'leak', 'leak']
    """
    return _load(**locals())


def load_candidates(path: PathLike, **options: Any) -> Windows:
    """`load`, for a set that may hold NaN, and need not have the healthy class."""
    return _load(path, kind_of_set=Candidates, **options | {"healthy_label": None})


def load_unlabelled(path: PathLike | Any, **options: Any) -> Windows:
    """The windows that `load` leaves out because no event or label covers them."""
    return _load(path, unlabelled=True, **options | {"healthy_label": None})


def load_like(path: PathLike, length: int, model_rate: float | None, /, **options: Any) -> Windows:
    """`load`, in windows as long in time as a model's. Window sets stay as they are.

    With `keep_missing=True`, the result is `Candidates`, with NaN in the windows that `load` would leave out.
    Give the model's channel names as `expected_channels`, so that a column with no values is still read.
    """
    kind_of_set = Candidates if options.pop("keep_missing", False) else Windows
    return _load(path, model_window=(length, model_rate), kind_of_set=kind_of_set, **options)


def _load(
    path: Any,
    *,
    rate: float | None = None,
    bearing: str | None = None,
    channels: Channels | None = None,
    healthy_label: Label | None = None,
    kind: str | None = None,
    **others: Any,
) -> Windows:
    rate = None if rate is None else sampling_rate(rate)
    options = Options(rate=rate, channels=None if channels is None else channel_list(channels), **others)
    name = Path(path) if isinstance(path, str | os.PathLike) else IN_MEMORY
    data = _read(path, name, options)
    for option, given, own in (("rate", rate, data.rate), ("rpm", options.rpm, data.rpm)):
        if given is not None and own is not None and not np.any(own == given):
            log.warning(f"{name} gives its own {option}, so {given:g} is not used.")
    if healthy_label is not None and data.y is not None:
        with reading(name, "labelled data"):
            healthy_label = spelled_label(healthy_label, data.y)
    given_parts: dict[str, Any] = {
        "rate": None if data.rate else rate,
        "rpm": options.rpm if data.rpm is None else None,
        "bearing": bearing,
        "healthy": healthy_label,
        "kind": kind,
    }
    changes = {part: value for part, value in given_parts.items() if value is not None}
    if bearing not in (None, data.bearing):
        changes["geometry"] = None  # The file's dimensions are those of the bearing that it names.
    return replace(data, **changes) if changes else data


def _read(source: Any, name: Path, options: Options) -> Windows:
    if isinstance(source, Mapping):
        return cut_windows(_labelled_entries(source), options)
    if name is not IN_MEMORY and (entries := list_entries(name, options)):
        return cut_windows(entries, options)
    contents = read_contents(name, options, source if name is IN_MEMORY else None)
    if not isinstance(contents, Windows):
        return cut_windows([Entry(name, name.name, contents=contents)], options)
    with reading(name, "a window set"):
        return _chosen_part(contents, options)


def _labelled_entries(classes: Mapping[Label, Any]) -> list[Entry]:
    entries = []
    for label, given in classes.items():
        several = isinstance(given, list | tuple) and all(np.ndim(item) for item in given)
        if several and not given:
            raise InputError(f"class {label} is empty; give it a recording")
        for place, item in enumerate(given if several else [given]):
            entries.append(Entry(Path(f"{label}[{place}]"), f"{label}[{place}]", str(label), contents=item))
    if not entries:
        raise InputError("the dict is empty; give a recording for each label")
    return entries


def _chosen_part(data: Windows, options: Options) -> Windows:
    count, _, length = data.X.shape
    if options.wants_values and data.value is None:
        raise InputError("is a window set with no values; give the logs, or save it with a value per window")
    if not options.model_window and {options.window, options.hop} - {None, length}:
        raise InputError(f"is already cut into windows of {length} samples; leave out --window and --hop")
    if options.unlabelled:
        raise InputError("is a window set, and has no unlabelled stretches; give the logs")
    if options.channels is None:
        return data
    chosen = [find_channel(data.channel_names, name) for name in options.channels]
    X = storage.allocate((count, len(chosen), length), data.X.dtype)
    for batch in storage.batches(data.X):
        X[batch] = data.X[batch, chosen]
        storage.release(X)
    labels = {
        name: getattr(data, name)[chosen] for name in ("channels", "units") if getattr(data, name) is not None
    }
    return replace(data, X=storage.frozen(X), **labels)
