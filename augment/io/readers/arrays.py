"""Files of arrays: .npy, .npz and MATLAB."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.core.files import import_extra
from augment.data.export import ABOUT
from augment.data.storage import require_memory
from augment.data.windows import Windows
from augment.io.archive import assemble, read_arrays, read_header
from augment.io.readers.exports import read_export
from augment.io.readers.logs import Log, Signal, columns_of
from augment.io.readers.options import Options
from augment.io.readers.roles import has_role, key
from augment.io.readers.variables import flattened, read_variables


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
    labelled = any(
        v.ndim == 1 and (key(name) == "y" or has_role(name, "label")) for name, v in arrays.items()
    )
    if any(v.ndim > 2 or (v.ndim == 2 and labelled) for v in arrays.values()):
        raise InputError(f"holds {', '.join(arrays)}, but no X; save the windows under that key")
    return read_variables(arrays, options)


def read_matlab(path: Path, options: Options) -> Log | Windows:
    from scipy.io import loadmat, matlab, whosmat

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # About classes that go unread.
        if matlab.matfile_version(file)[0] == 2:
            library = import_extra("pymatreader", "matlab")
            _require_room(listing := library.whosmat(path))
            contents = library.read_mat(path)
        else:
            _require_room(listing := whosmat(file))
            contents = loadmat(file, simplify_cells=True)
    variables = {name: value for name, value in contents.items() if not name.startswith(("__", "#"))}
    for name, shape, _ in listing:  # Both libraries squeeze out an axis of one channel, or of one window.
        if len(shape) == 3 and np.ndim(variables.get(name, 0)) == 2:
            variables[name] = variables[name].reshape(shape)
    if "X" in variables and isinstance(about := variables.get(ABOUT), str) and about.startswith("{"):
        columns = {name: _cell_texts(value) for name, value in variables.items() if name != "X"}
        return read_export(np.asarray(variables["X"]), columns, about, path, options)
    if isinstance(X := variables.get("X"), np.ndarray) and (
        X.ndim == 3 or _has_window_rows(variables, options)
    ):
        parts = {
            "rate" if has_role(name, "rate") else name: _cell_texts(v)
            for name, v in variables.items()
            if name != "X"
        }
        # A character matrix pads its rows.
        parts = {name: np.strings.rstrip(v) if v.dtype.kind == "U" else v for name, v in parts.items()}
        whole = {name: values.item() for name, values in parts.items() if values.size == 1}
        return assemble(X, parts | whole, path, options.kind_of_set)
    return read_variables(dict(flattened(variables)), options)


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
