"""Whether two files mean the same by a channel's name or unit."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from augment.core.errors import InputError

FULL_SCALE = "FS"

# Before these, a small m is milli and a capital M is mega. Elsewhere, letter case is only a habit.
MILLI_OR_MEGA = re.compile(r"([mM])(?i:w|wh|v|va|var|a|pa|hz|n|nm|j|g|s|ω|ohms?)(?![^\W\d])")


def unit_key(unit: str) -> str:
    """Equal for two spellings of one unit.

    >>> unit_key("Bar") == unit_key("bar"), unit_key("m/s²") == unit_key("M/S^2"), unit_key("mW") == unit_key("MW")
    (True, True, False)
    """
    text = re.sub(r"(?i)volts?", "V", re.sub(r"[\s^]", "", unicodedata.normalize("NFKC", unit)))
    prefixed = MILLI_OR_MEGA.match(text)
    return (prefixed[1] if prefixed else "") + text.casefold()


def same_unit(one: str, other: str) -> bool:
    """A unit that is not stated agrees with any."""
    return not one or not other or unit_key(one) == unit_key(other)


def same_name(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


def in_units(X: np.ndarray, units: Sequence[str], wanted: Sequence[str]) -> np.ndarray:
    """Put (n, channels, length) samples in the units that a model learned, in place, or refuse them.

    A model from release 0.1.0 may have learned a WAV file's counts, which are now read as shares of full scale.
    """
    for channel, (own, learned) in enumerate(zip(units, wanted, strict=True)):
        if own == FULL_SCALE and (counts := re.fullmatch(r"(u?)int(\d+) counts", learned)):
            X[:, channel] = (X[:, channel] + bool(counts[1])) * 2.0 ** (int(counts[2]) - 1)
        elif not same_unit(own, learned):
            raise InputError(
                f"the model learned a channel in {learned}, and the data has it in {own}; convert it"
            )
    return X
