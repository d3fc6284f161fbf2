"""A model's output as tables: a row per window, and a verdict per recording."""

import numpy as np
import pandas as pd

from augment.data.windows import Windows

UNKNOWN = "unknown"


def chosen_labels(
    classes: np.ndarray, probabilities: np.ndarray, novelty: np.ndarray | None = None
) -> np.ndarray:
    """The likeliest class, or `unknown` where the novelty passes 1. Integers stay integers beside it."""
    labels = classes[probabilities.argmax(1)]
    if novelty is None:
        return labels
    return np.where(novelty > 1, UNKNOWN, labels if labels.dtype.kind == "U" else labels.astype(object))


def window_table(
    data: Windows, classes: np.ndarray, probabilities: np.ndarray, novelty: np.ndarray | None = None
) -> pd.DataFrame:
    verdict = {"label": chosen_labels(classes, probabilities, novelty)}
    if novelty is not None:
        verdict["novelty"] = novelty.round(6)
    by_class = {f"p_{label}": own.round(6) for label, own in zip(classes, probabilities.T, strict=True)}
    return pd.DataFrame(places_of(data) | verdict | by_class)


def recording_table(
    data: Windows, classes: np.ndarray, probabilities: np.ndarray, novelty: np.ndarray | None = None
) -> pd.DataFrame:
    """The verdict is the class of highest mean probability. The others are counted, so a brief fault still shows."""
    if novelty is not None:
        new = novelty[:, None] > 1
        classes, probabilities = np.append(classes.astype(object), UNKNOWN), np.c_[probabilities * ~new, new]
    rows = []
    for name, own in pd.DataFrame(probabilities).groupby(recordings_of(data), sort=False):
        verdict, votes = own.mean().argmax(), np.bincount(own.to_numpy().argmax(1), minlength=len(classes))
        others = ", ".join(
            f"{classes[k]} {votes[k]}" for k in np.argsort(-votes) if k != verdict and votes[k]
        )
        rows.append((name, classes[verdict], len(own), votes[verdict], others or "none"))
    return pd.DataFrame(rows, columns=["recording", "label", "windows", "agreeing", "others"])


def places_of(data: Windows) -> dict[str, np.ndarray]:
    """The columns that say where each window is, as far as that is known."""
    places = {"window": np.arange(len(data)), "recording": data.recording, "start": data.start}
    if data.start is not None and data.rate:
        places["start_s"] = np.where(data.start >= 0, data.start / data.rate, np.nan)
    return {name: values for name, values in places.items() if values is not None}


def recordings_of(data: Windows) -> np.ndarray:
    return next((own for own in (data.recording, data.group) if own is not None), np.full(len(data), "all"))
