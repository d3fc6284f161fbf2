"""The error that every layer raises when the user can mend the cause."""


class InputError(ValueError):
    """Data or options that cannot be used. The message is one line: the cause, then what to do."""
