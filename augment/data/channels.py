"""Choose channels by name, by part of a name, or by position."""

from collections.abc import Sequence

import numpy as np

from augment.core.errors import InputError
from augment.core.text import listed

Channels = str | int | Sequence[str | int]


def channel_list(channels: Channels) -> list[str]:
    """`"DE,FE"`, `["DE", "FE"]` and `0` as lists of text."""
    items = channels.split(",") if isinstance(channels, str) else np.ravel(channels)
    return [str(item).strip() for item in items]


def find_channel(names: Sequence[str], wanted: str, things: str = "channels") -> int:
    """The position of the one channel that `wanted` means. Positions count from 0."""
    exact = [i for i, name in enumerate(names) if name.casefold() == wanted.casefold()]
    by_position = [int(wanted)] if wanted.isdecimal() and int(wanted) < len(names) else []
    partial = [
        i for i, name in enumerate(names) if wanted.casefold() in name.casefold() and not wanted.isdecimal()
    ]
    matches = exact or by_position or partial
    if len(matches) != 1:
        choices = [names[i] for i in matches] or names
        raise InputError(
            f"'{wanted}' matches {len(matches)} {things}; choose from {listed(list(choices), 60)}"
        )
    return matches[0]
