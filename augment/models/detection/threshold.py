"""Which healthy windows each model is tested on, and the score that a given share of them would pass."""

import logging
import math

import numpy as np
import pandas as pd

from augment.core.errors import InputError
from augment.data.splitting import overlapping
from augment.data.windows import Windows

FOLDS = 5
# Neighbouring windows are alike, so a fold takes whole stretches. With only one, it could take all of a state.
STRETCHES = 2 * FOLDS
TAIL_SHARE = 0.25
# A threshold this many times the usual score was set by windows that are not like the rest.
LOOSE = 10

log = logging.getLogger("augment")


def folds(healthy: Windows) -> list[tuple[np.ndarray, np.ndarray]]:
    """Masks of training and held-out windows, which share no sample. Every window is held out once."""
    if (count := separate_windows(healthy)) < STRETCHES:
        raise InputError(
            f"a threshold needs {STRETCHES} different healthy windows that do not overlap, and there are {count}; "
            "record for longer, or use a shorter --window"
        )
    places = _places(healthy)
    ranks = (
        np.arange(len(healthy)) if places is None else np.lexsort([places.start, places.recording]).argsort()
    )
    fold = ranks * STRETCHES // len(healthy) % FOLDS
    return [((fold != k) & ~overlapping(healthy, fold == k), fold == k) for k in range(FOLDS)]


def separate_windows(healthy: Windows) -> int:
    """How many windows there would be without overlap."""
    places = _places(healthy)
    if places is None:
        return len(healthy)
    return len(places.assign(start=places.start // healthy.X.shape[-1]).drop_duplicates())


def threshold(scores: np.ndarray, separate: int, false_alarms: float, *, warns: bool = True) -> float:
    """From held-out scores that are worth `separate` independent ones.

    With enough of them it is the conformal quantile. With fewer, their upper tail is extended as a power law.
    """
    level = (1 - false_alarms) * (1 + 1 / separate)
    if level <= 1:
        found = float(np.quantile(scores, level, method="inverted_cdf"))
        if warns and found > LOOSE * np.median(scores):
            log.warning(
                "A few healthy windows are far from the rest and set a high threshold, so small faults may be "
                "missed. Leave start-ups and changeovers out of the healthy data, or raise --false-alarms."
            )
        return found
    if warns:
        log.warning(
            f"{separate} healthy windows cannot show {100 * false_alarms:g}% of false alarms, so the threshold is "
            f"extrapolated. It takes {math.ceil(1 / false_alarms) - 1:,} that do not overlap."
        )
    logs = np.log(scores)
    start = np.quantile(logs, 1 - TAIL_SHARE)
    excess = np.maximum(logs - start, 0).mean() / TAIL_SHARE
    return float(np.exp(max(start + excess * np.log(TAIL_SHARE / false_alarms), logs.max())))


def _places(windows: Windows) -> pd.DataFrame | None:
    if windows.recording is None or windows.start is None:
        return None
    return pd.DataFrame({"recording": pd.factorize(windows.recording)[0], "start": windows.start})
