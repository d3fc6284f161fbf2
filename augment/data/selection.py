"""The real windows that generators and the gate learn from: running, distinct, and bounded in number."""

import hashlib
import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from augment.core.errors import InputError
from augment.data.context import Context, Label, infer_kind
from augment.data.stopped import find_stopped, movement
from augment.data.storage import batches
from augment.data.windows import Windows
from augment.signal.bearing import CATALOGUE, DIMENSIONS_HELP, Geometry, catalogue_geometry, stated_geometry

HEALTHY_NAMES = ("normal", "healthy")
MIN_PER_CLASS = 10
KIND_SAMPLE = 128
# Each class is compared with every other, and each channel too, so the work grows with their squares.
MOST_CLASSES, MOST_CHANNELS = 256, 1024

log = logging.getLogger("augment")


def select_real(
    data: Windows, *, per_class: int, values: int, rng: np.random.Generator, among: np.ndarray | bool = True
) -> Windows:
    """Draw at most `per_class` windows of each class, and fewer if they would pass `values` samples in all.

    They come in random order within each class, and state their kind, geometry and healthy label.
    """
    require_within_limits(data)
    y, stopped = labels_of(data), stopped_windows(data)
    usable = ~data.is_synthetic & ~stopped & among
    if not usable.any():
        raise InputError(
            "there is no real window of a running machine to learn from; check the channels and rpm"
        )
    classes = np.unique(y[usable])
    most = min(per_class, max(values // (len(classes) * data.X[0].size), MIN_PER_CLASS))
    rows = np.concatenate(
        [_distinct(data.X, rng.permutation(np.flatnonzero(usable & (y == c))), most) for c in classes]
    )
    if stopped.any():
        log.warning(f"{stopped.sum()} windows are from a stopped machine. Nothing learns from them.")
    return described(replace(data[rows], healthy=healthy_label_of(data), settings={}))


def described(data: Windows) -> Windows:
    """The windows with their kind, geometry and healthy label stated."""
    require_within_limits(data)
    kind = data.kind or infer_kind(data.X[:: -(-len(data) // KIND_SAMPLE)], data.rate)
    log.info(f"Kind of data: {kind} (--kind overrides it).")
    return replace(data, kind=kind, geometry=geometry_of(data), healthy=healthy_label_of(data))


def require_within_limits(data: Windows) -> None:
    if (channels := data.X.shape[1]) > MOST_CHANNELS:
        raise InputError(
            f"there are {channels:,} channels, and the limit is {MOST_CHANNELS:,}; choose with --channels"
        )
    if data.y is not None and (classes := len(np.unique(data.y))) > MOST_CLASSES:
        raise InputError(
            f"there are {classes:,} classes, and the limit is {MOST_CLASSES}; merge some, or if the labels are "
            "measurements, pass their column as --value-column"
        )


def geometry_of(data: Windows) -> Geometry | None:
    """Dimensions given as the bearing come first, so that `--bearing` can overrule a file's own."""
    bearing = data.bearing or ""
    geometry = stated_geometry(bearing) or data.geometry or catalogue_geometry(bearing)
    if data.bearing and not geometry:
        log.warning(
            f"Bearing {data.bearing} is not one of {', '.join(CATALOGUE)}, so fault frequencies are not used. "
            f"Give it as {DIMENSIONS_HELP}."
        )
    return geometry


def context_of(windows: Windows, conditions: Iterable[str] = ()) -> Context:
    """The context of windows that `select_real` chose, with the named columns as numbers."""
    assert windows.kind
    numbers = {name: _numbers(windows, name) for name in conditions}
    return Context(windows.kind, windows.rate, windows.rpm, windows.geometry, windows.healthy, numbers)


def require_windows(data: object) -> None:
    if not isinstance(data, Windows):
        raise InputError("data must be Windows; make them with augment.load(path) or augment.Windows(X, y)")


def labels_of(data: Windows) -> np.ndarray:
    if data.y is None:
        raise InputError(
            "the windows have no labels; list the recordings in a manifest, add y to the .npz, or "
            "for a numeric target pass --value-column"
        )
    return data.y


def stopped_windows(data: Windows) -> np.ndarray:
    """Mark the real windows from a stopped machine."""
    real, stopped = ~data.is_synthetic, np.zeros(len(data), bool)
    moves = np.concatenate([movement(data.X[batch]) for batch in batches(data.X)])
    stopped[real] = find_stopped(moves[real], labels_of(data)[real], data.speeds[real])
    return stopped


def fingerprint(window: np.ndarray) -> bytes:
    """Equal for windows with equal samples."""
    return hashlib.sha256(window.tobytes()).digest()


def _distinct(X: np.ndarray, rows: np.ndarray, most: int) -> np.ndarray:
    """Repeats would make real windows look closer to each other than they are."""
    found: dict[bytes, int] = {}
    for row in rows:
        found.setdefault(fingerprint(X[row]), row)
        if len(found) == most:
            break
    return np.array(list(found.values()))


def _numbers(windows: Windows, name: str) -> np.ndarray:
    if name not in windows.meta:
        raise InputError(
            f"there is no column '{name}' to condition on; this set has {', '.join(windows.meta) or 'none'}"
        )
    with suppress(ValueError):
        if np.isfinite(numbers := windows.meta[name].astype(float)).all():
            return numbers
    raise InputError(
        f"to condition on '{name}', every window needs a plain number in that column; fill it in"
    )


def healthy_label_of(data: Windows) -> Label | None:
    named = [label for label in np.unique(labels_of(data)).tolist() if str(label).lower() in HEALTHY_NAMES]
    return named[0] if data.healthy is None and len(named) == 1 else data.healthy
