"""A detector's output as tables: a row per window, and a summary per recording."""

import numpy as np
import pandas as pd

from augment.data.windows import Windows
from augment.models.predictions import places_of, recordings_of


def window_table(data: Windows, parts: np.ndarray, channels: list[str]) -> pd.DataFrame:
    """`parts` has each channel's part of each window's score."""
    score = parts.sum(1)
    found = {"score": score.round(6), "alarm": score > 1, "channel": np.array(channels)[parts.argmax(1)]}
    return pd.DataFrame(places_of(data) | found)


def recording_table(data: Windows, windows: pd.DataFrame) -> pd.DataFrame:
    """From a `window_table`: the alarms, where the first is, and the channel that leads most of them."""
    rows = []
    for name, own in windows.groupby(recordings_of(data), sort=False):
        alarms = own[own.alarm]
        first = (
            (alarms.get("start", alarms.window).min(), alarms.channel.mode()[0]) if len(alarms) else ("", "")
        )
        rows.append((name, len(own), len(alarms), round(own.score.max(), 2), *first))
    return pd.DataFrame(
        rows, columns=["recording", "windows", "alarms", "highest_score", "first_alarm", "channel"]
    )
