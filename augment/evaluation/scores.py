"""Scores of predicted labels. Intervals resample groups, since the windows of one recording are not independent."""

import numpy as np
from sklearn import metrics

from augment.data.context import Label
from augment.data.windows import Windows
from augment.models.reasons import UNKNOWN

RESAMPLES = 1000


def scores(truth: np.ndarray, predicted: np.ndarray, healthy: Label | None) -> dict[str, float]:
    """In per cent. `unknown` is an error, but no false alarm: those are healthy windows that were given a fault."""
    classes, predicted = np.unique(truth), predicted.astype(str)
    _, recalls, f1, _ = metrics.precision_recall_fscore_support(
        truth.astype(str), predicted, labels=classes.astype(str), zero_division=0
    )
    false_alarms = alarms(predicted, healthy)[truth == healthy]
    shares = {
        "balanced_accuracy": recalls.mean(),
        "macro_f1": f1.mean(),
        "false_alarms": false_alarms.mean() if false_alarms.size else np.nan,
        "unknown": np.mean(predicted == UNKNOWN),
    } | {f"recall_{label}": recall for label, recall in zip(classes, recalls, strict=True)}
    return {name: 100 * float(share) for name, share in shares.items()}


def alarms(predicted: np.ndarray, healthy: Label | None) -> np.ndarray:
    return ~np.isin(predicted.astype(str), [str(healthy), UNKNOWN])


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
    length, alarm, faulty = data.X.shape[-1], alarms(predicted[order], data.healthy), y != data.healthy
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
