"""Read the .npz format of window sets."""

import json
import logging
import math
import struct
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np

from augment.core.errors import InputError
from augment.core.files import PathLike, require_known_version
from augment.data import storage
from augment.data.schema import FORMAT_VERSION, NO_PARENT, PER_SET, PER_WINDOW, ROW, TABLES
from augment.data.windows import Windows

# The fixed part of a zip member's header ends with the lengths of its name and of its extra field.
MEMBER_HEADER = struct.Struct("<26xHH")
REORDERED = (
    "its rows were reordered, so the parents of its synthetic windows are lost; use it as it was written"
)

log = logging.getLogger("augment")


def assemble(X: np.ndarray, stored: dict[str, Any], path: PathLike, kind_of_set: type[Windows]) -> Windows:
    """The reverse of `Windows.stored`. Other keys with a value per window become the user's own columns."""
    require_known_version(version := int(stored.pop("format_version", 1)), FORMAT_VERSION)
    keys = {*PER_WINDOW, *PER_SET} - ({"time", "dated"} if version < 2 else set())
    parts: dict[str, Any] = {name: stored.pop(name) for name in keys if name in stored}
    settings = json.loads(str(stored.pop("settings", "{}")))
    if version > 1 and ROW in stored and "parents" in parts:
        parts["parents"] = _renumbered(parts["parents"], stored.pop(ROW))
    meta = {name: values for name, values in stored.items() if np.shape(values) == X.shape[:1]}
    if unused := stored.keys() - meta.keys():
        log.warning(f"{path}: left out {', '.join(sorted(unused))}, which is not one value per window")
    recorded = [name for name in meta if name.startswith(TABLES["changes"]) and meta[name].dtype.kind == "f"]
    changes = {name.removeprefix(TABLES["changes"]): meta.pop(name) for name in recorded}
    meta = {name.removeprefix(TABLES["meta"]): values for name, values in meta.items()}
    data = kind_of_set(X, meta=meta, changes=changes, settings=settings, **parts)
    # `generate` learns from real windows only.
    if (
        "classes" in settings
        and data.parents is not None
        and np.append(data.is_synthetic, False)[data.parents].any()
    ):
        raise InputError(REORDERED)
    return data


def _renumbered(parents: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Parents by their present places. Those whose rows were removed become NO_PARENT."""
    order = np.argsort(rows)
    places = order[np.searchsorted(rows, parents, sorter=order).clip(max=len(rows) - 1)]
    return np.where(rows[places] == parents, places, NO_PARENT)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """Every array of an .npz. Large ones are disk-backed."""
    with zipfile.ZipFile(path) as archive:
        members = {info.filename.removesuffix(".npy"): info for info in archive.infolist()}
        storage.require_memory(
            sum(info.file_size for info in members.values() if info.compress_type != zipfile.ZIP_STORED)
        )
        if "format_version" in members:
            require_known_version(int(_read(archive, members["format_version"], path)), FORMAT_VERSION)
        return {name: storage.frozen(_read(archive, info, path)) for name, info in members.items()}


def read_header(file: IO[bytes], name: str) -> tuple[tuple[int, ...], bool, np.dtype]:
    """The shape, whether it is in Fortran order, and the type of the .npy array that `file` starts with."""
    first = np.lib.format.read_magic(file) == (1, 0)
    header = (np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0)(file)
    if header[2].hasobject:
        raise InputError(
            f"{name} holds Python objects, which could run code when read; save it as numbers, or as text "
            "with .astype(str)"
        )
    return header


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo, path: Path) -> np.ndarray:
    with archive.open(info) as member:
        shape, fortran_order, dtype = read_header(member, info.filename.removesuffix(".npy"))
        if (size := math.prod(shape) * dtype.itemsize) != info.file_size - member.tell():
            raise InputError(
                f"{info.filename} is cut off or damaged, as it should have {size:,} bytes; save it again"
            )
        # zipfile checks a member's CRC once it has been read to its end, which each of these ways does.
        if size <= storage.IN_MEMORY_BYTES or not shape:
            member.seek(0)
            return np.lib.format.read_array(member)
        if info.compress_type == zipfile.ZIP_STORED:
            offset = _data_offset(path, info) + member.tell()
            while member.read(storage.BATCH_VALUES):
                pass
            return np.memmap(path, dtype, "r", offset, shape, "F" if fortran_order else "C")
        array = storage.allocate(shape[::-1] if fortran_order else shape, dtype)
        for batch in storage.batches(flat := array.reshape(-1)):
            flat[batch] = np.frombuffer(member.read(flat[batch].nbytes), dtype)
        return array.T if fortran_order else array


def _data_offset(path: Path, info: zipfile.ZipInfo) -> int:
    """`numpy.load` ignores `mmap_mode` within an archive, so find where a member starts."""
    with path.open("rb") as file:
        file.seek(info.header_offset)
        return file.seek(sum(MEMBER_HEADER.unpack(file.read(MEMBER_HEADER.size))), 1)
