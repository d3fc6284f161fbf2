"""Counts and lists, as messages give them."""


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "file"), counted(1200, "stretch")
    ('1 file', '1,200 stretches')
    """
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("ch") else "s")


def listed(names: list[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
