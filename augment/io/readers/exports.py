"""Read back a CSV, Parquet or MATLAB file that `Windows.save` wrote."""

import json
from pathlib import Path

import numpy as np

from augment.core.errors import InputError
from augment.core.files import require_known_version
from augment.data.schema import FORMAT_VERSION, NO_PARENT, ROW
from augment.data.storage import frozen
from augment.data.windows import Windows
from augment.io.archive import REORDERED, assemble
from augment.io.readers.options import Options


def read_export(
    X: np.ndarray,
    columns: dict[str, np.ndarray],
    text: str,
    path: Path,
    options: Options,
    *,
    moved: bool = False,
) -> Windows:
    """`moved` says that the row which was written first is no longer first."""
    about = json.loads(text)
    require_known_version(about["set"]["format_version"], FORMAT_VERSION)
    dtype, shape = about["X"]
    X, parts = frozen(X.astype(dtype).reshape(-1, *shape)), about["set"]
    if len(X) != about["windows"]:
        raise InputError(
            f"has {len(X):,} of the {about['windows']:,} windows that were written; if rows were changed on "
            "purpose, remove the column `about`"
        )
    columns = {" ".join(name.split()): values for name, values in columns.items()}
    for name, (key, dtype) in about["columns"].items():
        values = np.ravel(columns[" ".join(name.split())])
        if key == "parents":
            values = np.array([row.lstrip("'").split() for row in values.astype(str).tolist()], str)
        elif np.dtype(dtype).kind == "U" and values.dtype.kind == "f":
            values = np.full(len(X), "")  # A column with no text in it.
        elif np.dtype(dtype).kind in "fb" and values.dtype.kind == "U":
            spelled = {"": "nan", "true": "1", "false": "0"}
            values = np.array([float(spelled.get(c.lower(), c.replace(",", "."))) for c in values.tolist()])
        parts[key] = values.astype(str if np.dtype(dtype).kind == "U" else dtype)
    if moved and ROW not in parts and (parts.get("parents", np.empty(0)) != NO_PARENT).any():
        raise InputError(REORDERED)
    return assemble(X, parts, path, options.kind_of_set)
