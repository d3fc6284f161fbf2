"""Episodes and times, in the words of the terminal and the report."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from augment.data.windows import Windows
from augment.models.monitoring.timeline import EVERYTHING, unit_of
from augment.models.monitoring.verdicts import Verdicts
from augment.models.reasons import UNKNOWN

SPANS = (("days", 86_400), ("hours", 3600), ("minutes", 60))


def moment(data: Windows, place: float) -> str:
    """A value of `extents_of`."""
    unit = unit_of(data)
    if unit == "date":
        return f"{pd.Timestamp(place, unit='s'):%Y-%m-%d %H:%M:%S}"
    return f"{round(place, 2):,.12g} s" if unit == "s" else f"{unit} {place:,}"


def duration(data: Windows, span: float) -> str:
    unit = unit_of(data)
    if unit not in ("date", "s"):
        return f"{span:,} {unit}s"
    name, size = next((own for own in SPANS if span >= 2 * own[1]), ("seconds", 1))
    return f"{span / size:,.1f} {name}"


def title_of(timeline: str) -> str:
    return "All recordings" if timeline == EVERYTHING else timeline


def finding(event: Mapping[str, Any]) -> str:
    return f"no verdict ({event['reason']})" if event["reason"] else str(event["label"])


def by_urgency(verdicts: Verdicts) -> list[dict[str, Any]]:
    """The events: faults before gaps in the verdicts, ongoing ones first, and then the longest."""
    return sorted(
        verdicts.events, key=lambda own: (own["label"] == UNKNOWN, not own["ongoing"], -own["windows"])
    )


def headlines(verdicts: Verdicts, most: int) -> list[str]:
    """A sentence for each of the most urgent episodes. Windows in no known order have none to speak of."""
    data, lines = verdicts.data, []
    events = by_urgency(verdicts) if unit_of(data) != "window" else []
    for event in events[:most]:
        start, end = moment(data, event["start"]), moment(data, event["end"])
        when = f"since {start}" if event["ongoing"] else f"from {start} to {end}"
        where = f" in {event['timeline']}" if len(verdicts.timelines) > 1 else ""
        lines.append(f"Episode{where}: {finding(event)} {when}.")
    return lines + ([f"--events lists these and {len(events) - most:,} more."] if events[most:] else [])
