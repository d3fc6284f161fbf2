"""`augment inspect`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import augment
from augment.cli import options


@options.reads_recordings
def inspect(
    data: Annotated[
        Path, Argument(metavar="DATA", help="A manifest, a folder, a table, a recording or a set.")
    ],
    *,
    out: Annotated[Path, Option(metavar="PLOT.png", help="Where the plot goes.")] = Path("inspect.png"),
    plot: Annotated[bool, Option(help="Draw each class.")] = True,
    reading: dict[str, Any],
) -> None:
    """Say what was understood of the data, count and draw its classes, and list signs of trouble.

    \b
    Example:
      augment inspect recordings --channels DE --rate 12000
    """
    from augment.cli import terminal
    from augment.io.outputs import check_outputs

    with terminal.running():
        if out.suffix.lower() != ".png":
            raise augment.InputError(f"{out}: the output is a picture, so end its name with .png")
        check_outputs([out if plot else None], [data])
        found = augment.inspect(data, **reading)
        if plot:
            found.save(out)
    for name, value in found.facts.items():
        terminal.say(f"{name}: {value}")
    terminal.show_table(
        {"Class": False, "Real": True, "Synthetic": True, "Groups": True, "rpm": True},
        ((c.label, c.real, c.synthetic, c.groups or "", c.rpm) for c in found.classes),
    )
    for line in found.troubles or ["No signs of trouble."]:
        terminal.say(line)
    if plot:
        terminal.say(f"Wrote {out}.")
