"""A diagnoser's verdicts summed up: by recording, and against the labels that the data has."""

import numpy as np
import pandas as pd

from augment.data.labels import label_key
from augment.data.selection import healthy_label_of
from augment.models.monitoring.timeline import recordings_of, unit_of
from augment.models.monitoring.verdicts import Verdicts
from augment.models.reasons import UNKNOWN


def recording_table(verdicts: Verdicts, classes: np.ndarray, probabilities: np.ndarray) -> pd.DataFrame:
    """The class of highest mean probability, unless that is no fault and the recording holds an episode of one."""
    unjudged, no_fault = verdicts.reasons != "", (verdicts.healthy, UNKNOWN)
    shares = np.c_[np.where(unjudged[:, None], 0, probabilities), unjudged]
    ordered, rows = unit_of(verdicts.data) != "window", []
    for name, own in verdicts.in_order(recordings_of(verdicts.data)):
        label = [*classes, UNKNOWN][shares[own].mean(0).argmax()]
        if ordered and label in no_fault:
            faults = [part for part in verdicts.episodes_in(own) if verdicts.labels[part[0]] not in no_fault]
            label = verdicts.labels[max(faults, key=len)[0]] if faults else label
        votes = pd.Series(verdicts.labels[own]).value_counts()
        others = ", ".join(f"{other} {count}" for other, count in votes.items() if other != label)
        rows.append((name, label, len(own), votes.get(label, 0), others or "none"))
    return pd.DataFrame(rows, columns=["recording", "label", "windows", "agreeing", "others"])


def score_notes(verdicts: Verdicts, classes: np.ndarray) -> list[str]:
    """A class that the model never learned is rightly `unknown`. Labels that name none are not scored."""
    data = verdicts.data
    if data.y is None:
        return []
    known = {label_key(str(label)): label for label in classes}
    if verdicts.healthy is not None and (healthy := healthy_label_of(data)) is not None:
        known.setdefault(label_key(str(healthy)), verdicts.healthy)
    truth = np.array([known.get(label_key(str(label)), UNKNOWN) for label in data.y], object)
    return [verdicts.scores(truth)] if (truth != UNKNOWN).any() else []
