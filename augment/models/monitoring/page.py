"""An assessment as one HTML page for a maintenance planner."""

from typing import Any

import numpy as np
import pandas as pd

from augment.core.html import render_page
from augment.core.text import counted
from augment.models.monitoring.baseline import Baseline
from augment.models.monitoring.sections import section_of
from augment.models.monitoring.timeline import unit_of
from augment.models.monitoring.verdicts import Verdicts
from augment.models.monitoring.wording import by_urgency, duration, finding, moment, title_of
from augment.models.reasons import UNKNOWN
from augment.signal.bearing import fault_named_by

MOST_HEADLINES, MOST_EPISODES, MOST_TIMELINES = 3, 50, 6
DEFECTS = {
    "outer": "a bearing's outer race",
    "inner": "a bearing's inner race",
    "ball": "a bearing's ball or roller",
    "cage": "a bearing's cage",
}


def render(verdicts: Verdicts, table: pd.DataFrame, notes: list[str]) -> str:
    data, events, scored = verdicts.data, by_urgency(verdicts), "score" in table
    judged, well = verdicts.reasons == "", verdicts.labels == verdicts.healthy
    baseline = verdicts.baseline
    if baseline is None and well.any():
        baseline = Baseline.fit(verdicts.preprocessor, data, well)
    names = list(dict.fromkeys([*(event["timeline"] for event in events), *verdicts.timelines]))
    sections = [
        section_of(verdicts, table, baseline, name, [event for event in events if event["timeline"] == name])
        for name in names[:MOST_TIMELINES]
    ]
    return render_page(
        "augment.models.monitoring",
        events=[_described(verdicts, event, table) for event in events[:MOST_EPISODES]],
        episode_count=len(events),
        headlines=MOST_HEADLINES,
        scored=scored,
        ordered=unit_of(data) != "window",
        windows=len(data),
        judged=int(judged.sum()),
        flagged=int((judged & ~well).sum()),
        span=f"{moment(data, verdicts.extents[0].min())} to {moment(data, verdicts.extents[1].max())}",
        timelines=len(names),
        notes=notes,
        sections=sections,
        own_baseline=verdicts.baseline is None,
        counted=counted,
    )


def _described(verdicts: Verdicts, event: dict[str, Any], table: pd.DataFrame) -> dict[str, Any]:
    data, starts = verdicts.data, verdicts.extents[0][verdicts.timelines[event["timeline"]]]
    within = (starts >= event["start"]) & (starts <= verdicts.extents[0][event["rows"][-1]])
    scored, meaning = "score" in table, DEFECTS.get(fault_named_by(str(event["label"])) or "")
    if scored and not event["reason"] and len(verdicts.preprocessor.unit) > 1:
        meaning = f"led by {table.channel.iloc[event['rows']].mode()[0]}"
    strength = (
        f"{event['strength']:.1f} times the alarm limit" if scored else f"{min(event['strength'], 0.99):.0%}"
    )
    return event | {
        "finding": finding(event),
        "meaning": f" ({meaning})"
        if meaning and (scored or verdicts.preprocessor.kind == "vibration")
        else "",
        "fault": event["label"] != UNKNOWN,
        "where": title_of(event["timeline"]),
        "since": moment(data, event["start"]),
        "until": moment(data, event["end"]),
        "from_the_start": event["start"] == starts[0],
        "lasting": duration(data, event["end"] - event["start"]),
        "share": f"{event['windows'] / within.sum():.0%}",
        "strength": strength if np.isfinite(event["strength"]) else "",
    }
