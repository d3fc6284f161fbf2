"""What commands show: notes, a progress bar, tables, and errors as one line."""

import io
import logging
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import rich.progress
import typer
from rich import box
from rich.console import Console
from rich.markup import escape
from rich.table import Table

from augment.core.errors import InputError
from augment.core.files import reserving
from augment.core.progress import Progress
from augment.core.text import printable

FAILED, SHORT = 1, 3
WIDTH_WITHOUT_TERMINAL = 160


def console(*, stderr: bool = False) -> Console:
    """Labels and paths are the user's text, so nothing in them is markup."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack the letters of a label.
    width = None if Console(stderr=stderr).is_terminal else WIDTH_WITHOUT_TERMINAL
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def say(text: str, *, stderr: bool = False) -> None:
    console(stderr=stderr).print(printable(text), soft_wrap=True)


def tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items()) or "none"


def show_table(headings: dict[str, bool], rows: Iterable[Iterable[object]]) -> None:
    """`headings` says of each column whether it holds numbers."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading, numeric in headings.items():
        table.add_column(printable(heading), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    console().print(table)


@contextmanager
def running() -> Iterator[Progress]:
    """Show the library's notes and progress, and end on a mendable error with one line."""
    errors = console(stderr=True)
    bar = rich.progress.Progress(console=errors, transient=True, disable=not errors.is_terminal)
    tasks: dict[str, rich.progress.TaskID] = {}

    class Notes(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if (note := vars(record)["for_terminal"]) not in said:
                said.add(note)
                held.append(note)

    def release_notes() -> None:
        while held:
            errors.print(held.pop(0), soft_wrap=True)

    def progress(stage: str, done: int, total: int) -> None:
        release_notes()
        if stage not in tasks:
            # A stage that stopped early is finished all the same.
            for task in bar.tasks:
                bar.update(task.id, completed=task.total)
            tasks[stage] = bar.add_task(escape(printable(stage)))
        bar.update(tasks[stage], completed=done, total=total)

    # Notes wait until work starts, so that input which is refused gets its one line and nothing else.
    held: list[str] = []
    said: set[str] = set()
    log, notes = logging.getLogger("augment"), Notes()
    log.addHandler(notes)
    log.setLevel(logging.INFO)
    # Being terminated unwinds like Ctrl-C, which removes half-written files.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with bar, reserving():
            yield progress
        release_notes()
    except InputError as error:
        say(f"Error: {error.args[0]}", stderr=True)
        raise typer.Exit(FAILED) from None
    except OSError as error:
        say(
            f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}", stderr=True
        )
        raise typer.Exit(FAILED) from None
    finally:
        signal.signal(signal.SIGTERM, previous)
        log.removeHandler(notes)
