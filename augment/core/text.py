"""Counts and lists, as messages give them."""

import logging
import re

# Control characters, which start escape codes, and the marks that turn the direction of text.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The user's text, with whatever a terminal would obey spelled out."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def _with_printable_message(record: logging.LogRecord) -> bool:
    record.msg, record.args = printable(record.getMessage()), None
    return True


# Python shows a library's warnings on the terminal, and ours quote labels and paths.
logging.getLogger("augment").addFilter(_with_printable_message)


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "file"), counted(1200, "stretch")
    ('1 file', '1,200 stretches')
    """
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("ch") else "s")


def listed(names: list[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
