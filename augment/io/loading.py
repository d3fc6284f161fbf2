"""`augment.load`: from files, arrays or DataFrames to `Windows`."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.core.files import PathLike, reading
from augment.core.text import listed
from augment.data import storage
from augment.data.channels import Channels, channel_list, find_channel
from augment.data.context import Label
from augment.data.labels import spelled_label
from augment.data.validation import sampling_rate
from augment.data.windows import Candidates, Windows
from augment.io.readers.cutting import cut_unlabelled, cut_windows
from augment.io.readers.folders import list_entries
from augment.io.readers.formats import read_contents
from augment.io.readers.labelling import label_channels
from augment.io.readers.manifest import Entry
from augment.io.readers.options import Options
from augment.io.readers.survey import Survey, survey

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
    label_level: int | None = None,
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

    Parameters
    ----------
    path : path or Any
        A manifest, a folder, a table, a recording or a window set. Or else a DataFrame, a (time, channels) array,
        or a dict from each label to one of those or a list of them.
    window : int
        Samples in a window. By default, it is chosen from the rate and the speed.
    hop : int
        Samples from one window's start to the next; by default `window`, or 1 with values.
    rate : float
        Samples a second, where the files do not say.
    rpm : float
        The shaft speed, where the files do not say.
    bearing : str
        The bearing's catalogue name, or its four dimensions as text.
    channels : Channels
        The channels to read, each by name, part of a name, or position from 0.
    healthy_label : Label
        The healthy class, if it is not called `normal` or `healthy`.
    kind : str
        `vibration` or `process`, if it should not be inferred from the signals.
    label_column : str
        A table's column of labels, if its name does not show that.
    label_level : int
        Which level of folders names the classes, counted from 1.
    value_column : str or int
        A table's column of numbers to estimate, by name or position from 0. Each window takes the one at its last
        sample, and blank cells give NaN.
    remaining_life : bool
        Give each window, as its value, the time until the end of its run.
    life_cap : float
        The most remaining life that a window is given.
    time_column : str
        A table's column of times, if its name does not show that.
    run_column : str
        Likewise, the column that tells its runs apart.
    rows : str
        Whether a table's rows are `samples`, `windows` or `channels`, where that is in doubt.
    sheet : str
        The sheet of a workbook that has several.
    encoding : str
        That of text files, if it is not UTF-8.

    Examples
    --------
    >>> load({"normal": np.zeros(100), "leak": np.ones(50)}, window=25).y.tolist()
    ['normal', 'normal', 'normal', 'normal', 'leak', 'leak']
    """
    return read(
        path,
        window=window,
        hop=hop,
        rate=rate,
        rpm=rpm,
        bearing=bearing,
        channels=channels,
        healthy_label=healthy_label,
        kind=kind,
        label_column=label_column,
        label_level=label_level,
        value_column=value_column,
        remaining_life=remaining_life,
        life_cap=life_cap,
        time_column=time_column,
        run_column=run_column,
        rows=rows,
        sheet=sheet,
        encoding=encoding,
    ).windows


def load_candidates(path: PathLike, **options: Any) -> Windows:
    """`load`, for a set that may hold NaN, and need not have the healthy class."""
    return read(path, kind_of_set=Candidates, **options | {"healthy_label": None}).windows


def load_like(path: PathLike, length: int, model_rate: float | None, /, **options: Any) -> Windows:
    """`load`, in windows as long in time as a model's. Window sets stay as they are.

    With `keep_missing=True`, the result is `Candidates`, with NaN in the windows that `load` would leave out.
    With the model's channel names as `expected_channels`, those are read from a file that has them all.
    """
    kind_of_set = Candidates if options.pop("keep_missing", False) else Windows
    return read(path, model_window=(length, model_rate), kind_of_set=kind_of_set, **options).windows


@dataclass(frozen=True)
class Loaded:
    """The windows, and the recordings that they were cut from, unless the input was a window set."""

    windows: Windows
    survey: Survey | None
    options: Options

    def unlabelled(self) -> Windows | None:
        """The windows that no event or label covers, if there are any."""
        rest = self.survey and cut_unlabelled(self.survey, self.windows.X.shape[-1], self.options)
        if rest is None or rest.X.shape[1] == self.windows.X.shape[1]:
            return rest
        return _with_channels(rest, [rest.channel_names.index(name) for name in self.windows.channel_names])


def read(
    source: Any, *, rate: float | None = None, channels: Channels | None = None, **others: Any
) -> Loaded:
    """Takes what `load` does."""
    rate = None if rate is None else sampling_rate(rate)
    options = Options(rate=rate, channels=None if channels is None else channel_list(channels), **others)
    name = Path(source) if isinstance(source, str | os.PathLike) else IN_MEMORY
    found = _entries_or_set(source, name, options)
    if isinstance(found, Windows):
        with reading(name, "a window set"):
            data, recordings = _chosen_part(found, options), None
    else:
        recordings = survey(found, options)
        data = cut_windows(recordings, options)
        if not (options.channels or options.expected_channels or any(entry.channel for entry in found)):
            data = _without_label_channels(data, name)
    return Loaded(_with_given_facts(data, name, options), recordings, options)


def _entries_or_set(source: Any, name: Path, options: Options) -> list[Entry] | Windows:
    if isinstance(source, Mapping):
        return _labelled_entries(source)
    if name is not IN_MEMORY and (entries := list_entries(name, options)):
        return entries
    contents = read_contents(name, options, source if name is IN_MEMORY else None)
    return contents if isinstance(contents, Windows) else [Entry(name, name.name, contents=contents)]


def _with_given_facts(data: Windows, name: Path, options: Options) -> Windows:
    for option, given, own in (("rate", options.rate, data.rate), ("rpm", options.rpm, data.rpm)):
        if given is not None and own is not None and not np.any(own == given):
            log.warning(f"{name} gives its own {option}, so {given:g} is not used.")
    healthy = options.healthy_label
    if healthy is not None and data.y is not None:
        with reading(name, "labelled data"):
            healthy = spelled_label(healthy, data.y)
    facts: dict[str, Any] = {
        "rate": None if data.rate else options.rate,
        "rpm": options.rpm if data.rpm is None else None,
        "bearing": options.bearing,
        "healthy": healthy,
        "kind": options.kind,
    }
    changes = {part: value for part, value in facts.items() if value is not None}
    if options.bearing not in (None, data.bearing):
        changes["geometry"] = None  # The file's dimensions are those of the bearing that it names.
    return replace(data, **changes) if changes else data


def _without_label_channels(data: Windows, name: Path) -> Windows:
    if data.y is None or data.channels is None or not (repeats := label_channels(data)).any():
        return data
    which = listed(data.channels[repeats].tolist())
    log.warning(f"{name}: {which} only repeats the label, and is a channel only if --channels names it.")
    return _with_channels(data, np.flatnonzero(~repeats).tolist())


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
    length = data.X.shape[-1]
    if options.wants_values and data.value is None:
        raise InputError("is a window set with no values; give the logs, or save it with a value per window")
    if not options.model_window and {options.window, options.hop} - {None, length}:
        raise InputError(f"is already cut into windows of {length} samples; leave out --window and --hop")
    if options.channels is None:
        return data
    return _with_channels(data, [find_channel(data.channel_names, name) for name in options.channels])


def _with_channels(data: Windows, chosen: list[int]) -> Windows:
    X = storage.allocate((len(data), len(chosen), data.X.shape[-1]), data.X.dtype)
    for batch in storage.batches(data.X):
        X[batch] = data.X[batch, chosen]
        storage.release(X)
    labels = {
        name: getattr(data, name)[chosen] for name in ("channels", "units") if getattr(data, name) is not None
    }
    return replace(data, X=storage.frozen(X), **labels)
