"""Saved generators: one safetensors file, whose header holds JSON. Opening one never runs code."""

import json
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_type_hints

import numpy as np
import safetensors.numpy

from augment.files import PathLike, reading, replacing
from augment.fitting import FittedGenerator, fit_gate
from augment.windows import PER_SET, PER_WINDOW, Windows
from generators.methods import method_named
from quality.errors import InputError

FORMAT_VERSION = 1
HEADER_KEY = "fault-augment generator"


def save_generator_file(fitted: FittedGenerator, path: PathLike) -> None:
    """The gate is stored as its real windows and settings, and fitted again from them."""
    tensors: dict[str, np.ndarray] = {}
    real = fitted.real
    description = {
        "format_version": FORMAT_VERSION,
        "method": fitted.method,
        "generator": _pack(fitted.generator, tensors),
        "real": {name: _pack(getattr(real, name), tensors) for name in ("X", *PER_WINDOW, *PER_SET)},
        "meta": {name: _pack(values, tensors) for name, values in real.meta.items()},
        "pass_rate": fitted.gate.pass_rate,
        "limits": _pack(fitted.gate.limits, tensors),
    }
    with replacing(path) as file:
        file.write(safetensors.numpy.save(tensors, {HEADER_KEY: json.dumps(description)}))


def load_generator_file(path: PathLike) -> FittedGenerator:
    with reading(path, "a generator from --save-generator"):
        with safetensors.safe_open(path, "numpy") as file:
            description = json.loads(file.metadata()[HEADER_KEY])
            if (version := description["format_version"]) > FORMAT_VERSION:
                raise InputError(
                    f"has format version {version}, which is newer than this release; upgrade it"
                )
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        parts, meta = (
            {k: _unpack(v, Any, tensors) for k, v in description[key].items()} for key in ("real", "meta")
        )
        real, method = Windows(meta=meta, **parts), description["method"]
        gate = fit_gate(real, description["pass_rate"], _unpack(description["limits"], Any, tensors))
        return FittedGenerator(
            method, _unpack(description["generator"], method_named(method), tensors), real, gate
        )


def _pack(value: Any, tensors: dict[str, np.ndarray]) -> Any:
    """Describe nested dataclasses and lists in JSON, and move their numeric arrays to `tensors`."""
    if is_dataclass(value):
        parts = {field.name: _pack(getattr(value, field.name), tensors) for field in fields(value)}
        return {"type": type(value).__name__, "fields": parts}
    if isinstance(value, list):
        return [_pack(item, tensors) for item in value]
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.kind not in "biufc":
        return {"text": value.astype(str).tolist(), "dtype": value.dtype.str}
    name = str(len(tensors))
    # safetensors writes an array's memory as it lies, which would scramble a transposed one.
    tensors[name] = np.ascontiguousarray(value)
    return {"tensor": name}


def _unpack(node: Any, expected: Any, tensors: dict[str, np.ndarray]) -> Any:
    """Only the types that annotations name can be built, whatever the file says."""
    if isinstance(node, list):
        return [_unpack(item, next(iter(get_args(expected)), Any), tensors) for item in node]
    if not isinstance(node, dict):
        return node
    if "tensor" in node:
        return tensors[node["tensor"]]
    if "text" in node:
        return np.array(node["text"], node["dtype"])
    options = get_args(expected) if isinstance(expected, UnionType) else (expected,)
    built = {option.__name__: option for option in options}[node["type"]]
    hints = get_type_hints(built)
    return built(**{name: _unpack(part, hints[name], tensors) for name, part in node["fields"].items()})
