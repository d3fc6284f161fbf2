"""Scores of predictions. Intervals resample groups, since the windows of one recording are not independent."""

import numpy as np
from sklearn import metrics

from augment.data.context import Label
from augment.data.windows import Windows

RESAMPLES = 1000
INTERVAL = (0.025, 0.975)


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


def resampled_accuracy(truth: np.ndarray, right: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The balanced accuracy of each resample of the groups. The draws are the same for every method."""
    classes, groups = (np.unique(values, return_inverse=True)[1] for values in (truth, units))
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
