"""Read new recordings in the windows that a model knows."""

from pathlib import Path
from typing import Any

from augment.loading import load
from augment.windows import Windows


def load_like(path: Path, length: int, model_rate: float | None, /, **reading: Any) -> Windows:
    """Recordings are cut to the duration of `length` samples at `model_rate`. Window sets stay as they are."""
    if path.suffix.lower() == ".npz":
        return load(path, **reading | {"window": None, "hop": None})
    data = load(path, **reading | {"window": reading["window"] or length})
    if reading["window"] is None and model_rate and data.rate and data.rate != model_rate:
        return load(path, **reading | {"window": round(length * data.rate / model_rate)})
    return data
