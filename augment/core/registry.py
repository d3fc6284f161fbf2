"""Tables of methods by name. A class loads on first use, so a command imports only what it runs."""

from collections.abc import Collection, Mapping
from pkgutil import resolve_name
from typing import Any

from augment.core.errors import InputError


def class_named(name: str, table: Mapping[str, str], package: str, what: str) -> Any:
    """Import the class that a table of methods lists."""
    require_choice(name, table, what)
    module, _, kind = table[name].rpartition(".")
    return resolve_name(f"{package}.{module}:{kind}")


def require_choice(name: str, choices: Collection[str], what: str) -> None:
    if name not in choices:
        raise InputError(f"there is no {what} '{name}'; choose from {', '.join(choices)}")
