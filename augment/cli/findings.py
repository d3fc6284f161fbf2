"""What `predict` and `detect` share: their further outputs, and how they show an assessment."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import augment

if TYPE_CHECKING:
    import pandas as pd

Events = Annotated[
    Path | None, Option(metavar="EVENTS.csv", help="A row per episode: start, end, class and strength.")
]
Report = Annotated[
    Path | None, Option(metavar="REPORT.html", help="A page on what is wrong, since when, and the evidence.")
]

HEADINGS = {"label": "Verdict"}
TEXT = ("recording", "group", "label", "others", "channel")
MOST_ROWS, MOST_EPISODES = 40, 8


def write(
    found: augment.Assessment, out: Path, summary: Path | None, events: Path | None, report: Path | None
) -> None:
    from augment.core.csv import write_csv

    write_csv(found.windows, out)
    if summary:
        write_csv(found.recordings, summary)
    if events:
        write_csv(found.events, events)
    if report:
        found.save_report(report)


def show(found: augment.Assessment) -> None:
    from augment.cli import terminal
    from augment.models.monitoring.wording import headlines

    show_overview(found.recordings)
    for line in headlines(found.verdicts, MOST_EPISODES) + found.notes:
        terminal.say(line)


def show_overview(table: pd.DataFrame) -> None:
    from augment.cli import terminal

    headings = {HEADINGS.get(name, name.replace("_", " ").capitalize()): name not in TEXT for name in table}
    cells = table.tail(MOST_ROWS).map(lambda cell: f"{cell:.4g}" if isinstance(cell, float) else cell)
    terminal.show_table(headings, cells.itertuples(index=False))
    if len(table) > MOST_ROWS:
        terminal.say(f"These are the last {MOST_ROWS} of {len(table):,} rows; --summary saves them all.")
