"""What a file holds, in one form for every format."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from augment.core.errors import InputError
from augment.data.windows import Windows

FIRST_UNIX_TIME = 1e9
MOST_CHANNELS = 256  # Beyond this, an array that is wider than it is long is taken to lie on its side.


class Origin(NamedTuple):
    """What a file's clock showed at its first sample, and how that clock relates to the calendar."""

    seconds: float = 0.0
    epoch: float | None = None  # Unix seconds at the clock's zero, if the file has dates
    utc_offsets: tuple[tuple[float, float], ...] = ()  # from which Unix time each holds, if it names a zone
    day_first_assumed: bool = False

    @classmethod
    def of_count(cls, seconds: float) -> Origin:
        """A count of seconds that is large enough is a Unix time."""
        return cls(seconds, 0.0, ((0, 0),)) if seconds > FIRST_UNIX_TIME else cls(seconds)

    def unix_time(self, wall_clock: float) -> float:
        """Read a local time in the file's own zone."""
        begun = [offset for since, offset in self.utc_offsets if since + offset <= wall_clock]
        return wall_clock - (begun[-1] if begun else self.utc_offsets[0][1] if self.utc_offsets else 0)


@dataclass(frozen=True, eq=False)
class Signal:
    name: str | None
    values: np.ndarray
    unit: str = ""
    rate: float | None = None
    times: np.ndarray | None = None  # seconds from the log's origin, where each sample has its own
    start: float = 0.0  # seconds from the log's origin, where it has only a rate
    problem: str = ""  # why it cannot be used, which matters only if it is chosen
    kind: str = "numbers"  # as in `Cells`
    title: str = ""  # a name that the file gives it, beside that of its variable
    missing: str = ""  # the words, flags and codes that were taken for missing values


@dataclass(frozen=True)
class Log:
    """`times`, `labels`, `values`, `runs` and `groups` have an entry per row. A blank label is none, as is NaN."""

    signals: list[Signal]
    rpm: float | None = None
    times: np.ndarray | None = None
    origin: Origin = field(default_factory=Origin)
    labels: np.ndarray | None = None
    label_column: str | None = None
    values: np.ndarray | None = None
    runs: np.ndarray | None = None
    groups: np.ndarray | None = None  # unlike runs, they mean the same in every file
    window: int | None = None  # the length of the cases that the file is made of
    unrelated: bool = False  # the signals are loose variables, so the user must choose among them
    fill_gaps: bool = False  # a logger lost the missing values, where in an array they may be meant
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_windows(cls, data: Windows) -> Self:
        """A window set end to end, for a manifest or a folder that lists one."""
        if data.is_synthetic.any():
            raise InputError("holds synthetic windows, which would pass for recorded ones; move it elsewhere")
        count, channels, length = data.X.shape
        names = [None] * channels if data.channels is None else data.channel_names
        units = [""] * channels if data.units is None else data.units.tolist()
        signals = [Signal(names[i], data.X[:, i].ravel(), units[i], data.rate) for i in range(channels)]
        signals += [] if data.rpm is None else [Signal("rpm", data.rpm.repeat(length), rate=data.rate)]
        group = data.recording if data.group is None else data.group
        labels, groups = (None if v is None else v.astype(str).repeat(length) for v in (data.y, group))
        runs = np.arange(count).repeat(length)
        values = None if data.value is None else data.value.repeat(length)
        return cls(
            signals,
            labels=labels,
            label_column="label",
            values=values,
            runs=runs,
            groups=groups,
            window=length,
        )


def columns_of(array: np.ndarray, rows: str | None) -> list[np.ndarray]:
    """The channels of a (time,) or (time, channels) array. `rows` is the option of that name."""
    if array.dtype.kind not in "fiub":
        raise InputError(f"holds {array.dtype} values; a recording is real numbers")
    if array.ndim not in (1, 2) or array.size == 0:
        raise InputError(
            f"has shape {array.shape}; a recording is (time,) or (time, channels), and not empty"
        )
    if array.ndim == 1 or len(array) == 1:
        return [array.reshape(-1)]
    if rows == "channels" and array.shape[1] > len(array):
        return list(array)
    if rows != "samples" and array.shape[1] > max(len(array), MOST_CHANNELS):
        raise InputError(
            f"has {len(array)} rows of {array.shape[1]} values, so it looks transposed; say what a row is with "
            "--rows channels or --rows windows"
        )
    return list(array.T)
