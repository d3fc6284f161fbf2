"""Read one recording, whatever its format."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from augment.files import reading
from augment.readers.channels import find_channel
from quality.errors import InputError

RATE_NAMES = ("fs", "sr", "rate", "samplerate", "samplingrate", "samplingfrequency")
CLOCK_NAMES = ("t", "time", "timestamp", "timestamps")


@dataclass(frozen=True)
class Recording:
    """Channels of equal length, and what the file says about them."""

    channels: list[np.ndarray]
    names: list[str] | None = None
    rate: float | None = None
    rpm: float | None = None

    def __len__(self) -> int:
        return len(self.channels[0])

    def read(self, start: int, stop: int) -> np.ndarray:
        """The (channels, samples) between two sample numbers."""
        return np.stack([channel[start:stop] for channel in self.channels])


def read_recording(path: Path, wanted: list[str] | None) -> Recording:
    """Open a recording with the wanted channels, or with all if that leaves no doubt."""
    with reading(path, f"a {path.suffix} recording"):
        if path.suffix.lower() not in READERS:
            path.stat()
            raise InputError(f"is not a kind of recording that can be read; use {' or '.join(READERS)} files")
        recording = READERS[path.suffix.lower()](path, wanted)
        if len({len(channel) for channel in recording.channels}) > 1:
            raise InputError("the chosen channels differ in length; choose ones that were recorded together")
        return recording


def _read_npy(path: Path, wanted: list[str] | None) -> Recording:
    columns = _columns(np.lib.format.open_memmap(path, "r"))
    positions = [str(position) for position in range(len(columns))]
    return Recording([columns[find_channel(positions, name)] for name in wanted or positions])


def _read_mat(path: Path, wanted: list[str] | None) -> Recording:
    from scipy.io import loadmat, matlab

    with path.open("rb") as file:
        if matlab.matfile_version(file)[0] == 2:
            raise InputError("is a MATLAB v7.3 file; in MATLAB, save it again with the option -v7")
        contents = loadmat(file)
    arrays = {k: v for k, v in contents.items() if isinstance(v, np.ndarray) and v.dtype.kind in "fiu"}
    scalars = {name.lower().replace("_", ""): float(v.item()) for name, v in arrays.items() if v.size == 1}
    signals = {name: v for name, v in arrays.items() if v.size > 1 and name.lower() not in CLOCK_NAMES}
    if not signals:
        raise InputError("holds no numeric array at its top level; save the signal as a variable of its own")
    if wanted is None and len(signals) > 1:
        raise InputError(f"holds {', '.join(signals)}; choose with --channels, or a channel column")
    if len(signals) == 1 and len(columns := _columns(*signals.values())) > 1:
        signals = {str(position): column for position, column in enumerate(columns)}
    names = list(signals)
    chosen = [names[find_channel(names, name)] for name in wanted or names]
    channels = [column for name in chosen for column in _columns(signals[name])]
    named = wanted and len(wanted) == len(channels) and not any(name.isdecimal() for name in wanted)
    speeds = [value for name, value in scalars.items() if name.endswith("rpm") and value >= 0]
    rates = [value for name, value in scalars.items() if name in RATE_NAMES and value > 0]
    return Recording(
        channels,
        wanted if named else None,
        rates[0] if len(rates) == 1 else None,
        speeds[0] if len(speeds) == 1 else None,
    )


def _columns(array: np.ndarray) -> list[np.ndarray]:
    if array.dtype.kind not in "fiub":
        raise InputError(f"holds {array.dtype} values; a recording is real numbers")
    if array.ndim not in (1, 2) or array.size == 0:
        raise InputError(
            f"has shape {array.shape}; a recording is (time,) or (time, channels), and not empty"
        )
    if array.ndim == 1 or len(array) == 1:
        return [array.reshape(-1)]
    if array.shape[1] > max(len(array), 256):
        raise InputError(f"has shape {array.shape}; time must be the first axis, so save its transpose")
    return list(array.T)


READERS: dict[str, Callable[[Path, list[str] | None], Recording]] = {".npy": _read_npy, ".mat": _read_mat}
