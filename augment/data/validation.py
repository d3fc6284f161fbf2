"""Turn what a user gives for each part of a window set into its one valid form, or say what is wrong."""

from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.data.context import Label
from augment.data.storage import allocate, batches, copy_rows, frozen
from augment.signal.bearing import Geometry

MIN_LENGTH = 4


def samples(values: Any, *, channels_named: bool) -> np.ndarray:
    """Read-only floating (n, channels, length) samples. Integers become a type that holds them exactly."""
    try:
        X = np.asanyarray(values)
    except ValueError:
        raise InputError("the windows differ in length; cut them to one") from None
    if hasattr(values, "toarray"):
        raise InputError("X is sparse, and windows are dense; pass X.toarray()")
    if X.dtype.kind not in "fiub":
        raise InputError(f"X must hold real numbers, not {X.dtype}")
    if X.ndim not in (2, 3):
        raise InputError(f"X must be shaped (n, channels, length) or (n, length), not {X.shape}")
    if X.size == 0:
        raise InputError(f"X is empty, with shape {X.shape}; give at least one window")
    X = X[:, None] if X.ndim == 2 else X
    _, channels, length = X.shape
    if length < MIN_LENGTH or (channels >= max(100, 8 * length) and not channels_named):
        raise InputError(
            f"X has {channels} channels of {length} samples; if time is its middle axis, use "
            f"X.transpose(0, 2, 1), and if not, name the channels and use {MIN_LENGTH} samples or more"
        )
    dtype = np.result_type(X.dtype, np.float32)
    if X.dtype != dtype or (X.flags.writeable and not isinstance(X, np.memmap)):
        X = copy_rows(X, np.arange(len(X)), allocate(X.shape, dtype))
    return frozen(X.view())


def require_finite(X: np.ndarray) -> None:
    for batch in batches(X):
        if not (finite := np.isfinite(X[batch])).all():
            window, channel, _ = np.argwhere(~finite)[0]
            raise InputError(
                f"window {batch.start + window} holds NaN or an infinite value in channel {channel}; "
                "remove that window or fill the gap"
            )


def column(name: str, values: Any, count: int, unit: str = "window") -> np.ndarray:
    """One value per window or channel, as numbers or text, which an .npz holds without pickle."""
    array = np.array(values)
    if array.dtype.kind == "O":
        array = np.array(["" if item is None or str(item) == "<NA>" else item for item in array.flat])
    if array.dtype.kind in "OS":
        array = np.strings.decode(array) if array.dtype.kind == "S" else array.astype(str)
    if array.ndim == 0:
        array = np.full(count, array)
    if array.shape not in ((count,), (count, 1)):
        raise InputError(
            f"{name} must have one value per {unit}, {count} in all, and has shape {array.shape}"
        )
    return frozen(array.reshape(count))


def labels(values: Any, count: int) -> np.ndarray:
    y = column("y", values, count)
    if y.dtype.kind == "U":
        blank = np.isin(np.strings.strip(y), ["", "nan"])
    else:
        blank = ~np.isfinite(y) | (y != np.rint(y)) if y.dtype.kind == "f" else np.zeros(count, bool)
    if blank.any():
        raise InputError(
            f"window {blank.argmax()} has the label '{y[blank.argmax()]}'; give each a name or a whole number"
        )
    return y if y.dtype.kind in "Uiu" else frozen(y.astype(np.int64))


def measurements(name: str, values: Any, count: int) -> np.ndarray:
    value = column(name, values, count)
    if value.dtype.kind not in "fiu" or np.isinf(value).any():
        raise InputError(f"{name} must hold a finite number for each window, or NaN where it is unknown")
    return frozen(value.astype(np.float64))


def speeds(values: Any, count: int) -> np.ndarray:
    rpm = column("rpm", values, count)
    if rpm.dtype.kind not in "fiu" or (rpm < 0).any() or np.isinf(rpm).any():
        raise InputError("rpm must hold numbers of 0 or more, with NaN where the speed is unknown")
    return frozen(rpm.astype(np.float64))


def scalar(name: str, value: Any) -> Any:
    """One value, which a file may have repeated for every window."""
    distinct = np.unique(column(name, np.ravel(value), np.size(value)))
    if len(distinct) != 1:
        raise InputError(f"{name} must be one value for the whole set, not {distinct[:4].tolist()}")
    return distinct.item()


def sampling_rate(value: Any) -> float:
    rate = scalar("rate", value)
    if isinstance(rate, str) or not 0 < rate < np.inf:
        raise InputError(f"rate must be a number of samples a second above 0, not {rate!r}")
    return float(rate)


def healthy_label(value: Any, y: np.ndarray | None) -> Label:
    """The label in the type that `y` has. A part of a set keeps it even without windows of that class."""
    label = str(scalar("healthy", value))
    return int(label) if y is not None and y.dtype.kind != "U" and label.lstrip("-").isdigit() else label


def dimensions(value: Any) -> Geometry:
    numbers = np.ravel(value)
    if numbers.shape != (4,) or numbers.dtype.kind not in "fiu" or not 0 < numbers[1] < numbers[2]:
        raise InputError(
            "geometry must be four numbers: the count of rolling elements, their diameter, the larger pitch "
            f"diameter, and the contact angle in degrees; not {numbers.tolist()}"
        )
    return Geometry(*map(float, numbers))
