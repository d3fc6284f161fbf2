"""Episodes: stretches of a timeline over which one finding persists."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from augment.models.reasons import UNKNOWN

# An episode takes this many separate verdicts. At 1% false alarms, chance gives one in about 100,000 windows.
LEAST_STEPS = 3
# It goes on through a gap of this many verdicts, or of this share of its own so far.
GAP_STEPS, GAP_SHARE = 2, 0.1


def episodes(labels: np.ndarray, steps: np.ndarray, healthy: object) -> Iterator[np.ndarray]:
    """The positions of each episode's windows, given one timeline in order.

    Windows with the same number in `steps` share their evidence, and count once. Those with no verdict do not end
    a fault's episode. A timeline that is too short for an episode has one if a finding fills it.
    """
    judged, everything = np.flatnonzero(labels != UNKNOWN), np.arange(len(labels))
    for label in pd.unique(labels):
        if label == healthy:
            continue
        among = everything if label == UNKNOWN else judged
        own = labels[among] == label
        rows, places = among[own], pd.factorize(steps[among])[0][own]
        separate, first, counts = np.unique(places), 0, []
        for place, gap in enumerate([*np.diff(separate) - 1, np.inf], 1):
            if gap > max(GAP_STEPS, GAP_SHARE * (place - first)):
                counts.append(place - first)
                first = place
        episode = np.repeat(np.arange(len(counts)), counts)[np.searchsorted(separate, places)]
        parts = np.split(rows[episode.argsort(stable=True)], np.bincount(episode).cumsum()[:-1])
        yield from (
            part for part, count in zip(parts, counts, strict=True) if count >= LEAST_STEPS or own.all()
        )
