"""Read new recordings as the windows that a model knows."""

from pathlib import Path
from typing import Any

from augment.core.errors import InputError
from augment.data.windows import Windows
from augment.io.loading import load_like


def load_to_judge(
    path: Path, channels: list[str] | None, length: int, rate: float | None, /, **reading: Any
) -> Windows:
    """Windows with missing data are kept, since each gets a row."""
    expected = tuple(channels or ())
    data = load_like(path, length, rate, keep_missing=True, expected_channels=expected, **reading)
    if rate and not data.rate:
        raise InputError(
            f"{path}: gives no rate, and the model learned at {rate:g} Hz; give its own with --rate"
        )
    return data
