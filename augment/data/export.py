"""Write a window set in the format that its file name asks for."""

import json
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from augment.core.errors import InputError
from augment.core.files import PathLike, import_extra, replacing
from augment.data.schema import PER_SET
from augment.data.storage import batches

if TYPE_CHECKING:
    import pandas as pd

ABOUT = "about"  # JSON: what holds for the whole set, and the key, type and shape behind each column.
MATLAB_BYTES = 2**31
MATLAB_NAME_LENGTH = 58  # 63 are allowed, and a name that is taken needs room for a number.


class StoredSet(NamedTuple):
    X: np.ndarray
    parts: dict[str, Any]  # all else that is known, under the keys that files use
    channel_names: list[str]


Writer = Callable[[StoredSet, PathLike], None]


def writer_for(path: PathLike) -> Writer:
    """Call it before long work, as it refuses a name that cannot be written."""
    suffix = Path(path).suffix.lower()
    if suffix not in WRITERS:
        raise InputError(f"{path}: the output is a window set, so end its name with {', '.join(WRITERS)}")
    if suffix == ".parquet":
        import_extra("pyarrow", "parquet")
    return WRITERS[suffix]


def _described(data: StoredSet, rename: Callable[[str], str] = str) -> tuple[dict[str, np.ndarray], str]:
    """The columns with a value per window, and the text of ABOUT."""
    parts = dict(data.parts)
    whole = {
        k: np.asarray(parts.pop(k)).tolist() for k in (*PER_SET, "format_version", "settings") if k in parts
    }
    columns: dict[str, np.ndarray] = {}
    keys = {}
    for key, values in parts.items():
        name = rename(key)
        name = f"{name}_{len(columns)}" if name in columns else name
        columns[name], keys[name] = values, [key, values.dtype.str]
        if values.ndim == 2:
            columns[name] = np.array([" ".join(map(str, row)) for row in values])
        elif values.dtype.kind in "mM":
            columns[name] = values.astype(str)
    samples = [data.X.dtype.str, data.X.shape[1:]]
    return columns, json.dumps({"set": whole, "columns": keys, "X": samples, "windows": len(data.X)})


def _pieces(data: StoredSet) -> Iterator[pd.DataFrame]:
    """A row per window, with a column such as `flow@12` for each sample."""
    import pandas as pd

    columns, about = _described(data, lambda key: "label" if key == "y" else key)
    columns |= {"rate": np.full(len(data.X), data.parts["rate"])} if "rate" in data.parts else {}
    names = [" ".join(name.split()) for name in data.channel_names]
    names = names if len(set(names)) == len(names) else [f"{i} {name}" for i, name in enumerate(names)]
    samples = [f"{name}@{sample}" for name in names for sample in range(data.X.shape[-1])]
    for batch in batches(data.X):
        X = np.asarray(data.X[batch])
        facts = {name: values[batch] for name, values in columns.items()}
        facts[ABOUT] = np.array([about if batch.start + row == 0 else "" for row in range(len(X))], object)
        yield pd.concat([pd.DataFrame(facts), pd.DataFrame(X.reshape(len(X), -1), columns=samples)], axis=1)


def _write_npz(data: StoredSet, path: PathLike) -> None:
    X = data.X
    header = {"descr": np.lib.format.dtype_to_descr(X.dtype), "fortran_order": False, "shape": X.shape}
    with replacing(path) as file:
        np.savez(file, **data.parts)
        # `savez` would leave every page of a disk-backed X in memory.
        with zipfile.ZipFile(file, "a") as archive, archive.open("X.npy", "w", force_zip64=True) as member:
            np.lib.format.write_array_header_1_0(member, header)
            for batch in batches(X):
                member.write(X[batch].tobytes())


def _write_csv(data: StoredSet, path: PathLike) -> None:
    from augment.core.csv import write_csv

    write_csv(_pieces(data), path)


def _write_parquet(data: StoredSet, path: PathLike) -> None:
    arrow, parquet = (import_extra(module, "parquet") for module in ("pyarrow", "pyarrow.parquet"))
    tables = (arrow.Table.from_pandas(piece, preserve_index=False) for piece in _pieces(data))
    first = next(tables)
    with replacing(path) as file, parquet.ParquetWriter(file, first.schema, use_dictionary=False) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _write_matlab(data: StoredSet, path: PathLike) -> None:
    from scipy.io import savemat

    if data.X.nbytes >= MATLAB_BYTES:
        raise InputError(
            f"{path}: the windows take {data.X.nbytes / 1e9:,.1f} GB, and a MATLAB variable holds "
            f"{MATLAB_BYTES / 1e9:.1f} GB; write .npz or .parquet"
        )
    columns, about = _described(data, lambda key: re.sub(r"[^A-Za-z0-9]", "_", key)[:MATLAB_NAME_LENGTH])
    whole = {name: np.asarray(data.parts[name]) for name in PER_SET if name in data.parts}
    # A cell array keeps each text's own length, where a character matrix would pad it.
    variables: dict[str, Any] = {
        name: v.astype(object) if v.dtype.kind == "U" and v.ndim else v
        for name, v in (columns | whole).items()
    }
    with replacing(path) as file:
        savemat(file, variables | {"X": data.X, ABOUT: about}, oned_as="column")


WRITERS: dict[str, Writer] = {
    ".npz": _write_npz,
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".mat": _write_matlab,
}
