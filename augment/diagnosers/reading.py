"""Read new recordings in the windows that a model knows."""

import logging
from pathlib import Path
from typing import Any

from augment.loading import load
from augment.validation import MIN_LENGTH
from augment.windows import Windows


def load_like(path: Path, length: int, model_rate: float | None, /, **reading: Any) -> Windows:
    """Recordings are cut to the duration of `length` samples at `model_rate`. Window sets stay as they are."""
    window, hop = reading.pop("window"), reading.pop("hop")
    if path.suffix.lower() == ".npz":
        return load(path, **reading)
    if window is None and model_rate:
        rate = _rate_of(path, reading)
        window = max(round(length * (rate or model_rate) / model_rate), MIN_LENGTH)
    return load(path, window=window or length, hop=hop, **reading)


def _rate_of(path: Path, reading: dict[str, Any]) -> float | None:
    """Read without notes, which would be about windows that are never used."""
    log, nothing = logging.getLogger("augment"), logging.Filter("no such logger")
    log.addFilter(nothing)
    try:
        return load(path, **reading).rate
    finally:
        log.removeFilter(nothing)
