"""Open a file by its suffix, or data that is already in memory."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.core.files import import_extra, reading
from augment.data.storage import require_memory
from augment.data.windows import Windows
from augment.io.readers import arrays
from augment.io.readers.instruments import mdf, tdms, ts, uff, wav
from augment.io.readers.logs import Log
from augment.io.readers.options import Options
from augment.io.readers.tables.lines import TEXT_SUFFIXES, has_lines

PICKLES = (".pkl", ".pickle", ".joblib", ".pt", ".pth")
PICKLE_STARTS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))


def is_readable(path: Path) -> bool:
    return path.suffix.lower() in READERS or has_lines(path)


def read_contents(path: Path, options: Options, given: Any = None) -> Log | Windows:
    """What `path` holds. If the contents are `given`, it only names them."""
    with reading(path, f"a {path.suffix} file" if given is None else "samples"):
        if isinstance(given, Log | Windows):
            return given
        if hasattr(given, "iloc"):
            return _read_frame(given if given.ndim == 2 else given.to_frame(), path, options)
        if given is not None:
            return arrays.read_array(np.asanyarray(given), options)
        require_data(path)
        return READERS.get(path.suffix.lower(), _read_text)(path, options)


def require_data(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(2)
    if not start:
        raise InputError("is empty; export it again")
    if path.suffix.lower() in PICKLES or start in PICKLE_STARTS:
        raise InputError("is a pickle, which could run code when read; save it as .npz, .csv or .parquet")
    if not is_readable(path):
        raise InputError(
            f"is not a kind of file that can be read; use {', '.join([*TEXT_SUFFIXES, '.xlsx', *READERS])}"
        )


def _read_frame(frame: Any, path: Path, options: Options) -> Log | Windows:
    from augment.io.readers.tables.table import read_table

    return read_table(frame, path, options)


def _read_text(path: Path, options: Options) -> Log | Windows:
    from augment.io.readers.tables.text import read_text_table

    return _read_frame(read_text_table(path, options), path, options)


def _read_parquet(path: Path, options: Options) -> Log | Windows:
    with path.open("rb") as stream:
        file = import_extra("pyarrow.parquet", "parquet").ParquetFile(stream)
        require_memory(24 * file.metadata.num_rows * file.metadata.num_columns)
        return _read_frame(file.read(use_pandas_metadata=True).to_pandas(), path, options)


READERS: dict[str, Callable[[Path, Options], Log | Windows]] = {
    ".parquet": _read_parquet,
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".mat": arrays.read_matlab,
    ".wav": wav.read,
    ".tdms": tdms.read,
    ".uff": uff.read,
    ".unv": uff.read,
    ".mf4": mdf.read,
    ".mdf": mdf.read,
    ".ts": ts.read,
}
