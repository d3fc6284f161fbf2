"""How far a window lies from every known class.

It is measured on fixed features, apart from the diagnosis method. A classifier keeps only what tells its own
classes apart, and adaptation would pull a new fault onto one of them.
"""

import logging
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from augment.core.errors import InputError
from augment.data.storage import batches
from augment.data.windows import Windows
from augment.models.base import State
from augment.models.diagnosis.base import Labelled, balancing_weights
from augment.models.diagnosis.features import features, fit_features
from augment.models.preprocessing import Preprocessor
from augment.models.spectral_features import spectral_features, usual_rpm
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.signal.spectra import centred

EXAMPLES, LEAST_PER_CLASS = 2048, 32
KNOWN_SHARE = 0.99
# Adaptation keeps at least this share of the target, the most familiar part, so that it has something to work on.
LEAST_KEPT = 0.1

log = logging.getLogger("augment")


@dataclass
class Novelty:
    """The distance to the nearest training window, scaled so that 1 is the threshold."""

    preprocessor: Preprocessor
    state: State = field(default_factory=dict)

    def fit(self, known: list[Labelled], rng: np.random.Generator) -> None:
        source = known[0].windows
        self.state = {"features": fit_features(self.preprocessor, source), "rpm": usual_rpm(source)}
        chosen = [_examples(own, rng) for own in known]
        places = pd.concat(map(_places, chosen), ignore_index=True)
        views = list(map(np.concatenate, zip(*(self._views(own.windows) for own in chosen), strict=True)))
        # Synthetic windows lie close to their parents, so they show a class's spread only if it has no others.
        judged = (places.real | ~places.y.isin(places.y[places.real])).to_numpy()
        self.state["scales"] = _scales([F[judged] for F in views], places[judged])
        self.state["examples"] = self._joined(views).astype(np.float32)
        self.state["speeds"] = np.unique(places.rpm[judged])

    def score(self, windows: Windows) -> np.ndarray:
        examples, nearest = self.state["examples"].astype(np.float64), []
        for batch in batches(windows.X):
            F, speeds = self._joined(self._views(windows[batch])), windows.speeds[batch]
            for rows in batches(examples.T, len(F)):
                tolerance = speed_tolerance(speeds[rows], self.state["speeds"]).min(1)
                nearest.append(squared_distances(F[rows], examples).min(1) / tolerance)
        return np.sqrt(np.concatenate(nearest))

    def familiar(self, target: Windows) -> Windows:
        """The part of a target that may be aligned with the known classes."""
        scores = self.score(target)
        if new := int((scores > 1).sum()):
            log.warning(
                f"{new} of {len(target)} target windows are like no known class, from a new fault or a very "
                "different condition. They will be labelled unknown."
            )
        return target[scores <= max(1, np.quantile(scores, LEAST_KEPT, method="higher"))]

    def _views(self, windows: Windows) -> list[np.ndarray]:
        """Vibration is taken apart from its RMS, as the diagnosers take it."""
        if self.preprocessor.kind == "process":
            return [features(self.preprocessor, self.state["features"], windows).astype(np.float64)]
        views = spectral_features(self.preprocessor, windows, self.state["rpm"])
        return [centred(view.astype(np.float64)).reshape(len(view), -1) for view in views]

    def _joined(self, views: list[np.ndarray]) -> np.ndarray:
        return np.hstack([F * scale for F, scale in zip(views, self.state["scales"], strict=True)])


def speed_tolerance(speeds: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each pair of speeds, the factor by which the squared distance within a class may grow."""
    first, second = (np.log(np.where(own > 0, own, np.nan)) for own in (speeds, others))
    return 1 + np.nan_to_num(np.abs(first[:, None] - second))


def threshold(own: np.ndarray, other: np.ndarray, weights: np.ndarray) -> float:
    """From each window's distances to its `own` class, and to the `other` ones, as if its own were unknown.

    It passes nearly all of the former. Where the latter leave room, half of that goes to new conditions.
    """
    known, new = (
        np.quantile(values, share, weights=weights, method="inverted_cdf")
        for values, share in ((own, KNOWN_SHARE), (other, 0.5))
    )
    return max(float(np.sqrt(known * max(known, new))), 1.0)


def _scales(views: list[np.ndarray], places: pd.DataFrame) -> np.ndarray:
    """A factor for each view, under which they have the same weight and the threshold is 1."""
    y, rpm, peers = places.y.to_numpy(), places.rpm.to_numpy(), _peers(places)
    rows = peers.any(1)
    if not rows.any():
        raise InputError(
            "--unknown must see how the windows of a class differ; give some class two that do not overlap"
        )
    weights, squared = balancing_weights(y[rows]), np.array([squared_distances(F[rows], F) for F in views])
    squared /= speed_tolerance(rpm[rows], rpm)
    units = np.average(squared.min(2, where=peers[rows], initial=np.inf), 1, weights) + 1e-12
    distances = np.sqrt(np.tensordot(1 / units, squared, 1))
    own, other = (
        distances.min(1, where=among, initial=np.inf) for among in (peers[rows], y[rows, None] != y)
    )
    return 1 / (np.sqrt(units) * threshold(own, other, weights))


def _peers(places: pd.DataFrame) -> np.ndarray:
    """Pairs of one class from different recordings. A class with one recording has pairs that do not overlap."""
    y, start, end = (places[name].to_numpy() for name in ("y", "start", "end"))
    recording = pd.factorize(places.recording)[0]
    alike = y[:, None] == y
    across = alike & (recording[:, None] != recording)
    return np.where(
        across.any(1, keepdims=True), across, alike & ((start[:, None] >= end) | (end[:, None] <= start))
    )


def _places(known: Labelled) -> pd.DataFrame:
    """Where each window is from. Those that do not say are taken to lie end to end."""
    windows, length = known.windows, known.windows.X.shape[-1]
    start = np.arange(len(windows)) * length
    if windows.start is not None:
        start = np.where(windows.start >= 0, windows.start, start)
    return pd.DataFrame(
        {
            "y": known.y,
            "real": ~windows.is_synthetic,
            "rpm": windows.speeds if windows.kind == "vibration" else np.nan,
            "recording": "" if windows.recording is None else windows.recording.astype(str),
            "start": start,
            "end": start + length,
        }
    )


def _examples(known: Labelled, rng: np.random.Generator) -> Labelled:
    """A bounded number of each class, real windows first."""
    order = np.lexsort([rng.random(len(known.y)), known.windows.is_synthetic])
    classes = np.unique(known.y)
    most = max(EXAMPLES // len(classes), LEAST_PER_CLASS)
    rows = np.concatenate([order[known.y[order] == k][:most] for k in classes])
    return Labelled(known.windows[rows], known.y[rows])
