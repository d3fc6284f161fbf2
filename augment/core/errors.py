"""The error that every layer raises when the user can mend the cause."""

from augment.core.text import printable, with_parameter_names


class MendableError(Exception):
    """`args[0]` names options as the command line does, and `str` as Python does."""

    def __str__(self) -> str:
        return with_parameter_names(printable(self.args[0]))


class InputError(MendableError, ValueError):
    """Data or options that cannot be used. The message is one line: the cause, then what to do.

    Examples
    --------
    >>> print(InputError("pass --rate"))
    pass `rate`
    """
