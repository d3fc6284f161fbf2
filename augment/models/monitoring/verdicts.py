"""A label and a strength for each window, in one form for diagnosers and detectors."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from augment.data.storage import batches
from augment.data.windows import Windows
from augment.models.monitoring.baseline import Baseline
from augment.models.monitoring.events import GAP_STEPS, episodes
from augment.models.monitoring.timeline import extents_of, timelines_of
from augment.models.preprocessing import Preprocessor
from augment.models.reasons import UNKNOWN


@dataclass(frozen=True, eq=False)
class Verdicts:
    data: Windows
    labels: np.ndarray
    reasons: np.ndarray
    strengths: np.ndarray  # the label's probability, or the anomaly score
    steps: np.ndarray  # the same number for windows that share their evidence
    healthy: Any  # the label that is no finding, if the model has one
    preprocessor: Preprocessor
    baseline: Baseline | None

    @cached_property
    def extents(self) -> tuple[np.ndarray, np.ndarray]:
        return extents_of(self.data)

    @cached_property
    def timelines(self) -> dict[str, np.ndarray]:
        return dict(self.in_order(timelines_of(self.data)))

    def in_order(self, names: np.ndarray) -> Iterator[tuple[Any, np.ndarray]]:
        """Each name, with its rows in the order of time."""
        groups = pd.Series(names).groupby(names, sort=False).indices
        for name in pd.unique(names):
            yield name, groups[name][self.extents[0][groups[name]].argsort(stable=True)]

    def episodes_in(self, rows: np.ndarray) -> list[np.ndarray]:
        return [
            rows[own] for own in sorted(episodes(self.labels[rows], self.steps[rows], self.healthy), key=min)
        ]

    @cached_property
    def events(self) -> list[dict[str, Any]]:
        """Each episode and its `rows`, by timeline and then by time. One that may yet go on is ongoing."""
        events = []
        for name, rows in self.timelines.items():
            judged = rows[self.labels[rows] != UNKNOWN]
            last, last_judged = (pd.unique(self.steps[own][::-1])[: GAP_STEPS + 1] for own in (rows, judged))
            for episode in self.episodes_in(rows):
                reason = Counter(self.reasons[episode]).most_common(1)[0][0]
                event = {
                    "timeline": name,
                    "label": self.labels[episode[0]],
                    "start": self.extents[0][episode[0]],
                    "end": self.extents[1][episode[-1]],
                    "ongoing": bool(np.isin(self.steps[episode], last if reason else last_judged).any()),
                    "windows": len(episode),
                    "strength": np.nan if reason else round(float(np.median(self.strengths[episode])), 3),
                    "reason": reason,
                }
                events.append(event | {"rows": episode})
        return events

    def scores(self, truth: np.ndarray) -> str:
        """A sentence on how the labels compare with true ones, which are spelled as the model spells them."""
        right = pd.Series(self.labels == truth).groupby(truth.astype(str)).mean()
        parts, well = [f"balanced accuracy {right.mean():.1%}"], truth == self.healthy
        if well.any():
            alarms = (self.labels != self.healthy) & (self.labels != UNKNOWN)
            parts.append(f"false alarms {alarms[well].mean():.1%}")
        recalls = ", ".join(f"{label} {share:.1%}" for label, share in right.items())
        return f"Against the labels in the data: {', '.join(parts)}. Recall: {recalls}."


def complete_part(data: Windows) -> tuple[np.ndarray, Windows | None]:
    """The rows with no missing sample, and their windows if there are any."""
    whole = np.concatenate([np.isfinite(data.X[batch]).all((1, 2)) for batch in batches(data.X)])
    return np.flatnonzero(whole), data if whole.all() else data[whole] if whole.any() else None
