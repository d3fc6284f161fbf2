"""`augment predict`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import augment
from augment.cli import options


@options.reads_recordings
def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model from train.")],
    data: Annotated[Path, Argument(metavar="DATA", help="Recordings or windows, at any rate and speed.")],
    *,
    out: Annotated[Path, Option(metavar="LABELS.csv", help="A row per window, with class probabilities.")],
    verdicts: Annotated[Path | None, Option(metavar="V.csv", help="A row per recording.")] = None,
    device: options.Device = "auto",
    reading: dict[str, Any],
) -> None:
    """Label each window, and give a verdict per recording. Recordings are cut as the model's were.

    \b
    Example:
      augment predict pump.model today.npy --rate 12000 --rpm 1750 --out labels.csv
    """
    from augment.cli import terminal
    from augment.diagnosers.reading import load_like
    from augment.files import check_outputs
    from augment.predictions import recording_table, window_table
    from augment.tables import write_csv

    with terminal.running():
        check_outputs([out, verdicts], [model, data])
        diagnoser = augment.Diagnoser.load(model, device=device)
        windows = load_like(data, diagnoser.method_.intake.length, diagnoser.method_.intake.rate, **reading)
        result = windows, diagnoser.classes_, diagnoser.predict_proba(windows)
        write_csv(window_table(*result), out)
        by_recording = recording_table(*result)
        if verdicts:
            write_csv(by_recording, verdicts)
    headings = {"Recording": False, "Verdict": False, "Windows": True, "Agreeing": True, "Others": False}
    terminal.show_table(headings, by_recording.itertuples(index=False))
    terminal.say(f"Wrote {out}: {len(windows):,} windows.")
