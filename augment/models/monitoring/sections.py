"""The report's part on one timeline: its trends, and the evidence for its most urgent episode."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from augment.models.monitoring import figures
from augment.models.monitoring.baseline import INDICATORS, Baseline, indicators_of
from augment.models.monitoring.evidence import deviations, envelope_of
from augment.models.monitoring.figures import Panel
from augment.models.monitoring.timeline import recordings_of
from augment.models.monitoring.verdicts import Verdicts
from augment.models.monitoring.wording import finding, moment, title_of
from augment.models.reasons import MISSING_DATA
from augment.models.segments import STEADY_SPEED

MOST_POINTS, MOST_SPANS, TRENDED_CHANNELS, LISTED_CHANNELS = 800, 200, 3, 8
EVIDENCE_VALUES = 2**18
WIDE_RANGE = 4  # A trend that grows by more than this is drawn on a log scale, so that its onset shows.
SNAPSHOT_WINDOWS = 50  # Recordings with no more windows than this are each one point of a trend.


@dataclass
class Section:
    title: str
    trends: bytes
    subject: str = ""  # what the evidence is of
    envelope: bytes = b""
    marked: bool = False
    channels: list[dict[str, Any]] | None = None


def section_of(
    verdicts: Verdicts,
    table: pd.DataFrame,
    baseline: Baseline | None,
    name: str,
    events: list[dict[str, Any]],
) -> Section:
    own, rows = verdicts.preprocessor, verdicts.timelines[name]
    names = _captions(verdicts)
    shown = next((event for event in events if event["reason"] != MISSING_DATA), None)
    recent = _recent(verdicts, shown["rows"] if shown else rows)
    ranking = deviations(own, baseline, verdicts.data[recent]) if baseline and len(recent) else None
    order = list(range(len(names)) if ranking is None else ranking.index)
    panels = _verdict_panels(verdicts, table, rows) + _indicator_panels(
        verdicts, baseline, rows, order, ranking
    )
    spans = [(event["start"], event["end"], not event["reason"]) for event in events[:MOST_SPANS]]
    section = Section(title_of(name), figures.trends(verdicts.data, panels, spans))
    if not len(recent):
        return section
    first, last = (
        moment(verdicts.data, at) for at in (verdicts.extents[0][recent[0]], verdicts.extents[1][recent[-1]])
    )
    section.subject = f"{finding(shown) if shown else 'the latest windows'}, {first} to {last}"
    if own.kind == "vibration" and verdicts.data.rate:
        found = envelope_of(own, baseline, verdicts.data[recent], order[0])
        caption = (finding(shown) if shown else "Latest") + (f", {names[order[0]]}" if names[1:] else "")
        section.envelope, section.marked = figures.envelope(found, caption), bool(found.marks)
    elif own.kind == "process" and ranking is not None:
        section.channels = (
            ranking.assign(name=[names[k] for k in order]).head(LISTED_CHANNELS).to_dict("records")
        )
    return section


def _captions(verdicts: Verdicts) -> list[str]:
    own = verdicts.preprocessor
    names = own.channels or [f"channel {place}" for place in range(len(own.unit))]
    return [
        f"{name} ({unit})" if unit else name
        for name, unit in zip(names, own.units or [""] * len(names), strict=True)
    ]


def _recent(verdicts: Verdicts, rows: np.ndarray) -> np.ndarray:
    """The last of these rows that have all their samples, at one speed."""
    rows, speeds = rows[verdicts.reasons[rows] != MISSING_DATA], verdicts.data.speeds
    if len(rows) and speeds[rows[-1]] > 0 and verdicts.preprocessor.kind == "vibration":
        rows = rows[np.abs(speeds[rows] / speeds[rows[-1]] - 1) < STEADY_SPEED - 1]
    return rows[-max(EVIDENCE_VALUES // verdicts.data.X[0].size, 1) :]


def _thinned(verdicts: Verdicts, rows: np.ndarray, lines: pd.DataFrame) -> pd.DataFrame:
    """Means over each snapshot, or over runs of windows, so that a long timeline stays readable."""
    point = pd.factorize(recordings_of(verdicts.data)[rows])[0]
    if point.max() < 2 or np.bincount(point).max() > SNAPSHOT_WINDOWS:
        point = np.arange(len(rows))
    point = point * MOST_POINTS // max(point.max() + 1, MOST_POINTS)
    places = pd.Series(verdicts.extents[0][rows]).groupby(point).first()
    return lines.reset_index(drop=True).groupby(point).mean().set_index(places.to_numpy())


def _verdict_panels(verdicts: Verdicts, table: pd.DataFrame, rows: np.ndarray) -> list[Panel]:
    if "score" in table:
        lines = _thinned(verdicts, rows, table[["score"]].iloc[rows])
        title = "Anomaly score (above the dashed line is an alarm)"
        return [
            Panel(title, lines, [figures.PRESENT], limit=1, logarithmic=bool(lines.score.max() > WIDE_RANGE))
        ]
    lines = _thinned(
        verdicts, rows, table.filter(regex="^p_").iloc[rows].rename(columns=lambda name: name[2:])
    )
    healthy = [name for name in lines if name == str(verdicts.healthy)]
    faults = lines.drop(columns=healthy).sum().nlargest(len(figures.FAULT_COLOURS)).index.tolist()
    return [
        Panel(
            "Probability", lines[healthy + faults], [figures.HEALTHY] * len(healthy) + figures.FAULT_COLOURS
        )
    ]


def _indicator_panels(
    verdicts: Verdicts,
    baseline: Baseline | None,
    rows: np.ndarray,
    order: list[int],
    ranking: pd.DataFrame | None,
) -> list[Panel]:
    """Of vibration, three indicators of one channel. Of a process, the level or the RMS of three channels."""
    own, names, panels = verdicts.preprocessor, _captions(verdicts), []
    values, whole = (
        np.full((len(rows), len(names), len(INDICATORS)), np.nan),
        verdicts.reasons[rows] != MISSING_DATA,
    )
    if whole.any():
        values[whole] = indicators_of(own, verdicts.data[rows[whole]])
    by_rms = [] if ranking is None else ranking.index[ranking.by_rms.abs() == ranking["size"]]
    wanted = [(channel, "RMS" if channel in by_rms else "mean") for channel in order[:TRENDED_CHANNELS]]
    for channel, name in (
        [(order[0], n) for n in ("RMS", "kurtosis", "crest factor")] if own.kind == "vibration" else wanted
    ):
        place = INDICATORS.index(name)
        lines = _thinned(verdicts, rows, pd.DataFrame({name: values[:, channel, place]}))
        healthy = tuple(baseline.indicators[::2, channel, place]) if baseline else None
        wide = name != "mean" and 0 < WIDE_RANGE * lines[name].min() < lines[name].max()
        panels.append(
            Panel(
                f"{name[0].upper()}{name[1:]} of {names[channel]}",
                lines,
                [figures.PRESENT],
                healthy,
                logarithmic=wide,
            )
        )
    return panels
