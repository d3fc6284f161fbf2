"""Fit the checks on real windows, and pass verdicts on candidates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from augment.core.errors import InputError
from augment.core.parallel import in_threads
from augment.data.context import Context, Label
from augment.data.instruments import Instruments
from augment.quality.gate.calibration import Limits, calibrate
from augment.quality.gate.changes import Declared
from augment.quality.gate.checks import CHECKS, score_all
from augment.quality.gate.copies import Originals
from augment.quality.gate.features import Features, Units
from augment.quality.gate.impacts import Impacts
from augment.quality.gate.overlap import overlaps
from augment.quality.gate.reference import Reference
from augment.quality.gate.sets import SetVerdict, judge_set
from augment.signal.operating_points import OperatingPoints

PASS_RATE = 0.95
MAX_REFERENCES = 128
MAX_OPERATING_POINTS = 256
SET_SAMPLE = 256
ENOUGH_EVIDENCE = 8
CHUNK_VALUES = 2**19


@dataclass(frozen=True)
class Verdicts:
    """A row per candidate."""

    reason: np.ndarray  # empty where it is accepted
    score: np.ndarray  # the worst check's: 0 is usual for a real window, and above 1 is refused
    scores: np.ndarray  # (n, checks), each in its own units

    @property
    def accepted(self) -> np.ndarray:
        return self.reason == ""

    def take(self, rows: np.ndarray) -> "Verdicts":
        return Verdicts(self.reason[rows], self.score[rows], self.scores[rows])


@dataclass(frozen=True)
class Standard:
    """All that one class is judged by."""

    reference: Reference
    apart: np.ndarray
    limits: Limits
    originals: Originals
    evidence: int  # how many real windows calibrated it

    @property
    def thin(self) -> bool:
        """Whether its limits rest more on the other classes than on its own windows."""
        return self.evidence < ENOUGH_EVIDENCE


class Gate:
    """Accepts a real window of a class at about `pass_rate`, and refuses what real windows do not do.

    `X` should be in random order, because the first windows of each class become its references. `limits`
    is (channels, 2): the lowest and highest value that each channel may take.
    """

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        context: Context,
        *,
        pass_rate: float = PASS_RATE,
        limits: np.ndarray | None = None,
    ) -> None:
        if not 0.5 <= pass_rate < 1:
            raise InputError(f"the pass rate is a share from 0.5 to below 1, such as 0.95, not {pass_rate}")
        rpm = context.speeds(len(X))
        rows = {label: np.flatnonzero(y == label) for label in np.unique(y).tolist()}
        chosen = {label: own[:MAX_REFERENCES] for label, own in rows.items()}
        self.units = Units.fit([X[own] for own in chosen.values()], rpm, context.kind)
        self.pass_rate, self.limits, self._instruments = pass_rate, limits, Instruments.fit(X)
        self._X, self._healthy = X, np.flatnonzero(y == context.healthy)[:MAX_OPERATING_POINTS]
        # Each window's place within its class. The extra entry is the one that a missing parent indexes.
        self._y, self._place = y, np.full(len(X) + 1, -1)
        for own in rows.values():
            self._place[own] = np.arange(len(own))
        sights = {label: self.units.see(X[own], rpm[own]) for label, own in chosen.items()}

        def refer(label: Label) -> tuple[Reference, np.ndarray, np.ndarray, Originals]:
            windows = sights[label]
            rivals = [other.features for other in sights.values() if other is not windows]
            reference = Reference(windows, rivals, Impacts.find(windows, label, context, self.units.rpm))
            apart = ~overlaps(windows.X, windows.X)
            originals = Originals(self.units.see(X[rows[label]], rpm[rows[label]]).X)
            return reference, apart, _score_real(reference, apart), originals

        references, aparts, scores, originals = zip(*in_threads(refer, rows), strict=True)
        if not any(map(len, scores)):
            raise InputError(
                "the gate learns from how real windows differ, and no class has two that do not overlap; "
                "add recordings, or use a shorter --window"
            )
        calibrated = calibrate(list(scores), np.array([check.resolution for check in CHECKS]), pass_rate)
        standards = map(Standard, references, aparts, calibrated, originals, map(len, scores))
        self.standards = dict(zip(rows, standards, strict=True))

    def vet(
        self, X: np.ndarray, y: np.ndarray, rpm: np.ndarray, declared: Declared | None = None
    ) -> Verdicts:
        """Judge each window on its own. `X` is read a chunk at a time, so it may be on disk."""
        verdicts = Verdicts(
            np.full(len(X), "unknown class", "U16"),
            np.full(len(X), np.inf),
            np.full((len(X), len(CHECKS)), np.nan),
        )
        changes = Declared.nothing(len(X)) if declared is None else declared
        size = int(np.clip(CHUNK_VALUES // X[0].size, 1, 512))

        def judge(rows: np.ndarray) -> None:
            part = self._vet_class(X[rows], rpm[rows], y[rows[0]].item(), changes.take(rows))
            verdicts.reason[rows], verdicts.score[rows], verdicts.scores[rows] = (
                part.reason,
                part.score,
                part.scores,
            )

        classes = [np.flatnonzero(y == label) for label in self.standards]
        in_threads(
            judge, [rows[start : start + size] for rows in classes for start in range(0, len(rows), size)]
        )
        return verdicts

    def vet_set(self, X: np.ndarray, label: Label, rpm: np.ndarray) -> SetVerdict:
        """Judge finite windows of one class as a set. Pass at most `SET_SAMPLE`, drawn at random."""
        standard = self.standards[label]
        return judge_set(self.units.see(X, rpm).features, standard.reference.windows.features, standard.apart)

    def _vet_class(self, X: np.ndarray, rpm: np.ndarray, label: Label, declared: Declared) -> Verdicts:
        standard, finite = self.standards[label], np.isfinite(X).all((1, 2))
        X = X if finite.all() else np.where(finite[:, None, None], X, 0)
        new = self.units.see(self._at_parents_operating_point(X, declared), rpm)
        scores = score_all(new, standard.reference, np.ones((1, len(standard.apart)), bool))
        scores = np.maximum(scores - declared.room(scores), np.minimum(scores, standard.limits.usual))
        strain = np.nan_to_num(standard.limits.strain(scores), nan=-np.inf)
        score = strain.max(1)
        telling = np.where(strain > 1, strain * [check.specific for check in CHECKS], 0).argmax(1)
        reason = np.where(score > 1, np.array([check.name for check in CHECKS])[telling], "")
        broken = {"not finite": ~finite} | self._broken_rules(X, new, label, declared)
        ruled_out = np.any(list(broken.values()), 0)
        return Verdicts(
            np.select(list(broken.values()), list(broken), reason),
            np.where(ruled_out, np.inf, score),
            np.where(finite[:, None], scores, np.nan),
        )

    def _at_parents_operating_point(self, X: np.ndarray, declared: Declared) -> np.ndarray:
        """Undo a declared move, since no real window of the class may exist where it went."""
        moved = declared.has("operating_point") & (declared.parents[:, 0] >= 0)
        if not (moved.any() and len(self._healthy)):
            return X
        X, points = X.copy(), self._operating_points
        X[moved] = points.moved(X[moved], points.baseline_of(self._X[declared.parents[moved, 0]]))
        return X

    @cached_property
    def _operating_points(self) -> OperatingPoints:
        return OperatingPoints.fit(self._X[self._healthy])

    def _broken_rules(
        self, X: np.ndarray, new: Features, label: Label, declared: Declared
    ) -> dict[str, np.ndarray]:
        parents = declared.parents[:, :2]
        kin = np.where(declared.has()[:, None] & (self._y[parents] == label), self._place[parents], -1)
        orphans = declared.has() & (parents[:, 0] < 0)  # Any window that one resembles may be its parent.
        low, high = X.min(-1), X.max(-1)
        lowest, highest = (-np.inf, np.inf) if self.limits is None else self.limits.T
        seen = self._instruments
        counts = X[:, seen.whole[:, 0]]
        return {
            "limit": ((low < lowest) | (high > highest)).any(1),
            "copy": self.standards[label].originals.copied_by(new.X, kin) & ~orphans,
            "sign": (((low < 0) & (seen.lowest.T >= 0)) | ((high > 0) & (seen.highest.T <= 0))).any(1),
            "integer": (np.rint(counts) != counts).any((1, 2)) & ~declared.excused_from("integer"),
        }


def _score_real(reference: Reference, apart: np.ndarray) -> np.ndarray:
    """Score each real window against those that it shares no samples with."""
    windows, rows = reference.windows, apart.any(1)
    if not rows.any():
        return np.empty((0, len(CHECKS)))
    new = windows if rows.all() else Features(windows.X[rows], windows.kind, windows.speed[rows])
    return score_all(new, reference, apart[rows])
