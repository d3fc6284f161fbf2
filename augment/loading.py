"""`augment.load`: from a file to `Windows`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from augment.archive import read_archive
from augment.files import PathLike
from augment.readers.channels import Channels, channel_list, find_channel
from augment.readers.cutting import cut_windows
from augment.readers.manifest import Entry, read_manifest
from augment.readers.recordings import READERS
from augment.validation import MIN_LENGTH, sampling_rate
from augment.windows import Candidates, Windows
from quality.context import Label
from quality.errors import InputError

log = logging.getLogger("augment")


def load(
    path: PathLike,
    *,
    window: int | None = None,
    hop: int | None = None,
    rate: float | None = None,
    rpm: float | None = None,
    bearing: str | None = None,
    channels: Channels | None = None,
    healthy_label: Label | None = None,
    kind: str | None = None,
) -> Windows:
    """Read an .npz window set, or cut a CSV manifest's recordings, or one recording, into windows.

    Args:
        path: The file. A manifest's paths are relative to it.
        window: Samples in a window. Recordings need it.
        hop: Samples from one window's start to the next; `window` by default.
        rate: Samples a second, where the files do not say.
        rpm: The shaft speed, where the files do not say.
        bearing: The bearing's catalogue name.
        channels: The channels to read, each by name, part of a name, or position from 0.
        healthy_label: The healthy class, if it is not called `normal` or `healthy`.
        kind: `vibration` or `process`, if it should not be inferred from the signals.
    """
    return _load(Path(path), Windows, window, hop, rate, rpm, bearing, channels, healthy_label, kind)


def load_candidates(path: PathLike, **options: Any) -> Windows:
    """`load`, for a set that may hold NaN, and need not have the healthy class."""
    return _load(Path(path), Candidates, **options | {"healthy_label": None})


def _load(
    path: Path,
    kind_of_set: type[Windows],
    window: int | None,
    hop: int | None,
    rate: float | None,
    rpm: float | None,
    bearing: str | None,
    channels: Channels | None,
    healthy_label: Label | None,
    kind: str | None,
) -> Windows:
    rate = None if rate is None else sampling_rate(rate)
    wanted = None if channels is None else channel_list(channels)
    if path.is_dir():
        raise InputError(
            f"{path}: is a folder; give a CSV manifest that lists each recording's path and label"
        )
    if path.suffix.lower() == ".npz":
        data = _complete_archive(read_archive(path, kind_of_set), path, window, hop, wanted)
    else:
        data = _cut(path, window, hop, wanted, rate, rpm)
    for name, given, own in (("rate", rate, data.rate), ("rpm", rpm, data.rpm)):
        if given is not None and own is not None and not np.any(own == given):
            log.warning(f"{path} gives its own {name}, so {given:g} is not used.")
    if healthy_label is not None and data.y is not None and str(healthy_label) not in data.y.astype(str):
        labels = ", ".join(np.unique(data.y).astype(str))
        raise InputError(
            f"{path}: the healthy class '{healthy_label}' has no windows; the labels are {labels}"
        )
    given_parts: dict[str, Any] = {
        "rate": None if data.rate else rate,
        "rpm": rpm if data.rpm is None else None,
        "bearing": bearing,
        "healthy": healthy_label,
        "kind": kind,
    }
    changes = {name: value for name, value in given_parts.items() if value is not None}
    return replace(data, **changes) if changes else data


def _cut(
    path: Path,
    window: int | None,
    hop: int | None,
    wanted: list[str] | None,
    rate: float | None,
    rpm: float | None,
) -> Windows:
    entries = [Entry(path, path.name)] if path.suffix.lower() in READERS else read_manifest(path)
    if window is None:
        raise InputError(f"{path}: say how many samples make a window, for example --window 1024")
    if window < MIN_LENGTH or (hop is not None and hop < 1):
        raise InputError(f"--window must be {MIN_LENGTH} samples or more, and --hop 1 or more")
    if wanted:
        entries = [replace(entry, channel=",".join(wanted)) for entry in entries]
    return cut_windows(entries, window, hop or window, rate=rate, rpm=rpm)


def _complete_archive(
    data: Windows, path: Path, window: int | None, hop: int | None, wanted: list[str] | None
) -> Windows:
    length = data.X.shape[-1]
    if window not in (None, length) or hop not in (None, length):
        raise InputError(
            f"{path}: is already cut into windows of {length} samples; leave out --window and --hop"
        )
    if wanted is None:
        return data
    chosen = [find_channel(data.channel_names, name) for name in wanted]
    labels = {
        name: getattr(data, name)[chosen] for name in ("channels", "units") if getattr(data, name) is not None
    }
    return replace(data, X=data.X[:, chosen], **labels)
