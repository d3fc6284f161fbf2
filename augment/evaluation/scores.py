"""Scores of predicted labels. Intervals resample groups, since the windows of one recording are not independent."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from sklearn import metrics

from augment.data.context import Label
from augment.data.selection import labels_of
from augment.data.windows import Windows
from augment.evaluation.labels import BASELINE
from augment.evaluation.result import Evaluation

RESAMPLES = 1000
INTERVAL = (0.025, 0.975)


@dataclass(frozen=True, repr=False)
class LabelEvaluation(Evaluation):
    """Scores are in per cent."""

    FORMAT = ".1f"
    HEADINGS: ClassVar = {
        "balanced_accuracy": "Balanced accuracy",
        "low": "From",
        "high": "To",
        "macro_f1": "Macro F1",
        "false_alarms": "False alarms",
        "events": "Events",
        "events_caught": "Caught",
        "false_alarms_per_hour": "False alarms an hour",
    }

    groups: np.ndarray
    _baselines: dict[str, str]  # of the methods that have one of their own

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per method: all folds pooled, as a mean over seeds, with 95% intervals over groups."""
        table, resamples = {}, {}
        for method, (rows, by_seed) in self._pooled.items():
            truth = labels_of(self._data)[rows]
            resamples[method] = resampled_accuracy(truth, (by_seed == truth).mean(0), self.groups[rows])
            row = table[method] = pd.DataFrame(self._scores(rows, own) for own in by_seed).mean().to_dict()
            baseline = self._baselines.get(method, BASELINE)
            row["low"], row["high"] = np.quantile(resamples[method], INTERVAL)
            row["gain"] = row["balanced_accuracy"] - table[baseline]["balanced_accuracy"]
            verdict = _verdict(row["gain"], *np.quantile(resamples[method] - resamples[baseline], INTERVAL))
            verdict = verdict if baseline == BASELINE else f"against {baseline}: {verdict}"
            row["verdict"] = "the baseline" if method == BASELINE else verdict
        return pd.DataFrame.from_dict(table, orient="index").rename_axis("method")

    def confusion(self, method: str) -> pd.DataFrame:
        """The per cent of each true class (rows) that got each label (columns)."""
        (rows, by_seed), y = self._pooled[method], labels_of(self._data)
        shares = pd.crosstab(np.tile(y[rows], len(by_seed)), by_seed.ravel(), normalize="index")
        return 100 * shares.reindex(columns=np.unique(y), fill_value=0)

    def _scores(self, rows: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        by_window = scores(labels_of(self._data)[rows], predicted, self._data.healthy)
        return by_window | event_scores(self._data, rows, predicted)


def _verdict(gain: float, low: float, high: float) -> str:
    if abs(gain) < 0.05:
        return "made no difference"
    change = f"{'helped' if gain > 0 else 'made things worse'} by {abs(gain):.1f} points"
    return change if low > 0 or high < 0 else f"{change}, but that could be chance"


def scores(truth: np.ndarray, predicted: np.ndarray, healthy: Label | None) -> dict[str, float]:
    """In per cent. False alarms are the healthy windows that were called faulty."""
    classes = np.unique(truth)
    recalls = 100 * metrics.recall_score(truth, predicted, labels=classes, average=None)
    by_class = dict(zip(classes.tolist(), recalls.tolist(), strict=True))
    return {
        "balanced_accuracy": float(recalls.mean()),
        "macro_f1": 100 * float(metrics.f1_score(truth, predicted, labels=classes, average="macro")),
        "false_alarms": 100 - by_class.get(healthy, np.nan),
    } | {f"recall_{label}": recall for label, recall in by_class.items()}


def resampled_accuracy(truth: np.ndarray, right: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The balanced accuracy of each resample of the groups. The draws are the same for every method."""
    classes, groups = (np.unique(values, return_inverse=True)[1] for values in (truth, groups))
    totals, hits = np.zeros((2, groups.max() + 1, classes.max() + 1))
    np.add.at(totals, (groups, classes), 1)
    np.add.at(hits, (groups, classes), right)
    draws = np.random.default_rng(0).multinomial(
        len(totals), np.full(len(totals), 1 / len(totals)), RESAMPLES
    )
    seen = draws @ totals
    return 100 * (draws @ hits / np.maximum(seen, 1)).sum(1) / (seen > 0).sum(1)


def event_scores(data: Windows, rows: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """For logs that hold both healthy stretches and faults. A run of alarms counts once."""
    if data.recording is None or data.start is None or data.y is None or data.healthy is None:
        return {}
    if not np.intersect1d(
        data.recording[data.y == data.healthy], data.recording[data.y != data.healthy]
    ).size:
        return {}
    order = np.lexsort([data.start[rows], data.recording[rows]])
    recording, start, y = (values[rows[order]] for values in (data.recording, data.start, data.y))
    length, alarm, faulty = data.X.shape[-1], predicted[order] != data.healthy, y != data.healthy
    begins = np.r_[
        True, (recording[1:] != recording[:-1]) | (y[1:] != y[:-1]) | (np.diff(start) > 2 * length)
    ]
    events = begins.cumsum()
    onsets = alarm & (begins | ~np.roll(alarm, 1))
    new_samples = np.where(begins, length, np.minimum(np.diff(start, prepend=0), length))
    hours = new_samples[~faulty].sum() / (data.rate or np.nan) / 3600
    return {
        "events": len(np.unique(events[faulty])),
        "events_caught": len(np.unique(events[faulty & alarm])),
        "false_alarms_per_hour": float((onsets & ~faulty).sum() / hours) if hours else np.nan,
    }
