"""Nested settings and arrays in one safetensors file, whose header holds JSON. Opening one never runs code."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import safetensors.numpy

from augment.core.errors import InputError
from augment.core.files import PathLike, reading, replacing, require_known_version
from augment.io.integrity import check_arrays, checksum, damaged

HEADER_KEY, CHECKSUM_KEY = "fault-augment", "sha256"


def write_bundle(path: PathLike, kind: str, version: int, contents: Mapping[str, Any]) -> None:
    tensors: dict[str, np.ndarray] = {}

    def describe(value: Any) -> Any:
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, np.generic):
            return value.item()
        if value.dtype.kind not in "biuf":
            return {"$text": value.astype(str).tolist(), "dtype": value.dtype.str}
        # safetensors writes an array's memory as it lies, which would scramble a transposed one.
        tensors[str(len(tensors))] = np.array(value, order="C")
        return {"$tensor": str(len(tensors) - 1)}

    header = json.dumps({"kind": kind, "format_version": version, "contents": contents}, default=describe)
    with replacing(path) as file:
        # A second key of metadata would be written in random order, and equal models would differ as files.
        file.write(
            safetensors.numpy.save(tensors | {CHECKSUM_KEY: checksum(header, tensors)}, {HEADER_KEY: header})
        )


@contextmanager
def read_bundle(path: PathLike, kind: str, version: int) -> Iterator[dict[str, Any]]:
    """Give the contents. Whatever goes wrong while they are used is reported as a fault of the file."""
    with reading(path, f"a saved {kind}"), safetensors.safe_open(path, "numpy") as file:
        metadata, tensors = file.metadata(), {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118

        def restore(node: dict[str, Any]) -> Any:
            if "$text" in node:
                return np.array(node["$text"], node["dtype"])
            return tensors.pop(node["$tensor"]) if "$tensor" in node else node

        about = json.loads(text := metadata[HEADER_KEY])
        if about["kind"] != kind:
            raise InputError(f"holds a {about['kind']}, not a {kind}; give a saved {kind}")
        require_known_version(about["format_version"], version)
        unsummed = about["format_version"] == 1 and CHECKSUM_KEY not in tensors
        if not unsummed and not np.array_equal(tensors.pop(CHECKSUM_KEY, ()), checksum(text, tensors)):
            raise damaged("its checksum is wrong")
        header = json.loads(text, object_hook=restore)
        if tensors:
            raise damaged("it holds an array that nothing uses")
        if unsummed:
            check_arrays(header["contents"])
        yield header["contents"]


def kind_of_bundle(path: PathLike) -> str:
    return _header(path)["kind"]


def version_of_bundle(path: PathLike) -> int:
    return _header(path)["format_version"]


def _header(path: PathLike) -> dict[str, Any]:
    with reading(path, "a saved model"), safetensors.safe_open(path, "numpy") as file:
        return json.loads(file.metadata()[HEADER_KEY])
