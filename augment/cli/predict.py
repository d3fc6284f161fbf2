"""`augment predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import augment
from augment.cli import options

if TYPE_CHECKING:
    import pandas as pd

HEADINGS = {"label": "Verdict"}
NUMBERS = ("windows", "agreeing", "mean", "last")

Output = tuple["pd.DataFrame", "pd.DataFrame", list[str]]  # a row per window, an overview, and remarks


@options.reads_recordings
def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model from train.")],
    data: Annotated[Path, Argument(metavar="DATA", help="Recordings or windows, at any rate and speed.")],
    *,
    out: Annotated[
        Path, Option(metavar="LABELS.csv", help="A row per window, with class probabilities or its value.")
    ],
    summary: options.Summary = None,
    device: options.Device = "auto",
    reading: dict[str, Any],
) -> None:
    """Give each window its label or value, and sum up each recording. Recordings are cut as the model's were.

    \b
    Example:
      augment predict pump.model today.npy --rate 12000 --rpm 1750 --out labels.csv
      augment predict butane.model today.csv --out butane.csv
    """
    from augment.cli import terminal
    from augment.core.csv import write_csv
    from augment.io.bundles import kind_of_bundle
    from augment.io.outputs import check_outputs

    with terminal.running():
        check_outputs([out, summary], [model, data])
        answers = _values if kind_of_bundle(model) == augment.SoftSensor.file_kind else _labels
        by_window, overview, remarks = answers(model, data, device, reading)
        write_csv(by_window, out)
        if summary:
            write_csv(overview, summary)
    headings = {HEADINGS.get(name, name.capitalize()): name in NUMBERS for name in overview}
    cells = overview.map(lambda cell: f"{cell:.4g}" if isinstance(cell, float) else cell)
    terminal.show_table(headings, cells.itertuples(index=False))
    for line in [*remarks, f"Wrote {out}: {len(by_window):,} windows."]:
        terminal.say(line)


def _labels(model: Path, data: Path, device: str, reading: dict[str, Any]) -> Output:
    from augment.io.loading import load_like
    from augment.models.predictions import recording_table, window_table

    diagnoser = augment.Diagnoser.load(model, device=device)
    windows = load_like(data, diagnoser.preprocessor_.length, diagnoser.preprocessor_.rate, **reading)
    novelty = diagnoser.novelty(windows) if diagnoser.unknown else None
    result = windows, diagnoser.classes_, diagnoser.predict_proba(windows), novelty
    return window_table(*result), recording_table(*result), []


def _values(model: Path, data: Path, device: str, reading: dict[str, Any]) -> Output:
    from augment.models.regression.estimates import errors, estimate_table, group_table
    from augment.models.regression.reading import load_inputs

    sensor = augment.SoftSensor.load(model, device=device)
    preprocessor = sensor.preprocessor_
    windows = load_inputs(
        data, preprocessor.channels, preprocessor.length, preprocessor.rate, values=True, **reading
    )
    table, remarks = estimate_table(windows, sensor.predict(windows)), []
    if "measured" in table and (count := table.measured.count()):
        scores = "RMSE {rmse:.3g}, MAE {mae:.3g}, correlation {correlation:.3g}"
        found = errors(table.measured.to_numpy(), table.value.to_numpy())
        remarks.append(f"Against {count:,} measured values: {scores.format(**found)}.")
    return table, group_table(table), remarks
