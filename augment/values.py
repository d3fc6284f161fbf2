"""Windows with a numeric value, and how generation carries that value along."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from augment.evidence import MIN_PER_CLASS
from augment.merging import with_added
from augment.windows import Windows
from generators.methods import DEFAULT_METHOD, TRANSFORM_METHODS
from quality.errors import InputError

# The first is the default. A blend takes the same blend of its parents' values, and noise leaves a value true.
KEEP_VALUES_TRUE = ("smote", "borderline-smote", "adasyn", "smote-noise", "noise", "coloured-noise")
MOST_BANDS = 5

log = logging.getLogger("augment")

Generate = TypeVar("Generate", bound=Callable[..., Windows])


def measured_rows(data: Windows) -> np.ndarray:
    if data.value is None or not np.isfinite(data.value).any():
        raise InputError(
            "the windows have no values; read them with --value-column or --remaining-life, or give each a value"
        )
    return np.flatnonzero(np.isfinite(data.value))


def carrying_values(generate: Generate) -> Generate:
    """Let `generate` take windows with values. Those whose value is unknown only pass through."""

    @wraps(generate)
    def with_values(data: Windows | None = None, **options: Any) -> Windows:
        from augment.pipeline import ShortfallError

        if not isinstance(data, Windows) or data.value is None:
            return generate(data, **options)
        rows = measured_rows(data)
        try:
            return _carried(data, rows, generate(in_classes(data), **value_options(options)))
        except ShortfallError as short:
            raise ShortfallError(str(short), _carried(data, rows, short.partial)) from None

    return cast(Generate, with_values)


def in_classes(data: Windows) -> Windows:
    """The windows that have a value. Without labels, bands of the value stand in for classes."""
    known = data[measured_rows(data)]
    return replace(known, y=value_bands(np.asarray(known.value))) if known.y is None else known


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


def value_options(options: dict[str, Any]) -> dict[str, Any]:
    """The options of `generate`, with a method whose windows can be given a value."""
    if options.get("save_generator") or options.get("from_generator"):
        raise InputError("a saved generator holds no values; leave out --save-generator and --from")
    method = options.get("method") or DEFAULT_METHOD
    if method in (DEFAULT_METHOD, *KEEP_VALUES_TRUE):
        return options | {"method": KEEP_VALUES_TRUE[0] if method == DEFAULT_METHOD else method}
    if method not in TRANSFORM_METHODS:
        raise InputError(
            f"'{method}' cannot give a new window its value; choose from {', '.join(KEEP_VALUES_TRUE)}"
        )
    log.warning(f"Each new window keeps its parent's value, though {method} may alter the true one.")
    return options


def _carried(data: Windows, rows: np.ndarray, result: Windows) -> Windows:
    """All of `data`, and then what `result` added to its `rows`."""
    if len(result) == len(rows):
        return replace(data, settings=result.settings)
    assert result.parents is not None
    parents = np.append(rows, -1)[result.parents[len(rows) :]]
    made = result[len(rows) :]
    return with_added(data, replace(made, y=None) if data.y is None else made, parents)
