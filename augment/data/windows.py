"""`Windows`: an immutable set of windows, with what is known of each."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from types import MappingProxyType
from typing import Any, Self, get_args

import numpy as np

from augment.core.errors import InputError
from augment.core.files import PathLike
from augment.data import splitting, validation
from augment.data.context import Kind, Label
from augment.data.export import StoredSet, writer_for
from augment.data.schema import FORMAT_VERSION, NO_PARENT, PER_SET, PER_WINDOW, ROW, TABLES
from augment.data.storage import copy_rows, frozen
from augment.data.units import same_name, same_unit
from augment.signal.bearing import Geometry


@dataclass(frozen=True, eq=False, repr=False)
class Windows:
    """Samples shaped (n, channels, length), which may be disk-backed. docs/files.md describes each part.

    Parameters
    ----------
    X : ndarray
        The samples. An (n, length) array has one channel.
    y, value : ndarray
        A label, or a numeric target, for each window.
    group : ndarray
        What a split keeps together, such as a machine.
    rate, rpm, bearing : float
        Samples a second, the shaft speed, and the name or dimensions of the bearing.

    Examples
    --------
    >>> data = Windows(np.zeros((3, 100)), ["normal", "normal", "leak"], rate=50)
    >>> data[data.y == "normal"].X.shape
    (2, 1, 100)
    """

    X: np.ndarray
    y: np.ndarray | None = None
    _: KW_ONLY
    value: np.ndarray | None = None
    group: np.ndarray | None = None
    recording: np.ndarray | None = None
    start: np.ndarray | None = None
    time: np.ndarray | None = None  # seconds at each window's first sample, or NaN
    dated: bool | None = None  # whether `time` counts from 1970, and not on a file's own clock
    rpm: np.ndarray | None = None
    meta: Mapping[str, np.ndarray] = field(default_factory=dict)
    channels: np.ndarray | None = None
    units: np.ndarray | None = None
    rate: float | None = None
    bearing: str | None = None
    geometry: Geometry | None = None
    healthy: Label | None = None
    kind: Kind | None = None
    synthetic: np.ndarray | None = None
    method: np.ndarray | None = None
    cluster: np.ndarray | None = None
    parents: np.ndarray | None = None
    changes: Mapping[str, np.ndarray] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        X = validation.samples(self.X, channels_named=self.channels is not None)
        self._check_samples(X)
        object.__setattr__(self, "X", X)
        n, channels, _ = X.shape
        cleaners = {name: partial(validation.column, name, count=n) for name in PER_WINDOW} | {
            "y": lambda values: validation.labels(values, n),
            "value": lambda values: validation.measurements("value", values, n),
            "time": lambda values: validation.measurements("time", values, n),
            "dated": lambda flag: bool(validation.scalar("dated", flag)),
            "rpm": lambda values: validation.speeds(values, n),
            "synthetic": lambda values: frozen(validation.column("synthetic", values, n).astype(bool)),
            "parents": lambda values: _parents(values, n),
            "meta": lambda table: _columns(table, n),
            "changes": lambda table: _columns({name: np.asarray(v, float) for name, v in table.items()}, n),
            "channels": lambda names: validation.column("channels", names, channels, "channel"),
            "units": lambda names: validation.column("units", names, channels, "channel"),
            "rate": validation.sampling_rate,
            "bearing": lambda name: str(validation.scalar("bearing", name)),
            "geometry": validation.dimensions,
            "healthy": lambda label: validation.healthy_label(label, self.y),
            "kind": _kind,
            "settings": lambda settings: MappingProxyType(dict(settings)),
        }
        for name, clean in cleaners.items():
            if getattr(self, name) is not None:
                object.__setattr__(self, name, clean(getattr(self, name)))

    @staticmethod
    def _check_samples(X: np.ndarray) -> None:
        validation.require_finite(X)

    def __len__(self) -> int:
        return len(self.X)

    def __repr__(self) -> str:
        n, channels, length = self.X.shape
        classes = "unlabelled" if self.y is None else f"{len(np.unique(self.y))} classes"
        if self.value is not None:
            classes = f"{np.isfinite(self.value).sum()} with a value"
        return (
            f"<Windows: {n} of {channels} x {length} samples, {classes}, {self.is_synthetic.sum()} synthetic>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        parts: dict[str, Any] = vars(self) | {
            name: dict(getattr(self, name)) for name in (*TABLES, "settings")
        }
        return partial(type(self), **parts), ()

    def __getitem__(self, index: Any) -> Self:
        """The windows at a slice, a mask or a list of rows. Parents that are left behind become -1."""
        rows = np.atleast_1d(np.arange(len(self))[index])
        parts = {name: getattr(self, name)[rows] for name in PER_WINDOW if getattr(self, name) is not None}
        if "parents" in parts:
            moved = np.full(len(self) + 1, NO_PARENT)  # The extra entry is the one that NO_PARENT indexes.
            moved[rows] = np.arange(len(rows))
            parts["parents"] = moved[parts["parents"]]
        parts |= {table: {k: v[rows] for k, v in getattr(self, table).items()} for table in TABLES}
        return replace(self, X=frozen(copy_rows(self.X, rows)), **parts)

    @property
    def is_synthetic(self) -> np.ndarray:
        """`synthetic`, or all false if the set does not say."""
        return np.zeros(len(self), bool) if self.synthetic is None else self.synthetic

    @property
    def speeds(self) -> np.ndarray:
        """`rpm`, or all NaN if the set does not say."""
        return np.full(len(self), np.nan) if self.rpm is None else self.rpm

    @property
    def channel_names(self) -> list[str]:
        """`channels`, or their positions if the set does not name them."""
        return [str(name) for name in (range(self.X.shape[1]) if self.channels is None else self.channels)]

    @property
    def quantities(self) -> list[str]:
        """Each channel's name and unit, as a caption."""
        names = [f"channel {name}" if self.channels is None else name for name in self.channel_names]
        units = [""] * len(names) if self.units is None else self.units
        return [f"{name} ({unit})" if unit else name for name, unit in zip(names, units, strict=True)]

    def mismatch(self, other: Windows) -> str:
        """Why the windows of two sets cannot be compared, or an empty string if they can."""
        if self.X.shape[1:] != other.X.shape[1:]:
            return f"their (channels, length) are {self.X.shape[1:]} and {other.X.shape[1:]}"
        if self.rate and other.rate and not np.isclose(self.rate, other.rate):
            return f"their rates are {self.rate:g} and {other.rate:g} Hz"
        for name, same in (("channels", same_name), ("units", same_unit)):
            mine, theirs = getattr(self, name), getattr(other, name)
            if (
                mine is not None
                and theirs is not None
                and not all(map(same, mine.astype(str), theirs.astype(str), strict=False))
            ):
                return f"their {name} are {mine.tolist()} and {theirs.tolist()}"
        return ""

    def split(
        self, *, by: str = "group", hold_out: Iterable[Any] | None = None, share: float = 0.25, seed: int = 0
    ) -> tuple[Self, Self]:
        """Return a training and a test set with no value of the column `by` on both sides.

        The test takes the values in `hold_out`, or else a random `share` of each class's. It holds only
        real windows. Windows that would leak it are on neither side: those that overlap it or repeat it, and synthetic
        ones with a parent outside the training set.
        """
        train, test = splitting.split_rows(self, by, hold_out, share, seed)
        return self[train], self[test]

    def save(self, path: PathLike) -> None:
        """Write an .npz, .csv, .parquet or .mat that `augment.load` opens. A failure leaves an old file whole."""
        writer_for(path)(self.stored(), path)

    def stored(self) -> StoredSet:
        """The set as files hold it."""
        parts = {name: getattr(self, name) for name in (*PER_WINDOW, *PER_SET)}
        parts |= {prefix + k: v for table, prefix in TABLES.items() for k, v in getattr(self, table).items()}
        parts[ROW] = None if self.parents is None else np.arange(len(self))
        parts |= {"format_version": FORMAT_VERSION, "settings": json.dumps(dict(self.settings))}
        return StoredSet(self.X, {k: v for k, v in parts.items() if v is not None}, self.channel_names)


class Candidates(Windows):
    """Windows that await a verdict. NaN in them is a reason to refuse one window, and not the whole set."""

    @staticmethod
    def _check_samples(X: np.ndarray) -> None:
        pass


def as_windows(X: Any, **parts: Any) -> Windows:
    """`Windows` or an array, with those of the parts that are not None."""
    windows = X if isinstance(X, Windows) else Windows(X)
    given = {name: part for name, part in parts.items() if part is not None}
    return replace(windows, **given) if given else windows


def _columns(table: Mapping[str, Any], count: int) -> Mapping[str, np.ndarray]:
    return MappingProxyType({name: validation.column(name, values, count) for name, values in table.items()})


def _kind(value: Any) -> str:
    kind = validation.scalar("kind", value)
    if kind not in get_args(Kind):
        raise InputError(f"kind is vibration or process, not '{kind}'")
    return kind


def _parents(values: Any, count: int) -> np.ndarray:
    parents = np.asarray(values)
    shaped = parents.ndim == 2 and len(parents) == count and parents.dtype.kind == "i"
    if not shaped or (parents < NO_PARENT).any() or (parents >= count).any():
        raise InputError(f"parents must be ({count}, k) rows of this set, padded with {NO_PARENT}")
    return frozen(parents.astype(np.int32))
