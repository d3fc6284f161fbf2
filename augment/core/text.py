"""Counts and lists, as messages give them."""

import logging
import re

# Control characters, which start escape codes, and the marks that turn the direction of text.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
VALUES = "cgan|cpu|fine-tune|transitive|dual-mgan|process|vibration|channels|samples|windows"
OPTION = re.compile(rf"(?<![^\s(])--(?P<name>[a-z][a-z-]*)(?: (?P<value>{VALUES})\b)?")
OTHER_NAMES = {"from": "from_generator", "limit": "limits", "part": "parts", "condition": "conditions"}


def printable(text: str) -> str:
    """The user's text, with whatever a terminal would obey spelled out."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def with_parameter_names(message: str) -> str:
    """Messages name options as the command line does. In Python, they have the names of parameters.

    >>> with_parameter_names("pass --rpm-range, or use --method cgan --no-gate")
    'pass `rpm_range`, or use `method="cgan"` `gate=False`'
    """

    def parameter(option: re.Match[str]) -> str:
        name = OTHER_NAMES.get(option["name"], option["name"].replace("-", "_"))
        if name.startswith("no_"):
            return f"`{name.removeprefix('no_')}=False`"
        return f'`{name}="{option["value"]}"`' if option["value"] else f"`{name}`"

    return OPTION.sub(parameter, message)


def _for_python(record: logging.LogRecord) -> bool:
    record.for_terminal = message = printable(record.getMessage())
    record.msg, record.args = with_parameter_names(message), None
    return True


# Python shows a library's warnings on the terminal, and ours quote labels and paths.
logging.getLogger("augment").addFilter(_for_python)


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "file"), counted(1200, "stretch")
    ('1 file', '1,200 stretches')
    """
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("ch") else "s")


def listed(names: list[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
