"""Whether two files mean the same by a channel's name or unit."""

import re
import unicodedata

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
