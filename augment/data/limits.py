"""Hard limits per channel, as users state them."""

from collections.abc import Mapping

import numpy as np

from augment.core.errors import InputError
from augment.data.channels import find_channel
from augment.data.windows import Windows

Limits = Mapping[str, tuple[float | None, float | None]] | Mapping[int, tuple[float | None, float | None]]


def limit_table(limits: Limits | None, data: Windows) -> np.ndarray:
    """The (channels, 2) lowest and highest values, infinite where none is set."""
    table = np.tile([-np.inf, np.inf], (data.X.shape[1], 1))
    for channel, (low, high) in (limits or {}).items():
        bounds = (-np.inf if low is None else low, np.inf if high is None else high)
        if not bounds[0] <= bounds[1]:
            raise InputError(f"the limits of channel {channel} are {low} to {high}; give the lower one first")
        table[find_channel(data.channel_names, str(channel))] = bounds
    return table
