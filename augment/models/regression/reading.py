"""Read new logs as the windows of inputs that a soft sensor knows."""

from pathlib import Path
from typing import Any

from augment.data.windows import Windows
from augment.io.loading import load_like
from augment.io.readers.spans import lagged_hop
from augment.models.reading import load_to_judge

WITHOUT_VALUES = {"value_column": None, "remaining_life": False, "life_cap": None}


def load_inputs(
    path: Path,
    channels: list[str] | None,
    length: int,
    rate: float | None,
    /,
    *,
    values: bool,
    to_judge: bool = False,
    **reading: Any,
) -> Windows:
    """Only the named `channels` are read, so a column of rare measurements beside them costs no windows.

    If no `values` are wanted, a log need not have them, unless its columns are known only by position.
    """
    is_set = path.suffix.lower() == ".npz"
    if not values and (channels or is_set):
        reading |= WITHOUT_VALUES
    if not is_set:
        reading["channels"] = reading["channels"] or channels
    reading["hop"] = reading["hop"] or lagged_hop(length)
    if to_judge:
        return load_to_judge(path, channels, length, rate, **reading)
    return load_like(path, length, rate, **reading)
