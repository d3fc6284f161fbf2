"""A diagnoser's verdicts on recordings: each window's own, and those of the longer segments around it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from augment.data.storage import batches
from augment.data.windows import Windows
from augment.models.diagnosis.abstention import Abstention
from augment.models.diagnosis.base import Method
from augment.models.diagnosis.novelty import Novelty
from augment.models.diagnosis.summary import recording_table, score_notes
from augment.models.monitoring.assessment import Assessment
from augment.models.monitoring.baseline import Baseline
from augment.models.monitoring.timeline import (
    extents_of,
    places_of,
    separate_steps,
    timelines_of,
)
from augment.models.monitoring.verdicts import Verdicts, complete_part
from augment.models.reasons import MISSING_DATA, NEW_FAULT, UNCONFIRMED_FAULT, UNKNOWN, explained
from augment.models.segments import segment_length, steady_segments

# A window that is this sure of a fault keeps its own verdict, since a longer segment would dilute a brief one.
SURE = 0.9
# Faults do not heal. After a segment with one, its odds count this many times, or its onset would flicker.
HYSTERESIS = 4
PASSED_SHARE, MOST_ODDS, CALIBRATION_VALUES = 0.99, 1000, 2**22


@dataclass(frozen=True)
class Judge:
    method: Method
    abstention: Abstention
    novelty: Novelty | None
    healthy_odds: (
        float | None
    )  # see `fit_healthy_odds`. Without them, a segment can only cast doubt on its windows.

    def windows(self, windows: Windows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The probabilities, reasons and novelty of each window by itself."""
        parts = []
        for batch in batches(windows.X):
            own = without_labels(windows[batch])
            probabilities = self.method.posterior(own)
            chosen = probabilities.argmax(1)
            reasons = self.abstention.reasons_for(self.method, own, chosen)
            novelty = self.novelty.score(own) if self.novelty else np.zeros(len(own))
            reasons[(reasons == "") & (novelty > 1)] = NEW_FAULT
            reasons[(reasons == "") & self.abstention.unconfirmed(self.method, own, chosen)] = (
                UNCONFIRMED_FAULT
            )
            parts.append((probabilities, reasons, novelty))
        probabilities, reasons, novelty = map(np.concatenate, zip(*parts, strict=True))
        return probabilities, reasons, novelty

    def assess(self, data: Windows, baseline: Baseline | None) -> Assessment:
        classes, steps = np.array(self.method.classes, object), separate_steps(data)
        probabilities, novelty = np.full((len(data), len(classes)), np.nan), np.full(len(data), np.nan)
        reasons, (whole, windows) = np.full(len(data), MISSING_DATA, object), complete_part(data)
        if windows:
            probabilities[whole], reasons[whole], novelty[whole] = self.windows(windows)
        for rows, joint, unconfirmed in self._segments(windows) if windows else ():
            rows = whole[rows][reasons[whole[rows]] == ""]
            own = probabilities[rows]
            shared = rows[(own.max(1) < SURE) | (own.argmax(1) == self.method.healthy)]
            if self.healthy_odds:
                probabilities[shared], steps[shared] = joint, steps[shared[:1]]
            if unconfirmed:
                rows = rows[self.abstention.simulated[probabilities[rows].argmax(1)]]
                reasons[rows], steps[rows] = UNCONFIRMED_FAULT, steps[rows[:1]]
        chosen = np.nan_to_num(probabilities).argmax(1)
        labels, strengths = np.where(reasons == "", classes[chosen], UNKNOWN), probabilities.max(1)
        probabilities[~np.isin(reasons, ("", NEW_FAULT))] = np.nan
        healthy = None if self.method.healthy is None else classes[self.method.healthy]
        verdicts = Verdicts(
            data, labels, reasons, strengths, steps, healthy, self.method.preprocessor, baseline
        )
        columns = {"label": labels} | ({"novelty": novelty.round(6)} if self.novelty else {})
        columns |= {f"p_{label}": own.round(6) for label, own in zip(classes, probabilities.T, strict=True)}
        table = pd.DataFrame(places_of(data) | columns | {"reason": reasons})
        notes = explained(reasons) + score_notes(verdicts, classes)
        return Assessment(table, recording_table(verdicts, classes, probabilities), notes, verdicts)

    def _segments(self, windows: Windows) -> Iterator[tuple[np.ndarray, np.ndarray, bool]]:
        """Each one's rows, its probabilities, and whether its fault is unconfirmed, in the order of time."""
        found: list[tuple[np.ndarray, np.ndarray, bool]] = []
        faults: dict[str, int | None] = {}  # the last segment's, on each timeline
        for rows, segments, joint in _judged_segments(self.method, windows):
            if self.method.healthy is not None:
                joint[:, self.method.healthy] *= self.healthy_odds or 1
                joint /= joint.sum(1, keepdims=True)
            found += zip(
                rows, joint, self.abstention.unconfirmed(self.method, segments, joint.argmax(1)), strict=True
            )
        if not found:
            return
        timelines, starts = timelines_of(windows), extents_of(windows)[0]
        for rows, joint, doubted in sorted(found, key=lambda segment: starts[segment[0][0]]):
            name = timelines[rows[0]]
            if faults.get(name) is not None and joint.argmax() == self.method.healthy:
                joint[faults[name]] *= HYSTERESIS
                joint /= joint.sum()
            unconfirmed = doubted and joint.argmax() != faults.get(name)
            faults[name] = (
                None if unconfirmed or joint.argmax() == self.method.healthy else int(joint.argmax())
            )
            yield rows, joint, unconfirmed


def fit_healthy_odds(method: Method, data: Windows, healthy: np.ndarray) -> float:
    """The factor on the healthy class's odds in a segment under which the `healthy` rows raise few false alarms.

    The method learned from windows. A segment can show it a trace of a fault frequency that was always there.
    """
    rows, needed = np.flatnonzero(healthy)[: max(CALIBRATION_VALUES // data.X[0].size, 1)], [np.ones(1)]
    for _, _, joint in _judged_segments(method, data[rows]) if len(rows) else ():
        needed.append(joint.max(1) / np.maximum(joint[:, method.healthy], 1 / MOST_ODDS))
    odds = float(np.quantile(np.concatenate(needed), PASSED_SHARE, method="higher"))
    return odds if odds == 1 else 1.01 * odds  # A tie would not pass.


def _judged_segments(method: Method, windows: Windows) -> Iterator[tuple[np.ndarray, Windows, np.ndarray]]:
    """Batches of rows, segments and probabilities. The user's own network may take only one length."""
    if method.preprocessor.kind == "vibration" and method.network is None:
        for rows, segments in steady_segments(windows, segment_length(windows)):
            segments = without_labels(segments)
            yield rows, segments, method.posterior(segments)


def without_labels(windows: Windows) -> Windows:
    """Only what a sensor and a tachometer would know. Names of recordings and groups can give a label away."""
    known = {name: getattr(windows, name) for name in ("rpm", "rate", "channels", "units", "geometry")}
    return Windows(windows.X, **known)
