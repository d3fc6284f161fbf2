"""A model's output as tables: a row per window, and a verdict per recording."""

import numpy as np
import pandas as pd

from augment.windows import Windows


def window_table(data: Windows, classes: np.ndarray, probabilities: np.ndarray) -> pd.DataFrame:
    places = {"window": np.arange(len(data)), "recording": data.recording, "start": data.start}
    if data.start is not None and data.rate:
        places["start_s"] = np.where(data.start >= 0, data.start / data.rate, np.nan)
    known = {name: values for name, values in places.items() if values is not None}
    chances = {f"p_{label}": own.round(6) for label, own in zip(classes, probabilities.T, strict=True)}
    return pd.DataFrame(known | {"label": classes[probabilities.argmax(1)]} | chances)


def recording_table(data: Windows, classes: np.ndarray, probabilities: np.ndarray) -> pd.DataFrame:
    """The verdict is the class of highest mean probability. The others are counted, so a brief fault still shows."""
    names = next((own for own in (data.recording, data.group) if own is not None), np.full(len(data), "all"))
    rows = []
    for name, own in pd.DataFrame(probabilities).groupby(names, sort=False):
        verdict, votes = own.mean().argmax(), np.bincount(own.to_numpy().argmax(1), minlength=len(classes))
        others = ", ".join(
            f"{classes[k]} {votes[k]}" for k in np.argsort(-votes) if k != verdict and votes[k]
        )
        rows.append((name, classes[verdict], len(own), votes[verdict], others or "none"))
    return pd.DataFrame(rows, columns=["recording", "label", "windows", "agreeing", "others"])
