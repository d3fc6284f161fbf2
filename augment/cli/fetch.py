"""`augment fetch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import augment


def fetch(
    name: Annotated[str, Argument(metavar="cwru", help="The public data set.")],
    out: Annotated[Path | None, Option(metavar="FOLDER", help="Where the files go.  [default: cwru]")] = None,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="A mirror that has the same files.")
    ] = None,
) -> None:
    """Download the bearing recordings of Case Western Reserve University, and write their manifest.

    \b
    Example:
      augment fetch cwru
      augment generate cwru/manifest.csv --per-class 600 --out balanced.npz
    """
    from augment.cli import terminal
    from augment.io.cwru import fetch_cwru

    with terminal.running() as progress:
        if name.lower() != "cwru":
            raise augment.InputError(f"there is no data set called '{name}'; choose cwru")
        manifest = fetch_cwru(out or Path("cwru"), url, progress)
    terminal.say(f"The recordings are listed in {manifest}. Next: augment inspect {manifest}")
