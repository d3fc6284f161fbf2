"""Windows with a numeric value, and how generation carries that value along."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.data.selection import MIN_PER_CLASS
from augment.data.windows import Windows
from augment.generators.methods import DEFAULT_METHOD, TRANSFORM_METHODS

# The first is the default. A blend takes the same blend of its parents' values, and noise leaves a value true.
KEEP_VALUES_TRUE = ("smote", "borderline-smote", "adasyn", "smote-noise", "noise", "coloured-noise")
MOST_BANDS = 5

log = logging.getLogger("augment")


def measured_rows(data: Windows) -> np.ndarray:
    if data.value is None or not np.isfinite(data.value).any():
        raise InputError(
            "the windows have no values; read them with --value-column or --remaining-life, or give each a value"
        )
    return np.flatnonzero(np.isfinite(data.value))


def has_target(data: Windows) -> np.ndarray:
    """All windows, or in a set with values, those whose value is known."""
    return np.ones(len(data), bool) if data.value is None else np.isfinite(data.value)


def in_classes(data: Windows) -> Windows:
    """Without labels, bands of the value stand in for classes. Nothing learns from a window whose value is unknown."""
    rows = measured_rows(data)
    if data.y is not None:
        return data
    bands = value_bands(np.asarray(data.value)[rows])
    y = np.full(len(data), bands[0], bands.dtype)
    y[rows] = bands
    return replace(data, y=y)


def value_bands(value: np.ndarray) -> np.ndarray:
    """The name of each value's band. Bands are equally wide, so levelling them fills the rare values in.

    One with too few values to learn from joins its neighbour.

    >>> np.unique(value_bands(np.r_[np.linspace(0, 1, 90), np.linspace(9, 10, 10)])).tolist()
    ['1: 0 to 1', '2: 9 to 10']
    """
    edges = [-np.inf]
    for edge in np.linspace(value.min(), value.max(), MOST_BANDS + 1)[1:-1]:
        if min(((edges[-1] <= value) & (value < edge)).sum(), (value >= edge).sum()) >= MIN_PER_CLASS:
            edges.append(edge)
    band = np.digitize(value, edges[1:])
    names = [
        f"{k + 1}: {value[band == k].min():.3g} to {value[band == k].max():.3g}" for k in range(len(edges))
    ]
    return np.array(names)[band]


def value_options(options: dict[str, Any], *, saving: bool = False) -> dict[str, Any]:
    """The options of `generate`, with a method whose windows can be given a value."""
    if saving or options.get("from_generator"):
        raise InputError("a saved generator holds no values; leave out --save-generator and --from")
    method = options.get("method") or DEFAULT_METHOD
    if not isinstance(method, str) or method in (DEFAULT_METHOD, *KEEP_VALUES_TRUE):
        return options | {"method": KEEP_VALUES_TRUE[0] if method == DEFAULT_METHOD else method}
    if method not in TRANSFORM_METHODS:
        raise InputError(
            f"'{method}' cannot give a new window its value; choose from {', '.join(KEEP_VALUES_TRUE)}"
        )
    log.warning(f"Each new window keeps its parent's value, though {method} may alter the true one.")
    return options
