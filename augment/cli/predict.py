"""`augment predict`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import augment
from augment.cli import findings, options


@options.reads_recordings
def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model from train.")],
    data: Annotated[Path, Argument(metavar="DATA", help="Recordings or windows, at any rate and speed.")],
    *,
    out: Annotated[
        Path, Option(metavar="LABELS.csv", help="A row per window, with class probabilities or its value.")
    ],
    summary: options.Summary = None,
    events: findings.Events = None,
    report: findings.Report = None,
    device: options.Device = "auto",
    reading: dict[str, Any],
) -> None:
    """Give each window its label or value, and sum up each recording. Recordings are cut as the model's were.

    \b
    Example:
      augment predict pump.model today.npy --rate 12000 --rpm 1750 --out labels.csv
      augment predict pump.model snapshots/ --rate 12000 --rpm 1750 --out labels.csv --report pump.html
      augment predict butane.model today.csv --out butane.csv
    """
    from augment.cli import terminal
    from augment.io.bundles import kind_of_bundle
    from augment.io.outputs import check_outputs
    from augment.models.reading import load_to_judge

    with terminal.running():
        check_outputs([out, summary, events, report], [model, data])
        if kind_of_bundle(model) in (augment.SoftSensor.file_kind, augment.RemainingLife.file_kind):
            if events:
                raise augment.InputError(
                    "--events is for labels, and this model estimates a number; leave it out"
                )
            from augment.cli.estimating import estimate

            table = estimate(model, data, (out, summary, report), device, reading)
        else:
            diagnoser = augment.Diagnoser.load(model, device=device)
            own = diagnoser.preprocessor_
            found = diagnoser.assess(load_to_judge(data, own.channels, own.length, own.rate, **reading))
            findings.write(found, out, summary, events, report)
            findings.show(found)
            table = found.windows
    terminal.say(f"Wrote {out}: {len(table):,} windows.")
