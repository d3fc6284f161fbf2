"""Files of arrays: .npy, .npz and MATLAB."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.core.files import import_extra
from augment.data.export import ABOUT
from augment.data.storage import require_memory
from augment.data.validation import MIN_LENGTH
from augment.data.windows import Windows
from augment.io.archive import assemble, read_arrays, read_header
from augment.io.readers import names
from augment.io.readers.clocks import counts_up
from augment.io.readers.exports import read_export
from augment.io.readers.logs import Log, Signal, columns_of
from augment.io.readers.options import Options


def read_array(array: np.ndarray, options: Options) -> Log | Windows:
    if array.ndim == 3 or options.rows == "windows":
        return options.kind_of_set(array)
    return Log([Signal(None, values) for values in columns_of(array, options.rows)])


def read_npy(path: Path, options: Options) -> Log | Windows:
    with path.open("rb") as file:
        read_header(file, "the array")
    return read_array(np.lib.format.open_memmap(path, "r"), options)


def read_npz(path: Path, options: Options) -> Log | Windows:
    arrays = read_arrays(path)
    if "X" in arrays and arrays["X"].ndim != 1:
        return assemble(arrays.pop("X"), arrays, path, options.kind_of_set)
    # Otherwise a set under other keys would be read as a recording with a channel for each sample.
    labelled = any(v.ndim == 1 and names.key(name) in ("y", *names.LABELS) for name, v in arrays.items())
    if any(v.ndim > 2 or (v.ndim == 2 and labelled) for v in arrays.values()):
        raise InputError(f"holds {', '.join(arrays)}, but no X; save the windows under that key")
    return _of_variables(arrays, options)


def read_matlab(path: Path, options: Options) -> Log | Windows:
    from scipy.io import loadmat, matlab, whosmat

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # About classes that go unread.
        if matlab.matfile_version(file)[0] == 2:
            library = import_extra("pymatreader", "matlab")
            _require_room(library.whosmat(path))
            contents = library.read_mat(path)
        else:
            _require_room(whosmat(file))
            contents = loadmat(file, simplify_cells=True)
    variables = {name: value for name, value in contents.items() if not name.startswith(("__", "#"))}
    if "X" in variables and isinstance(about := variables.get(ABOUT), str) and about.startswith("{"):
        columns = {name: _cell_texts(value) for name, value in variables.items() if name != "X"}
        return read_export(np.asarray(variables["X"]), columns, about, path, options)
    if isinstance(X := variables.get("X"), np.ndarray) and (
        X.ndim == 3 or _has_window_rows(variables, options)
    ):
        parts = {
            "rate" if names.is_rate(name) else name: _cell_texts(v)
            for name, v in variables.items()
            if name != "X"
        }
        # A character matrix pads its rows.
        parts = {name: np.strings.rstrip(v) if v.dtype.kind == "U" else v for name, v in parts.items()}
        whole = {name: values.item() for name, values in parts.items() if values.size == 1}
        return assemble(X, parts | whole, path, options.kind_of_set)
    return _of_variables(dict(_flattened(variables, "")), options)


def _has_window_rows(variables: dict[str, Any], options: Options) -> bool:
    """`X` and `y` mean what they do in an .npz."""
    labelled = variables["X"].ndim == 2 and np.shape(variables.get("y", 0)) == variables["X"].shape[:1]
    return options.rows == "windows" or (labelled and options.rows is None)


def _require_room(variables: list[tuple[str, tuple[int, ...], str]]) -> None:
    require_memory(sum(8 * math.prod(shape) for _, shape, kind in variables if kind != "sparse"))


def _cell_texts(value: Any) -> np.ndarray:
    """An empty text in a cell array comes back as an empty array."""
    if isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype.kind == "O"):
        return np.array([item if np.size(item) else "" for item in value])
    return np.atleast_1d(value) if np.size(value) else np.array([""])


def _flattened(value: Any, name: str) -> Iterator[tuple[str, np.ndarray]]:
    """The arrays within structs and cells, under names such as `bench.runs(2).acc`."""
    if isinstance(value, dict):
        for field, inner in value.items():
            yield from _flattened(inner, f"{name}.{field}" if name else field)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype.kind == "O"):
        for number, inner in enumerate(value if isinstance(value, list) else value.flat, 1):
            yield from _flattened(inner, f"{name}({number})")
    elif isinstance(value, np.ndarray | np.generic | int | float):
        yield name, np.asarray(value)


def _of_variables(arrays: dict[str, np.ndarray], options: Options) -> Log:
    numeric = {name: array for name, array in arrays.items() if array.dtype.kind in "fiub"}
    own_name = {name: name.rpartition(".")[2] for name in arrays}
    scalars = {name: float(array.item()) for name, array in numeric.items() if array.size == 1}
    rates = {value for name, value in scalars.items() if names.is_rate(own_name[name]) and value > 0}
    speeds = {value for name, value in scalars.items() if name.lower().endswith("rpm") and value >= 0}
    vectors = {name: array.ravel() for name, array in arrays.items() if array.size in array.shape}
    clocks = [name for name in vectors if name in numeric and _is_clock(own_name[name], vectors[name])]
    wanted = (names.key(options.label_column),) if options.label_column else names.LABELS
    labels = [name for name in vectors if names.key(own_name[name]) in wanted and vectors[name].size > 1]
    rate, signals = rates.pop() if len(rates) == 1 else None, []
    for name, array in numeric.items():
        if array.size < MIN_LENGTH or name in clocks + labels or _is_index(own_name[name], array):
            continue
        try:
            columns = columns_of(array, options.rows)
        except InputError as error:
            signals.append(Signal(name, array.ravel(), problem=f"{name} {error}"))
            continue
        for place, values in enumerate(columns):
            signals.append(Signal(f"{name}:{place}" if columns[1:] else name, values, rate=rate))
    if not signals:
        raise InputError("holds no array of numbers; save the signal as a variable of its own")
    log = Log(signals, rpm=speeds.pop() if len(speeds) == 1 else None, unrelated=True)
    lengths = {len(signal.values) for signal in signals}
    if len(clocks) == 1 and rate is None and len(vectors[clocks[0]]) in lengths:
        unit = names.SECONDS.get(names.clock_unit(own_name[clocks[0]]) or "s", 1.0)
        times = vectors[clocks[0]].astype(float) * unit
        log = replace(log, times=times - times[0], origin=times[0], dated=times[0] > 1e9)
    if len(labels) == 1 and len(vectors[labels[0]]) in lengths:
        text = np.strings.strip(vectors[labels[0]].astype(str))
        text = np.where(np.strings.endswith(text, ".0"), np.strings.rpartition(text, ".")[0], text)
        log = replace(log, labels=np.where(text == "nan", "", text), label_column=labels[0])
    return log


def _is_clock(name: str, values: np.ndarray) -> bool:
    return names.clock_unit(name) is not None and counts_up(values)


def _is_index(name: str, values: np.ndarray) -> bool:
    return names.key(name) in names.INDEXES and counts_up(values.ravel())
