"""The error that every layer raises when the user can mend the cause."""

from augment.core.text import printable


class InputError(ValueError):
    """Data or options that cannot be used. The message is one line: the cause, then what to do."""

    def __str__(self) -> str:
        return printable(super().__str__())
