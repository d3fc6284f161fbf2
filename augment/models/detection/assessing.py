"""A detector's verdicts on recordings, and whether its healthy data fits them at all."""

import numpy as np
import pandas as pd
from scipy.stats import binom

from augment.core.text import listed
from augment.data.selection import healthy_label_of
from augment.data.windows import Windows
from augment.models.monitoring.assessment import Assessment
from augment.models.monitoring.baseline import Baseline
from augment.models.monitoring.timeline import places_of, recordings_of, unit_of
from augment.models.monitoring.verdicts import Verdicts
from augment.models.preprocessing import Preprocessor
from augment.models.reasons import MISSING_DATA, UNKNOWN, explained

NORMAL, ANOMALY = "normal", "anomaly"
# The start of a timeline is its first tenth, within these counts of separate verdicts.
START_SHARE, START_STEPS = 0.1, (10, 50)
CHANCE = 1e-3
# Held-out healthy windows pass the `usual` score one time in ten. A start that mostly does, with an alarm, has drifted.
DRIFTED_SHARE = 0.7


def verdicts_of(
    data: Windows, parts: np.ndarray, steps: np.ndarray, preprocessor: Preprocessor, baseline: Baseline | None
) -> Verdicts:
    """`parts` has each channel's part of each window's score, or NaN where data is missing."""
    score = parts.sum(1)
    labels = np.select([np.isnan(score), score > 1], [UNKNOWN, ANOMALY], NORMAL).astype(object)
    reasons = np.where(np.isnan(score), MISSING_DATA, "").astype(object)
    return Verdicts(data, labels, reasons, score, steps, NORMAL, preprocessor, baseline)


def assessment_of(verdicts: Verdicts, parts: np.ndarray, notes: list[str]) -> Assessment:
    data, missing = verdicts.data, verdicts.reasons != ""
    channels = np.array(verdicts.preprocessor.channels or data.channel_names)
    found = {
        "score": verdicts.strengths.round(6),
        "alarm": verdicts.labels == ANOMALY,
        "channel": np.where(missing, "", channels[np.nan_to_num(parts).argmax(1)]),
        "reason": verdicts.reasons,
    }
    table, notes = pd.DataFrame(places_of(data) | found), notes + explained(verdicts.reasons)
    if data.y is not None and (healthy := healthy_label_of(data)) is not None:
        notes.append(verdicts.scores(np.where(data.y == healthy, NORMAL, ANOMALY).astype(object)))
    return Assessment(table, _recordings(data, table), notes, verdicts)


def drift_notes(verdicts: Verdicts, false_alarms: float, usual: float | None) -> list[str]:
    """Say so if a timeline is unlike the healthy data from its start, as it is after a drift."""
    if unit_of(verdicts.data) == "window":
        return []
    drifted = []
    for name, rows in verdicts.timelines.items():
        rows = rows[verdicts.reasons[rows] == ""]
        scores = pd.Series(verdicts.strengths[rows]).groupby(verdicts.steps[rows], sort=False).median()
        start = scores.iloc[: int(np.clip(START_SHARE * len(scores), *START_STEPS))]
        alarming = binom.sf((start > 1).sum() - 1, len(start), false_alarms) < CHANCE
        raised = (
            usual is not None and len(start) >= START_STEPS[0] and (start > usual).mean() >= DRIFTED_SHARE
        )
        drifted += [name] if alarming or (raised and start.max() > 1) else []
    if not drifted:
        return []
    which = "the new data" if len(verdicts.timelines) == 1 else listed(drifted, 5)
    return [
        f"The healthy data does not resemble the start of {which}. Either a fault was already there, or the machine "
        f"has drifted and far more than {100 * false_alarms:g}% of healthy windows may raise an alarm. If it was "
        "healthy then, add that stretch to --healthy."
    ]


def _recordings(data: Windows, windows: pd.DataFrame) -> pd.DataFrame:
    """The alarms, where the first is, and the channel that leads most of them."""
    rows = []
    for name, own in windows.groupby(recordings_of(data), sort=False):
        alarms = own[own.alarm]
        first = (
            (alarms.get("start", alarms.window).min(), alarms.channel.mode()[0]) if len(alarms) else ("", "")
        )
        rows.append(
            (name, len(own), len(alarms), round(own.score.max(), 2), *first, (own.reason != "").sum())
        )
    columns = ["recording", "windows", "alarms", "highest_score", "first_alarm", "channel", "missing"]
    return pd.DataFrame(rows, columns=columns)
