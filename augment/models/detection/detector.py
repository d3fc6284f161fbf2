"""`augment.Detector`: learn healthy windows alone, and raise an alarm for any other."""

import logging
from dataclasses import asdict, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import OutlierMixin
from sklearn.utils.validation import check_is_fitted

from augment.core.errors import InputError
from augment.core.progress import Progress, silent
from augment.core.seeds import RandomState
from augment.data.context import Label
from augment.data.labels import spelled_label
from augment.data.windows import Windows, as_windows
from augment.generators.methods import DEFAULT_METHOD, Options
from augment.models.base import State
from augment.models.detection.assessing import assessment_of, drift_notes, verdicts_of
from augment.models.detection.base import Scorer, Task
from augment.models.detection.committee import Committee
from augment.models.detection.linear import Linear
from augment.models.detection.methods import DEFAULT_DETECTOR, FALSE_ALARMS, NEED_FAULTS, detector_named
from augment.models.detection.profiles import fit_profiles, profiles_of
from augment.models.detection.training_set import healthy_and_faults, healthy_segments, real_sample, topped_up
from augment.models.estimator import Estimator, check_false_alarms
from augment.models.monitoring.assessment import Assessment
from augment.models.monitoring.baseline import Baseline, recorded_running
from augment.models.monitoring.timeline import separate_steps
from augment.models.monitoring.verdicts import complete_part
from augment.models.preprocessing import Preprocessor
from augment.models.segments import steady_segments

# Synthetic windows for each real one, if there is a generator. More would move the model off the usual windows.
ADDED_SHARE = 0.5

log = logging.getLogger("augment")


class Detector(OutlierMixin, Estimator):
    """Scores windows by how badly a model of healthy ones rebuilds them. A score above 1 is an alarm.

    Five models each learn four fifths of the healthy windows, and the threshold comes from their scores on the
    rest. A new window gets their median. As in scikit-learn, `predict` gives -1 for an alarm and 1 otherwise.

    Parameters
    ----------
    method : str
        `linear`, `autoencoder`, or with a few known faults `dual-mgan`.
    false_alarms : float
        The share of healthy windows that may raise an alarm.
    generator : str
        A method that adds healthy windows for training, such as `rare-normals`.
    steps : int
        How long a network trains.
    healthy_label : Label
        The healthy class of labelled data, if it is not called `normal` or `healthy`.
    device : str
        Where networks run: `auto`, `cpu` or `cuda`.
    seed : int
        The same seed gives the same detector.
    random_state : RandomState
        scikit-learn's name for the seed. If given, it takes the place of `seed`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> healthy, today = rng.normal(size=(200, 3, 30)), rng.normal(size=(2, 3, 30))
    >>> today[1, 2] += 2
    >>> Detector().fit(healthy).predict(today).tolist()
    [1, -1]
    """

    file_kind = "detector"

    def __init__(
        self,
        *,
        method: str = DEFAULT_DETECTOR,
        false_alarms: float = FALSE_ALARMS,
        generator: str | None = None,
        steps: int | None = None,
        healthy_label: Label | None = None,
        device: str = "auto",
        seed: int = 0,
        random_state: RandomState = None,
    ) -> None:
        self.random_state = random_state
        self.method, self.false_alarms, self.generator, self.steps = method, false_alarms, generator, steps
        self.healthy_label, self.device, self.seed = healthy_label, device, seed

    def fit(self, X: Any, y: Any = None, *, progress: Progress = silent) -> Self:
        """Learn from `Windows` or arrays. Without labels all are healthy; with them, the rest are known faults."""
        kind_of_scorer, rng = detector_named(self.method), self._rng()
        recorded, healthy, faults = self._training_sets(X, y, rng)
        preprocessor = replace(Preprocessor.fit(healthy, healthy.X), geometry=None)
        segments = healthy_segments(recorded, rng) if preprocessor.kind == "vibration" else None
        # A window and its segment can each raise an alarm, so each gets half of the false ones.
        share = self.false_alarms / (2 if segments else 1)
        if faults is not None:
            faults = kind_of_scorer.prepare_faults(faults, self.device, self.steps, rng)

        fit_scorer = partial(self._fit_scorer, kind_of_scorer, preprocessor, faults, rng)
        self.committee_, self.segment_committee_ = Committee.fit(fit_scorer, healthy, share, progress), None
        if segments:
            longer = replace(preprocessor, length=segments.X.shape[-1])
            self.segment_committee_ = Committee.fit(
                lambda own: _fitted(Linear(longer), Task(own, None, rng=rng)), segments, share, warns=False
            )
        self.preprocessor_ = preprocessor
        self.baseline_: Baseline | None = Baseline.fit(preprocessor, recorded)
        return self

    def contributions(self, X: Any) -> np.ndarray:
        """Each channel's part of each window's own score, in the order of the training channels."""
        check_is_fitted(self, "preprocessor_")
        return self.committee_.contributions(as_windows(X))

    def assess(self, X: Any) -> Assessment:
        """Alarms by window, by recording and by event, as `augment detect` writes them.

        A window of a vibration recording takes the score of the longer segment around it, if that is higher.
        """
        check_is_fitted(self, "preprocessor_")
        data, longer = as_windows(X), self.segment_committee_
        parts, steps = np.full((len(data), len(self.preprocessor_.unit)), np.nan), separate_steps(data)
        whole, windows = complete_part(data)
        if windows:
            parts[whole] = self.contributions(windows)
        if windows and longer:
            length, quiet = round(longer.length / self.preprocessor_.rate_ratio(windows)), parts.sum(1) <= 1
            for rows, segments in steady_segments(windows, round(1.02 * length), round(0.95 * length)):
                for own, joint in zip(whole[rows], longer.contributions(segments), strict=True):
                    parts[own[parts[own].sum(1) < joint.sum()]] = joint
                    steps[own[quiet[own]]] = steps[own[quiet[own]][:1]]
        verdicts = verdicts_of(data, parts, steps, self.preprocessor_, self.baseline_)
        usual = [own.usual for own in (self.committee_, longer) if own and own.usual]
        return assessment_of(
            verdicts, parts, drift_notes(verdicts, self.false_alarms, max(usual, default=None))
        )

    def table(self, X: Any) -> pd.DataFrame:
        """The row per window of `assess`: where it is, its `score`, `alarm`, and the leading `channel`."""
        return self.assess(X).windows

    def score_samples(self, X: Any) -> np.ndarray:
        """Minus the score, since in scikit-learn higher is more normal."""
        return -self.contributions(X).sum(1)

    @property
    def offset_(self) -> float:
        """The `score_samples` below which a window is an alarm."""
        check_is_fitted(self, "preprocessor_")
        return -1.0

    def decision_function(self, X: Any) -> np.ndarray:
        """Below 0 for an alarm."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> np.ndarray:
        return np.where(self.decision_function(X) < 0, -1, 1)

    def fit_predict(self, X: Any, y: Any = None, **options: Any) -> np.ndarray:
        """scikit-learn's own would drop the labels, and learn the faults as healthy."""
        return self.fit(X, y, **options).predict(X)

    @classmethod
    def _migrated(cls, saved: State, version: int) -> State:
        saved = super()._migrated(saved, version)
        if version < 2:
            windows = saved | {"length": saved["preprocessor"]["length"], "usual": None}
            saved |= {"windows": windows, "segments": None, "baseline": None}
        return saved

    def _learned(self) -> State:
        return {
            "windows": self.committee_.state,
            "segments": self.segment_committee_ and self.segment_committee_.state,
            "baseline": self.baseline_ and asdict(self.baseline_),
        }

    def _restore(self, saved: State) -> None:
        shared = self.preprocessor_, self.device
        self.committee_ = Committee.restored(saved["windows"], detector_named(self.method), *shared)
        self.segment_committee_ = saved["segments"] and Committee.restored(saved["segments"], Linear, *shared)
        self.baseline_ = saved["baseline"] and Baseline(**saved["baseline"])

    def _training_sets(
        self, X: Any, y: Any, rng: np.random.Generator
    ) -> tuple[Windows, Windows, Windows | None]:
        """All the healthy windows that were recorded, a sample of them, and a sample of the faults to learn."""
        Options(method=self.generator or DEFAULT_METHOD, device=self.device)
        check_false_alarms(self.false_alarms)
        data = as_windows(X, y=y)
        if self.healthy_label is not None and data.y is not None:
            data = replace(data, healthy=spelled_label(self.healthy_label, data.y))
        healthy, faults = healthy_and_faults(data)
        if self.method in NEED_FAULTS and faults is None:
            raise InputError(
                f"{self.method} needs a few known faults; label some beside the healthy recordings"
            )
        recorded, healthy = healthy, real_sample(healthy, rng)
        if not (running := recorded_running(recorded)).all():
            recorded = recorded[running]
        if faults is not None and self.method in NEED_FAULTS:
            return recorded, healthy, real_sample(replace(faults, kind=healthy.kind), rng)
        if faults is not None:
            log.info(
                f"{len(faults):,} windows of faults are left out; --method {NEED_FAULTS[0]} learns from them."
            )
        return recorded, healthy, None

    def _fit_scorer(
        self,
        kind: type[Scorer],
        preprocessor: Preprocessor,
        faults: Windows | None,
        rng: np.random.Generator,
        healthy: Windows,
    ) -> Scorer:
        if self.generator:
            added = int(ADDED_SHARE * len(healthy))
            healthy = topped_up(healthy, self.generator, added, self.device, self.steps, rng)
        return _fitted(
            kind(preprocessor, device=self.device), Task(healthy, faults, rng=rng, steps=self.steps)
        )


def _fitted(scorer: Scorer, task: Task) -> Scorer:
    state = scorer.state["profiles"] = fit_profiles(scorer.preprocessor, task.healthy)
    scorer.fit(profiles_of(scorer.preprocessor, state, task.healthy), task)
    return scorer
