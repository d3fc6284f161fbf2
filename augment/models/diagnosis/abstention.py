"""Which windows a diagnoser cannot judge. It works alike for every method, which it treats as a black box."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import numpy as np

from augment.data.context import MIN_VIBRATION_LENGTH
from augment.data.stopped import movement
from augment.data.validation import MIN_LENGTH
from augment.data.windows import Windows
from augment.models import reasons
from augment.models.base import State
from augment.models.diagnosis.base import Labelled, Method, Task
from augment.models.diagnosis.fault_frequencies import SEARCHES
from augment.models.diagnosis.features import features
from augment.models.preprocessing import Preprocessor
from augment.models.ranges import Ranges
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.signal.bearing import fault_named_by
from augment.signal.fault_frequencies import FAULTS, line_strengths
from augment.signal.resampling import filtered_to
from augment.signal.spectra import centred, pooled

# Shares of the model's rate. The first is always accepted, and the others while training windows keep their labels.
RATE_SHARES = tuple(map(Fraction, ("9/10", "3/4", "1/2", "2/5")))
TRIED_PER_CLASS, KEPT_LABELS = 12, 0.97
# Envelope analysis needs a rate of this many times BPFI, to take in the resonances that impacts excite.
RATE_OVER_BPFI = 20
# Distances between spectra. Another load or speed seldom passes the first and hardly the second.
DIFFERENT_DB, UNFAMILIAR_DB, FOREIGN_DB = 4.5, 6.0, 10.0
KNOWN_SPECTRA, BANDS = 512, 32
# In fewer turns of the shaft, a real fault's frequency may not show.
TELLING_TURNS = 20
RISEN_RMS = 1.5


@dataclass(frozen=True)
class Abstention:
    ranges: Ranges | None  # None if all was simulated, at a scale that means nothing
    spectra: np.ndarray | None  # (examples, channels, BANDS), of real vibration
    simulated: np.ndarray  # the classes that were never recorded
    least_rate_share: float

    @classmethod
    def fit(cls, method: Method, task: Task, rng: np.random.Generator) -> Self:
        preprocessor = method.preprocessor
        real = [
            own.windows[~own.windows.is_synthetic] for own in task.known if not own.windows.is_synthetic.all()
        ]
        recorded = np.concatenate([own.y[~own.windows.is_synthetic] for own in task.known])
        ranges, spectra = Ranges.fit(preprocessor, real) if real else None, None
        if real and preprocessor.kind == "vibration":
            seen = [own[rng.permutation(len(own))[:KNOWN_SPECTRA]] for own in (*real, task.target) if own]
            spectra = np.concatenate([_spectra(preprocessor, own) for own in seen])
        simulated = ~np.isin(range(len(method.classes)), recorded) & bool(real)
        return cls(ranges, spectra, simulated, _least_rate_share(method, task.source, rng))

    @classmethod
    def from_version_1(cls, preprocessor: Preprocessor, classes: int, state: State) -> Self:
        """Only the ensemble kept spectra, and which classes were simulated."""
        vibration, spectra = preprocessor.kind == "vibration", state.get("spectra")
        if spectra is not None:
            spectra = pooled(spectra.reshape(len(spectra), len(preprocessor.unit), -1), BANDS)
        all_simulated = vibration and "simulated" in state and spectra is None
        ranges = None if all_simulated else Ranges.guessed(preprocessor)
        return cls(ranges, spectra, state.get("simulated", np.zeros(classes, bool)), float(RATE_SHARES[-1]))

    @classmethod
    def restored(cls, state: State) -> Self:
        return replace(cls(**state), ranges=state["ranges"] and Ranges(**state["ranges"]))

    def reasons_for(self, method: Method, windows: Windows, chosen: np.ndarray) -> np.ndarray:
        """Each window's reason, or an empty string. `chosen` has the position of its likeliest class."""
        own, none = method.preprocessor, np.zeros(len(windows), bool)
        failed = self.ranges.failures(own, windows) if self.ranges else {}
        slow = 1 / own.rate_ratio(windows) < 0.999 * self.least_rate_share
        if own.kind == "process":
            return reasons.first_reason(failed | {reasons.LOW_BANDWIDTH: none | slow})
        distance, other_rate = self._distance_db(own, windows), own.rate_ratio(windows) != 1
        # With its own bearing and speed, another rig is judged by fault frequencies, at any gain and a fair rate.
        stated = _knows_fault_frequencies(method, windows) & (windows.geometry is not None)
        other_rig = stated & ((windows.geometry != own.geometry) | (other_rate & (distance > DIFFERENT_DB)))
        if slow and windows.geometry and windows.rate:
            other_rig &= (
                windows.rate
                >= RATE_OVER_BPFI * windows.geometry.fault_orders()["inner"] * windows.speeds / 60
            )
        second_sign = other_rate or windows.geometry != own.geometry
        unfamiliar = ~stated & (distance > (UNFAMILIAR_DB if second_sign else FOREIGN_DB))
        if unfamiliar.any():
            unfamiliar[unfamiliar] = ~(_peaks(method, windows[unfamiliar], chosen[unfamiliar]) > 0)
        failed |= {reasons.LOW_BANDWIDTH: none | slow, reasons.UNFAMILIAR_MACHINE: unfamiliar}
        found = reasons.first_reason({reason: mask & ~other_rig for reason, mask in failed.items()})
        found[(movement(own.in_order(windows)) == 0)[:, self._live(own)].any(1)] = reasons.NO_SIGNAL
        return found

    def unconfirmed(self, method: Method, windows: Windows, chosen: np.ndarray) -> np.ndarray:
        """Mark long stretches that are given a simulated fault only because they differ from healthy ones."""
        own = method.preprocessor
        turns = windows.speeds / 60 * windows.X.shape[-1] / (windows.rate or own.rate or np.nan)
        risen = (movement(own.in_order(windows)) > RISEN_RMS * own.unit[:, 0]).any(1)
        found = self.simulated[chosen] & (turns >= TELLING_TURNS) & ~risen
        if found.any():
            found[found] = _peaks(method, windows[found], chosen[found]) <= 0
        return found

    def _live(self, preprocessor: Preprocessor) -> np.ndarray:
        return self.ranges.rms[0] > 0 if self.ranges else np.ones(len(preprocessor.unit), bool)

    def _distance_db(self, preprocessor: Preprocessor, windows: Windows) -> np.ndarray:
        """From the nearest known spectrum, in shape alone, and over the band that both rates cover."""
        if self.spectra is None:
            return np.zeros(len(windows))
        bands = max(int(0.9 * self.spectra.shape[-1] / max(preprocessor.rate_ratio(windows), 1)), 1)
        new, known = (
            centred(own[..., :bands].astype(float)).reshape(len(own), -1)
            for own in (_spectra(preprocessor, windows), self.spectra)
        )
        return 10 / np.log(10) * np.sqrt(squared_distances(new, known).min(1) / new.shape[1])


def _spectra(preprocessor: Preprocessor, windows: Windows) -> np.ndarray:
    return pooled(
        features(preprocessor, {}, windows).reshape(len(windows), len(preprocessor.unit), -1), BANDS
    )


def _knows_fault_frequencies(method: Method, windows: Windows) -> np.ndarray:
    """Mark the windows with a known speed, rate and bearing, if the classes name bearing faults."""
    own, named = method.preprocessor, any(fault_named_by(str(label)) in FAULTS for label in method.classes)
    return (windows.speeds > 0) & bool(
        named and (windows.geometry or own.geometry) and (windows.rate or own.rate)
    )


def _peaks(method: Method, windows: Windows, chosen: np.ndarray) -> np.ndarray:
    """How far the chosen class's fault frequency is above a clear peak, or NaN if it has none to look for."""
    own, peaks = method.preprocessor, np.full(len(windows), np.nan)
    geometry, rate = windows.geometry or own.geometry, windows.rate or own.rate
    faults = np.array([fault_named_by(str(label)) or "" for label in method.classes])[chosen]
    rows = np.isin(faults, FAULTS) & _knows_fault_frequencies(method, windows)
    if rows.any() and geometry and rate:
        turns = windows.speeds[rows] / 60 * windows.X.shape[-1] / rate
        how, clear, _ = SEARCHES[max(SEARCHES)]
        strengths = line_strengths(own.in_order(windows)[rows], turns, geometry, how) - clear
        peaks[rows] = strengths[faults[rows, None] == np.array(FAULTS)]
    return peaks


def _least_rate_share(method: Method, source: Labelled, rng: np.random.Generator) -> float:
    """The lowest of `RATE_SHARES` down to which the method gives some training windows the same labels."""
    windows, least = source.windows, RATE_SHARES[0]
    if not windows.rate:
        return float(least)
    order = np.lexsort([rng.random(len(windows)), windows.is_synthetic])
    tried = windows[
        np.concatenate([order[source.y[order] == k][:TRIED_PER_CLASS] for k in np.unique(source.y)])
    ]
    labels = method.predict(tried).argmax(1)
    shortest = MIN_VIBRATION_LENGTH if windows.kind == "vibration" else MIN_LENGTH
    for share in RATE_SHARES[1:]:
        X = filtered_to(share, tried.X)
        if X.shape[-1] < shortest:
            break
        slower = replace(tried, X=X, rate=windows.rate * float(share))
        if np.mean(method.predict(slower).argmax(1) == labels) < KEPT_LABELS:
            break
        least = share
    return float(least)
