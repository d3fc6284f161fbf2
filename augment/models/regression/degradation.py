"""How far a machine has degraded at each snapshot, from its condition indicators until then."""

import numpy as np
import pandas as pd

from augment.core.errors import InputError
from augment.data.storage import batches
from augment.data.windows import Windows
from augment.models.monitoring.timeline import recordings_of, timelines_of, unit_of
from augment.models.preprocessing import Preprocessor
from augment.signal.indicators import WAVEFORM_INDICATORS, condition_indicators
from augment.signal.spectra import pooled

TRENDED = [WAVEFORM_INDICATORS.index(name) for name in ("RMS", "crest factor", "kurtosis")]
BANDS, SMOOTHED_SNAPSHOTS = 4, 3


def snapshots_of(data: Windows) -> np.ndarray:
    """Each window's snapshot, numbered in the order of time. In a life of one recording, each window is one."""
    if unit_of(data) not in ("date", "s"):
        raise InputError(
            "remaining life needs each snapshot's time; give --rate, and times in the names or a manifest"
        )
    table = pd.DataFrame({"life": timelines_of(data), "recording": recordings_of(data), "time": data.time})
    several = table.groupby("life").recording.transform("nunique") > 1
    table["time"] = table.time.mask(several, table.groupby(["life", "recording"]).time.transform("min"))
    return table.groupby(["time", "life"]).ngroup().to_numpy()


def degradation_features(preprocessor: Preprocessor, data: Windows, snapshot: np.ndarray) -> np.ndarray:
    """A row per snapshot: its indicators, their rise over the life's median so far, that smoothed, and its age."""
    parts = []
    for batch in batches(data.X):
        found = condition_indicators(preprocessor.standard(data[batch]), "vibration")
        # The bands hold the shape of the log of power. With the log of RMS, they are each band's own.
        bands = pooled(found[..., len(WAVEFORM_INDICATORS) :], BANDS) / 2 + found[..., :1]
        parts.append(np.dstack([found[..., TRENDED], bands]).reshape(len(found), -1))
    indicators = pd.DataFrame(np.concatenate(parts)).groupby(snapshot).mean()
    life, time = (pd.Series(own).groupby(snapshot).min() for own in (timelines_of(data), data.time))
    rise = indicators - indicators.groupby(life).expanding().median().droplevel(0).sort_index()
    smoothed = (
        rise.groupby(life).rolling(SMOOTHED_SNAPSHOTS, min_periods=1).median().droplevel(0).sort_index()
    )
    return np.c_[indicators, rise, smoothed, time - time.groupby(life).transform("min")].astype(np.float32)
