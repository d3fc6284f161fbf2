"""The .npz format of window sets."""

import json
import logging
import struct
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from augment import storage
from augment.files import PathLike, reading, replacing, require_known_version
from augment.windows import PER_SET, PER_WINDOW, TABLES, Windows
from quality.errors import InputError

FORMAT_VERSION = 1
# The fixed part of a zip member's header ends with the lengths of its name and of its extra field.
MEMBER_HEADER = struct.Struct("<26xHH")

log = logging.getLogger("augment")


def write_archive(data: Windows, path: PathLike) -> None:
    parts = {name: getattr(data, name) for name in ("X", *PER_WINDOW, *PER_SET)}
    parts |= {prefix + k: v for table, prefix in TABLES.items() for k, v in getattr(data, table).items()}
    parts |= {"format_version": FORMAT_VERSION, "settings": json.dumps(dict(data.settings))}
    with replacing(path) as file:
        np.savez(file, **{name: value for name, value in parts.items() if value is not None})


def read_archive(path: PathLike, kind_of_set: type[Windows] = Windows) -> Windows:
    """Open a window set. A large uncompressed `X` stays on disk."""
    with reading(path, "an .npz window set"), zipfile.ZipFile(path) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist()]
        if "X" not in names:
            raise InputError(
                f"holds {', '.join(names) or 'nothing'}, but no X; save the windows under that key"
            )
        if "format_version" in names:
            require_known_version(int(_read(archive, "format_version")), FORMAT_VERSION)
        X = _map_samples(archive, Path(path))
        stored = {name: _read(archive, name) for name in names if name not in ("X", "format_version")}
        parts: dict[str, Any] = {name: stored.pop(name) for name in (*PER_WINDOW, *PER_SET) if name in stored}
        settings = json.loads(str(stored.pop("settings", "{}")))
        meta = {name: values for name, values in stored.items() if values.shape == X.shape[:1]}
        if unused := stored.keys() - meta.keys():
            log.warning(f"{path}: left out {', '.join(sorted(unused))}, which is not one value per window")
        recorded = [
            name for name in meta if name.startswith(TABLES["changes"]) and meta[name].dtype.kind == "f"
        ]
        changes = {name.removeprefix(TABLES["changes"]): meta.pop(name) for name in recorded}
        meta = {name.removeprefix(TABLES["meta"]): values for name, values in meta.items()}
        return kind_of_set(X, meta=meta, changes=changes, settings=settings, **parts)


def _read(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        try:
            return storage.frozen(np.lib.format.read_array(member))
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            raise InputError(
                f"{name} holds Python objects, which could run code when read; save it as {name}.astype(str) "
                "or as numbers"
            ) from None


def _map_samples(archive: zipfile.ZipFile, path: Path) -> np.ndarray:
    """`numpy.load` ignores `mmap_mode` within an archive, so find where the samples start."""
    info = archive.getinfo("X.npy")
    if info.compress_type != zipfile.ZIP_STORED or info.file_size <= storage.IN_MEMORY_BYTES:
        return _read(archive, "X")
    with path.open("rb") as file:
        file.seek(info.header_offset)
        file.seek(sum(MEMBER_HEADER.unpack(file.read(MEMBER_HEADER.size))), 1)
        np.lib.format.read_magic(file)
        shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(file)
        if dtype.hasobject:
            return _read(archive, "X")
        return np.memmap(path, dtype, "r", file.tell(), shape, "F" if fortran_order else "C")
