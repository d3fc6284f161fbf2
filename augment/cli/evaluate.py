"""`augment evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import augment
from augment.cli import options
from augment.generators.methods import DEFAULT_METHOD
from augment.models.diagnosis.methods import DEFAULT_DIAGNOSER


@options.reads_recordings
def evaluate(
    data: Annotated[Path, Argument(metavar="DATA", help="Recordings or windows, with labels or values.")],
    *,
    out: Annotated[
        Path, Option(metavar="REPORT.html", help="The report. Its rows go beside it, as REPORT.runs.csv.")
    ],
    hold_out: Annotated[
        str | None, Option(metavar="COLUMN", help="What to hold out in turn.  [default: group]")
    ] = None,
    methods: Annotated[
        str, Option(metavar="LIST", help="Methods of generate and of train.")
    ] = DEFAULT_METHOD,
    classifier: Annotated[
        str, Option(metavar="NAME", help="The method of train that judges generators.")
    ] = DEFAULT_DIAGNOSER,
    shots: Annotated[
        int | None,
        Option(metavar="N", help="Train on only N windows of each fault, or N of the held-out values."),
    ] = None,
    seeds: Annotated[
        int | None, Option(metavar="N", help="How many times to repeat it all.  [default: 2]")
    ] = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    scheduler: options.Scheduler = None,
    reading: dict[str, Any],
) -> None:
    """Say whether augmentation and transfer help on your data, on groups that training never sees.

    \b
    Example:
      augment evaluate manifest.csv --window 1024 --hold-out load --methods default,dann --out report.html
      augment evaluate plant.csv --value-column butane --methods default,fine-tune --out report.html
    """
    from augment.cli import terminal
    from augment.io.outputs import check_outputs

    runs = out.with_suffix(".runs.csv")
    with terminal.running() as progress:
        check_outputs([out, runs], [data])
        evaluation = augment.evaluate(
            augment.load(data, **reading),
            hold_out=hold_out,
            methods=[name.strip() for name in methods.split(",")],
            classifier=classifier,
            shots=shots,
            seed=seed,
            device=device,
            scheduler=scheduler,
            progress=progress,
            **options.given(seeds=seeds, steps=steps),
        )
        evaluation.save(out)
        evaluation.save_runs(runs)
    table = evaluation.table
    terminal.show_table({"Method": False} | {name: name != "Verdict" for name in table}, table.itertuples())
    for line in [*evaluation.notes, f"Wrote {out} and {runs}."]:
        terminal.say(line)
