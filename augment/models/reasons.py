"""Why a window gets no verdict, and what to do about it."""

from collections.abc import Mapping

import numpy as np

from augment.core.text import counted

UNKNOWN = "unknown"

MISSING_DATA = "missing data"
NO_SIGNAL = "no signal"
OTHER_UNITS = "other units"
CHANNEL_ORDER = "channel order"
LOW_BANDWIDTH = "low bandwidth"
UNFAMILIAR_MACHINE = "unfamiliar machine"
UNCONFIRMED_FAULT = "unconfirmed fault"
NEW_FAULT = "new fault"

ADVICE = {
    MISSING_DATA: "Samples are blank or not finite. Check the logger.",
    NO_SIGNAL: "The signal is flat or far too faint. Check the sensor, its units, and that the machine ran.",
    OTHER_UNITS: "Values are far larger or smaller than any in training. Convert them to the model's units.",
    CHANNEL_ORDER: "The channels fit the model in another order. Name them, or reorder them with --channels.",
    LOW_BANDWIDTH: "The rate is too low to show what the model relies on. Record faster, or train at this rate.",
    UNFAMILIAR_MACHINE: "This is unlike any machine in training. Train with some of its windows as the --target, "
    "or for another bearing give --bearing and --rpm.",
    UNCONFIRMED_FAULT: "This differs from the healthy recordings, but shows neither the fault's frequency nor a "
    "higher RMS. If it is another bearing or sensor position, simulate from its own healthy recordings.",
    NEW_FAULT: "This is like no known class. Inspect the machine, and add what you find to the training data.",
}


def first_reason(failed: Mapping[str, np.ndarray]) -> np.ndarray:
    """For each window, the first reason whose mask holds, or an empty string."""
    return np.select(list(failed.values()), list(failed), "").astype(object)


def explained(reasons: np.ndarray) -> list[str]:
    """A sentence for each reason that occurs."""
    counts = {reason: int((reasons == reason).sum()) for reason in ADVICE}
    return [
        f"No verdict for {counted(count, 'window')}: {reason}. {ADVICE[reason]}"
        for reason, count in counts.items()
        if count
    ]
