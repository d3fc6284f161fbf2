"""How long steps tell a front end how far they are."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # The stage's name, the work done, and the work in all.


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""
