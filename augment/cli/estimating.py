"""`augment predict`, for a model that estimates a number."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import augment
from augment.cli import findings, terminal
from augment.core.csv import write_csv
from augment.io.bundles import kind_of_bundle
from augment.models.monitoring.verdicts import complete_part
from augment.models.reasons import MISSING_DATA, explained
from augment.models.regression.estimates import estimate_table, group_table, score_notes
from augment.models.regression.reading import load_inputs


def estimate(
    path: Path,
    data: Path,
    outputs: tuple[Path, Path | None, Path | None],
    device: str,
    reading: dict[str, Any],
) -> pd.DataFrame:
    """Write a row per window, and the summary and the report if they are wanted."""
    is_life = kind_of_bundle(path) == augment.RemainingLife.file_kind
    model = (augment.RemainingLife if is_life else augment.SoftSensor).load(path, device=device)
    own, (out, summary, report) = model.preprocessor_, outputs
    windows = load_inputs(data, own.channels, own.length, own.rate, values=True, to_judge=True, **reading)
    reasons, (rows, whole) = np.full(len(windows), MISSING_DATA, object), complete_part(windows)
    found = np.full((len(windows), 3 if is_life else 1), np.nan)
    if whole:
        reasons[rows] = model.reasons(whole)
    if (judged := reasons == "").any():
        usable = windows if judged.all() else windows[judged]
        found[judged] = model.predict_quantiles(usable) if is_life else model.predict(usable)[:, None]
    table = estimate_table(windows, found, reasons)
    overview, notes = group_table(windows, table), explained(reasons) + score_notes(table)
    write_csv(table, out)
    if summary:
        write_csv(overview, summary)
    if report:
        from augment.models.regression.page import save_report

        save_report(windows, table, notes, report)
    findings.show_overview(overview)
    for note in notes:
        terminal.say(note)
    return table
