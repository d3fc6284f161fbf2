"""Fit the checks on real windows, and pass verdicts on candidates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from augment.core.errors import InputError
from augment.core.parallel import in_threads
from augment.data.context import Context, Label
from augment.data.instruments import Instruments
from augment.data.schema import NO_PARENT
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.quality.gate.calibration import Limits, calibrate
from augment.quality.gate.changes import Declared, at_parents_size, at_parents_state
from augment.quality.gate.checks import CHECKS
from augment.quality.gate.features import Features, Units
from augment.quality.gate.impacts import Impacts
from augment.quality.gate.overlap import overlaps
from augment.quality.gate.reference import BEYOND_CHANCE, Reference
from augment.quality.gate.sets import SetVerdict, judge_set
from augment.quality.gate.standard import Standard
from augment.quality.gate.verification import Copies, nearer_white_noise
from augment.signal.operating_points import OperatingPoints

PASS_RATE = 0.95
MAX_REFERENCES = 128
MAX_OPERATING_POINTS = 256
SET_SAMPLE = 256
CHUNK_VALUES = 2**19

Broken = dict[str, np.ndarray]  # For each rule, the windows that break it.


@dataclass(frozen=True)
class Verdicts:
    """A row per candidate."""

    reason: np.ndarray  # empty where it is accepted
    score: np.ndarray  # the worst check's: 0 is usual for a real window, and above 1 is refused
    scores: np.ndarray  # (n, checks), as measured, each in its own units
    changed: np.ndarray  # whether it was judged as a changed copy, and not as a new sample

    @property
    def accepted(self) -> np.ndarray:
        return self.reason == ""

    def take(self, rows: np.ndarray) -> Verdicts:
        return Verdicts(self.reason[rows], self.score[rows], self.scores[rows], self.changed[rows])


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
        self._rows = {label: np.flatnonzero(y == label) for label in np.unique(y).tolist()}
        rpm = context.speeds(len(X))
        self.units = Units.fit([X[own[:MAX_REFERENCES]] for own in self._rows.values()], rpm, context.kind)
        self.pass_rate, self.limits, self._instruments = pass_rate, limits, Instruments.fit(X)
        self._X, self._healthy = X, np.flatnonzero(y == context.healthy)[:MAX_OPERATING_POINTS]
        whole = {label: self.units.see(X[own], rpm[own]) for label, own in self._rows.items()}
        first = {
            label: Features(own.X[:MAX_REFERENCES], own.kind, own.speed[:MAX_REFERENCES])
            if len(own) > MAX_REFERENCES
            else own
            for label, own in whole.items()
        }

        def standard(label: Label) -> Standard:
            own = first[label]
            rivals = [other for other in first.values() if other is not own]
            impacts = Impacts.find(own, label, context, self.units.rpm)
            return Standard(Reference(own, rivals, impacts, ~overlaps(own.X)), whole[label])

        self.standards = dict(zip(whole, in_threads(standard, whole), strict=True))
        if not any(own.evidence for own in self.standards.values()):
            raise InputError(
                "the gate learns from how real windows differ, and no class has two that do not overlap; "
                "add recordings, or use a shorter --window"
            )
        self._calibrated: dict[bool, dict[Label, Limits]] = {}

    def limits_of(self, label: Label, *, changed: bool) -> Limits:
        """The limits for a class's changed copies or its new samples. Each kind is calibrated on first use."""
        if changed not in self._calibrated:
            scores = in_threads(lambda own: own.real_scores(as_copies=changed), self.standards.values())
            resolution, worst = np.array([(check.resolution, check.worst) for check in CHECKS]).T
            limits = [own.below(worst) for own in calibrate(scores, resolution, self.pass_rate)]
            self._calibrated[changed] = dict(zip(self.standards, limits, strict=True))
        return self._calibrated[changed][label]

    def vet(
        self, X: np.ndarray, y: np.ndarray, rpm: np.ndarray, declared: Declared | None = None
    ) -> Verdicts:
        """Judge each window on its own. `X` is read a chunk at a time, so it may be on disk."""
        changes = Declared.nothing(len(X)) if declared is None else declared
        reason, score = np.full(len(X), "unknown class", "U16"), np.full(len(X), np.inf)
        verdicts = Verdicts(reason, score, np.full((len(X), len(CHECKS)), np.nan), changes.has())
        size, chunks = int(np.clip(CHUNK_VALUES // X[0].size, 1, 512)), []
        for label in self.standards:
            for changed in np.unique(verdicts.changed[y == label]).tolist():
                rows = np.flatnonzero((y == label) & (verdicts.changed == changed))
                limits = self.limits_of(label, changed=changed)
                chunks += [(label, limits, rows[start : start + size]) for start in range(0, len(rows), size)]

        def judge(chunk: tuple[Label, Limits, np.ndarray]) -> None:
            label, limits, rows = chunk
            verdicts.scores[rows], broken = self._measure(X[rows], rpm[rows], label, changes.take(rows))
            reason[rows], score[rows] = _decide(limits.normalised(verdicts.scores[rows]), broken)

        in_threads(judge, chunks)
        return verdicts

    def vet_set(self, X: np.ndarray, label: Label, rpm: np.ndarray) -> SetVerdict:
        """Judge finite windows of one class as a set. Pass at most `SET_SAMPLE`, drawn at random."""
        real = self.standards[label].reference
        return judge_set(self.units.see(X, rpm).features, real.windows.features, real.apart)

    def _measure(
        self, X: np.ndarray, rpm: np.ndarray, label: Label, declared: Declared
    ) -> tuple[np.ndarray, Broken]:
        """The scores of windows of one class, which all declare changes or all do not."""
        standard, finite = self.standards[label], np.isfinite(X).all((1, 2))
        X = X if finite.all() else np.where(finite[:, None, None], X, 0)
        lowest, highest = (-np.inf, np.inf) if self.limits is None else self.limits.T
        broken = {"not finite": ~finite, "limit": ((X.min(-1) < lowest) | (X.max(-1) > highest)).any(1)}
        if declared.has().any():
            new, copies, kin = self._beside_parents(X, rpm, label, declared)
            white = nearer_white_noise(new, copies.parents, standard.reference)
        else:
            new, copies, kin, white = self.units.see(X, rpm), None, declared.nothing(len(X)).parents, ~finite
        broken |= {"copy": standard.originals.copied_by(new.X, kin)} | self._instruments.broken_by(X)
        broken["integer"] &= ~declared.has("blend")
        broken["white noise"] = white
        if modulation := standard.reference.modulation:
            broken["unmodulated"] = modulation.of(new) < BEYOND_CHANCE
        return np.where(finite[:, None], standard.scores(new, copies), np.nan), broken

    def _beside_parents(
        self, X: np.ndarray, rpm: np.ndarray, label: Label, declared: Declared
    ) -> tuple[Features, Copies, np.ndarray]:
        """The windows at their parents' operating state, the same as `Copies`, and the parents' places in the class."""
        real, rows = self.standards[label].windows, self._rows[label]
        places = np.full(len(self._X) + 1, NO_PARENT)  # The extra entry is the one that NO_PARENT indexes.
        places[rows] = np.arange(len(rows))
        kin, points = places[declared.parents[:, :2]], self._operating_points
        # Where the parent or the donor is not known, the nearest real window stands in.
        if (orphans := kin[:, 0] == NO_PARENT).any():
            seen = self.units.see(X[orphans], rpm[orphans])
            kin[orphans, 0] = squared_distances(seen.features, real.features).argmin(1)
        parents, donors = self._X[rows[kin[:, 0]]], self._X[declared.donors]
        donors = np.where(np.isin(declared.donors, self._healthy)[:, None, None], donors, X) if points else X
        X = at_parents_state(X, parents, donors, declared, points)
        new, undone = self.units.see(X, rpm), at_parents_size(X, parents, declared, points)
        copies = Copies(
            new if undone is X else new.resized(self.units.see(undone, rpm).X),
            real.take(kin[:, 0]),
            declared.sizes(phase_blind=new.kind == "vibration"),
        )
        return new, copies, kin

    @cached_property
    def _operating_points(self) -> OperatingPoints | None:
        needed = len(self._healthy) and self.units.kind == "process"
        return OperatingPoints.fit(self._X[self._healthy]) if needed else None


def _decide(normalised: np.ndarray, broken: Broken) -> tuple[np.ndarray, np.ndarray]:
    """Each window's reason and score. A broken rule comes before any check."""
    normalised = np.nan_to_num(normalised, nan=-np.inf)
    score, masks = normalised.max(1), list(broken.values())
    telling = np.where(normalised > 1, normalised * [check.specific for check in CHECKS], 0).argmax(1)
    reason = np.where(score > 1, np.array([check.name for check in CHECKS])[telling], "")
    return np.select(masks, list(broken), reason), np.where(np.any(masks, 0), np.inf, score)
