"""The loose variables of a .mat or .npz file: which are signals, and which rate or clock goes with each."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.data.validation import MIN_LENGTH
from augment.io.readers.clocks import counts_up, is_even
from augment.io.readers.logs import Log, Origin, Signal, columns_of
from augment.io.readers.options import Options
from augment.io.readers.roles import has_role, key, one_rate, unit_size

Variables = dict[str, np.ndarray]


def flattened(value: Any, name: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """The arrays and texts within structs and cells, under names such as `bench.runs(2).acc`."""
    if isinstance(value, dict):
        for field, inner in value.items():
            yield from flattened(inner, f"{name}.{field}" if name else field)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype.kind == "O"):
        for number, inner in enumerate(value if isinstance(value, list) else value.flat, 1):
            yield from flattened(inner, f"{name}({number})")
    elif isinstance(value, np.ndarray | np.generic | int | float | str):
        yield name, np.asarray(value)


def read_variables(arrays: Variables, options: Options) -> Log:
    numeric = {name: array for name, array in arrays.items() if array.dtype.kind in "fiub"}
    scalars = {name: float(array.item()) for name, array in numeric.items() if array.size == 1}
    vectors = {
        name: array.ravel() for name, array in arrays.items() if array.size in array.shape and array.size > 1
    }
    texts = {
        name.lower(): array.item().strip()
        for name, array in arrays.items()
        if array.dtype.kind == "U" and array.size == 1
    }
    rates = {
        name: v * (unit_size(_field(name), "rate") or 1)
        for name, v in scalars.items()
        if has_role(_field(name), "rate")
    }
    clocks = {name: v for name, v in vectors.items() if name in numeric and _is_clock(name, v, texts)}
    labels = [name for name in vectors if _is_label(_field(name), options)]
    signals = []
    for name, array in numeric.items():
        index = has_role(_field(name), "index") and counts_up(array.ravel())
        if array.size >= MIN_LENGTH and name not in (*clocks, *labels) and not index:
            signals += _signals(
                name, array, texts, {own: rates[own] for own in _nearest(name, rates)}, options
            )
    if not signals:
        raise InputError("holds no array of numbers; save the signal as a variable of its own")
    speeds = {value for name, value in scalars.items() if name.lower().endswith("rpm") and value >= 0}
    notes = (
        ["states several speeds, so none is used; give the right one with --rpm"] if len(speeds) > 1 else []
    )
    log = _timed(
        Log(signals, rpm=speeds.pop() if len(speeds) == 1 else None, unrelated=True, notes=notes), clocks
    )
    labels = [name for name in labels if len(vectors[name]) in {len(signal.values) for signal in signals}]
    if len(labels) > 1:
        raise InputError(f"{' and '.join(labels)} could each be the label; choose with --label-column")
    if labels:
        text = np.strings.strip(vectors[labels[0]].astype(str))
        text = np.where(np.strings.endswith(text, ".0"), np.strings.rpartition(text, ".")[0], text)
        log = replace(log, labels=np.where(text == "nan", "", text), label_column=labels[0])
    return log


def _signals(
    name: str, array: np.ndarray, texts: dict[str, str], rates: dict[str, float], options: Options
) -> list[Signal]:
    """An entry of a struct array may carry its own name and unit."""
    title, unit = _beside(name, texts, "name", "label"), _beside(name, texts, "unit", "units")
    title = title if name.rpartition(".")[0].endswith(")") else ""
    try:
        columns, rate = columns_of(array, options.rows), one_rate(rates, options.rate)
    except InputError as error:
        return [Signal(name, array.ravel(), problem=f"{name}: {error.args[0]}", title=title)]
    return [
        Signal(f"{name}:{n}" if columns[1:] else name, own, unit, rate, title=title)
        for n, own in enumerate(columns)
    ]


def _timed(log: Log, clocks: Variables) -> Log:
    """A signal with no rate follows the nearest clock of its own length."""
    seconds = {
        name: own.astype(float) * (unit_size(_field(name), "time") or 1) for name, own in clocks.items()
    }
    followed = [
        []
        if s.rate
        else _nearest(str(s.name), [name for name, own in clocks.items() if len(own) == len(s.values)])[:1]
        for s in log.signals
    ]
    if not (used := {name for own in followed for name in own}):
        return log
    zero = float(min(seconds[name][0] for name in used))
    times = {name: seconds[name] - zero for name in used}
    signals = [
        replace(s, times=times[own[0]]) if own else s for s, own in zip(log.signals, followed, strict=True)
    ]
    return replace(log, signals=signals, origin=Origin.of_count(zero))


def _nearest(name: str, others: Iterable[str]) -> list[str]:
    """Those that share the most structs with a variable."""
    shared = {
        other: sum(other.startswith(name[: end + 1]) for end, mark in enumerate(name) if mark == ".")
        for other in others
    }
    deepest = max(shared.values(), default=0)
    return [other for other, depth in shared.items() if depth == deepest]


def _field(name: str) -> str:
    return name.rpartition(".")[2]


def _beside(name: str, texts: dict[str, str], *fields: str) -> str:
    struct = name.lower().rpartition(".")[0]
    return next((texts[own] for field in fields if (own := f"{struct}.{field}") in texts), "")


def _is_clock(name: str, values: np.ndarray, texts: dict[str, str]) -> bool:
    """By its name or its entry's, or as the X beside a Y, which is how dSPACE writes its time axes."""
    if has_role(_field(name), "time") or has_role(_beside(name, texts, "name"), "time"):
        return counts_up(values)
    return key(_field(name.rpartition(".")[0])) == "x" and _field(name) == "Data" and is_even(values)


def _is_label(name: str, options: Options) -> bool:
    return key(name) == key(options.label_column) if options.label_column else has_role(name, "label")
