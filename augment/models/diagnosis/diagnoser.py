"""`augment.Diagnoser`: generate, vet, train and adapt, as one scikit-learn classifier."""

from collections.abc import Container, Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from augment.core.errors import InputError
from augment.core.files import PathLike
from augment.core.progress import Progress, silent
from augment.core.seeds import RandomState
from augment.data.context import Label
from augment.data.labels import spelled_label
from augment.data.selection import geometry_of, labels_of
from augment.data.windows import Windows, as_windows
from augment.generators.methods import DEFAULT_METHOD, Options
from augment.models.base import State
from augment.models.diagnosis.abstention import Abstention
from augment.models.diagnosis.analogy import as_the_targets
from augment.models.diagnosis.assessing import Judge, fit_healthy_odds, without_labels
from augment.models.diagnosis.base import Labelled, Method, Task
from augment.models.diagnosis.false_alarms import WithFalseAlarmLimit
from augment.models.diagnosis.features import usual_windows
from augment.models.diagnosis.methods import (
    ANALOGY,
    DEFAULT_DIAGNOSER,
    NEED_LABELLED_TARGET,
    NEED_TARGET,
    TRANSITIVE,
    WITHOUT_NETWORK,
    diagnoser_named,
)
from augment.models.diagnosis.novelty import Novelty
from augment.models.diagnosis.training_set import bounded, training_set
from augment.models.diagnosis.transitive import carried_through
from augment.models.diagnosis.weighting import ClassWeight, class_priors, thinned, with_weights
from augment.models.estimator import Estimator, check_false_alarms
from augment.models.monitoring.assessment import Assessment
from augment.models.monitoring.baseline import Baseline, recorded_running
from augment.models.preprocessing import Preprocessor
from augment.models.reasons import UNKNOWN


class Diagnoser(ClassifierMixin, Estimator):
    """Labels windows, also at conditions that it has no labels for.

    Parameters
    ----------
    method : str
        `ensemble`, or another of those in docs/diagnose.md.
    generator : str
        The method that tops the classes up, or None. Data with synthetic windows is used as it is.
    rpm_range : tuple[float, float]
        The speeds to prepare for. By default, those of the data and the target.
    network
        For the deep methods, your own `nn.Module` from (n, channels, length) to features.
    pretrained : Diagnoser or path
        A fitted `Diagnoser`, or the path of a saved one, whose network to start from.
    parts : Mapping[str, str]
        `freeze`, `fine-tune` or `retrain`, for each of `input`, `features` and `classifier`.
    steps : int
        How long a network trains.
    unknown : bool
        Whether a window that is like no known class is labelled `unknown`. See `novelty`.
    false_alarms : float
        The share of healthy windows that may be called faulty. By default 0.05 for the ensemble, and no limit for
        other methods.
    class_weight : ClassWeight
        As in scikit-learn. `balanced` counts every class alike, None each real window, and a mapping each real
        window by its class's weight. It sets the classes' prior odds.
    healthy_label : Label
        The healthy class, for arrays in which it is not called `normal` or `healthy`.
    device : str
        Where networks run: `auto`, `cpu` or `cuda`.
    seed : int
        The same seed gives the same model.
    random_state : RandomState
        scikit-learn's name for the seed. If given, it takes the place of `seed`.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of the probabilities.
    pairs_ : dict
        After `analogy`, the source channel that each of the target's was paired with.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X, y = rng.normal(size=(40, 2, 30)), np.tile(["normal", "leak"], 20)
    >>> X[y == "leak", 0] -= 3
    >>> Diagnoser(method="features").fit(X[:20], y[:20]).score(X[20:], y[20:])
    1.0
    """

    file_kind = "model"

    def __init__(
        self,
        *,
        method: str = DEFAULT_DIAGNOSER,
        generator: str | None = DEFAULT_METHOD,
        rpm_range: tuple[float, float] | None = None,
        network: Any = None,
        pretrained: Diagnoser | PathLike | None = None,
        parts: Mapping[str, str] | None = None,
        steps: int | None = None,
        unknown: bool = False,
        false_alarms: float | None = None,
        class_weight: ClassWeight = "balanced",
        healthy_label: Label | None = None,
        device: str = "auto",
        seed: int = 0,
        random_state: RandomState = None,
    ) -> None:
        self.random_state = random_state
        self.method, self.generator, self.rpm_range, self.network = method, generator, rpm_range, network
        self.pretrained, self.parts, self.steps, self.unknown = pretrained, parts, steps, unknown
        self.false_alarms, self.class_weight, self.healthy_label = false_alarms, class_weight, healthy_label
        self.device, self.seed = device, seed

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        target: Any = None,
        labelled_target: Windows | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Train on `Windows`, or on arrays with their labels.

        `target` holds windows from where the model will be used. Its labels, if it has any, are never read;
        give those that may be used in `labelled_target`. A window, and what is generated from it, is trained on
        with a chance in proportion to its `sample_weight` within its class.

        For `transitive`, `target` is a list of domains, from the nearest to the one that is aimed at.
        """
        kind_of_method, rng = self._kind_of_method(), self._rng()
        targets = _domains(target)
        self._check_options(targets, labelled_target)
        data = with_weights(_with_geometry(X, y), sample_weight)
        if self.healthy_label is not None:
            data = replace(data, healthy=spelled_label(self.healthy_label, labels_of(data)))
        targets = [bounded(own, rng) for own in targets]
        unlabelled = targets[-1] if targets else None
        data = carried_through(data, targets[:-1], partial(self._pseudo_labels, progress))
        self.pairs_: dict[str, str] = {}
        if self.method == ANALOGY:
            data, self.pairs_ = as_the_targets(data, _with_geometry(labelled_target), rng)
        source = thinned(
            training_set(data, unlabelled or labelled_target, self.generator, self.rpm_range, rng, progress),
            rng,
        )
        known = (
            [source] if labelled_target is None else [source, bounded(_with_geometry(labelled_target), rng)]
        )
        labels = [labels_of(windows) for windows in known]
        self.classes_, positions = np.unique(np.concatenate(labels), return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(
                f"there is only one class, {self.classes_[0]}; record another, or make faults with simulate"
            )
        sets = list(map(Labelled, known, np.split(positions, [len(source)]), strict=False))
        classes, preprocessor = self.classes_.tolist(), Preprocessor.fit(source, usual_windows(source).X)
        healthy = next((k for k, label in enumerate(classes) if str(label) == str(source.healthy)), None)
        priors = (
            {}
            if self.class_weight == "balanced"
            else {"priors": class_priors(self.class_weight, classes, data)}
        )
        novelty = self._fit_novelty(preprocessor, sets) if self.unknown else None
        if novelty and unlabelled:
            unlabelled = novelty.familiar(unlabelled)
        method = kind_of_method(self.method, preprocessor, classes, healthy, self.network, device=self.device)
        task = Task(
            source=sets[0],
            target=unlabelled,
            labelled_target=next(iter(sets[1:]), None),
            pretrained=self._pretrained_method(),
            parts=self.parts or {},
            false_alarms=self.false_alarms,
            rng=rng,
            steps=self.steps,
            progress=progress,
        )
        method.fit(task)
        self.abstention_ = Abstention.fit(method, task, self._rng())
        method.state |= priors
        self.preprocessor_, self.method_, self.novelty_ = preprocessor, method, novelty
        recorded = recorded_running(data) & (data.y == source.healthy)
        self.healthy_odds_: float | None = fit_healthy_odds(method, data, recorded)
        self.baseline_ = Baseline.fit(preprocessor, data, recorded) if recorded.any() else None
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each window's probability of each of `classes_`. It never depends on the other windows."""
        return np.concatenate([self.method_.posterior(batch) for batch in self._batches(_unlabelled(X))])

    def predict(self, X: Any) -> np.ndarray:
        """Each window's label by itself, or `unknown`. Integer labels then come in an array of objects."""
        probabilities, reasons, _ = self._judge().windows(_with_geometry(X))
        labels = self.classes_[probabilities.argmax(1)]
        if not (self.unknown or reasons.any()):
            return labels
        return np.where(reasons != "", UNKNOWN, labels if labels.dtype.kind == "U" else labels.astype(object))

    def assess(self, X: Any) -> Assessment:
        """Verdicts and reasons by window, by recording and by event, as `augment predict` writes them.

        Windows of a vibration recording are also judged together, in segments of about a second.
        """
        return self._judge().assess(_with_geometry(X), self.baseline_)

    def novelty(self, X: Any) -> np.ndarray:
        """How far each window is from every known class. Above 1, it is labelled `unknown`."""
        check_is_fitted(self, "method_")
        if self.novelty_ is None:
            raise InputError("this model does not look for new faults; train it with --unknown")
        return self.novelty_.score(_unlabelled(X))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The share of windows that are labelled correctly. `Windows` bring their own labels.

        With `unknown`, that is the correct label for every class that the model was not trained on.
        """
        truth, found = np.ravel(labels_of(X) if y is None else y), self.predict(X).astype(object)
        correct = np.where(np.isin(truth, self.classes_), found == truth, (found == UNKNOWN) & self.unknown)
        return float(np.average(correct, weights=sample_weight))

    def __sklearn_clone__(self) -> Self:
        """scikit-learn's own would also strip a `pretrained` model of what it learned."""
        return type(self)(**self.get_params(deep=False))

    @classmethod
    def _migrated(cls, saved: State, version: int) -> State:
        saved = super()._migrated(saved, version)
        if version < 2:
            known = Preprocessor.restored(saved["preprocessor"]), len(saved["classes"]), saved["state"]
            saved |= {
                "abstention": asdict(Abstention.from_version_1(*known)),
                "baseline": None,
                "healthy_odds": None,
            }
        return saved

    def _learned(self) -> State:
        return {
            "classes": self.classes_,
            "healthy": self.method_.healthy,
            "own_network": self.network is not None,
            "novelty": self.novelty_ and self.novelty_.state,
            "state": self.method_.state,
            "abstention": asdict(self.abstention_),
            "baseline": self.baseline_ and asdict(self.baseline_),
            "healthy_odds": self.healthy_odds_,
            "pairs": list(self.pairs_.items()),
        }

    def _restore(self, saved: State) -> None:
        if saved["own_network"] and self.network is None:
            raise InputError(
                "was trained on your own network; open it with Diagnoser.load(path, network=module)"
            )
        self.classes_, self.pairs_ = saved["classes"], dict(saved.get("pairs", ()))
        arguments = self.method, self.preprocessor_, self.classes_.tolist(), saved["healthy"], self.network
        self.method_ = self._kind_of_method(saved["state"])(
            *arguments, device=self.device, state=saved["state"]
        )
        self.novelty_ = Novelty(self.preprocessor_, saved["novelty"]) if self.unknown else None
        self.abstention_, self.healthy_odds_ = Abstention.restored(saved["abstention"]), saved["healthy_odds"]
        self.baseline_ = saved["baseline"] and Baseline(**saved["baseline"])

    def _kind_of_method(self, saved: Container[str] = ()) -> type[Method]:
        if "other_networks" in saved:
            from augment.models.diagnosis.ensemble.version_1 import FixedEnsemble  # It imports torch.

            return FixedEnsemble
        kind = diagnoser_named(self.method)
        return kind if self.false_alarms is None or kind.limits_false_alarms else WithFalseAlarmLimit

    def _pseudo_labels(
        self, progress: Progress, source: Windows, target: Windows
    ) -> tuple[np.ndarray, np.ndarray]:
        # The speeds that are asked for are the last step's to cover.
        step = clone(self).set_params(rpm_range=None).fit(source, target=target, progress=progress)
        probabilities = step.predict_proba(target)
        familiar = step.novelty(target) <= 1 if self.unknown else True
        return step.classes_[probabilities.argmax(1)], probabilities.max(1) * familiar

    def _judge(self) -> Judge:
        check_is_fitted(self, "preprocessor_")
        return Judge(self.method_, self.abstention_, self.novelty_, self.healthy_odds_)

    def _pretrained_method(self) -> Method | None:
        if isinstance(self.pretrained, Diagnoser | None):
            return self.pretrained and self.pretrained.method_
        return Diagnoser.load(self.pretrained, network=self.network).method_

    def _fit_novelty(self, preprocessor: Preprocessor, sets: list[Labelled]) -> Novelty:
        if UNKNOWN in self.classes_.tolist():
            raise InputError(f"a class is called {UNKNOWN}, which --unknown keeps for new faults; rename it")
        novelty = Novelty(preprocessor)
        # Its own draws, so that the method learns the same with it and without.
        novelty.fit(sets, self._rng())
        return novelty

    def _check_options(self, targets: list[Windows], labelled_target: Windows | None) -> None:
        Options(method=self.generator or DEFAULT_METHOD, device=self.device)
        check_false_alarms(self.false_alarms)
        if self.method in NEED_TARGET and not targets:
            raise InputError(f"{self.method} adapts to unlabelled windows; give them with --target")
        if len(targets) > 1 and self.method != TRANSITIVE:
            raise InputError(f"{self.method} adapts to one target; join them, or use --method {TRANSITIVE}")
        if self.method in NEED_LABELLED_TARGET and labelled_target is None:
            raise InputError(
                f"{self.method} needs a few labelled target windows; give them with --labelled-target"
            )
        if self.parts and self.pretrained is None and self.method != "fine-tune":
            raise InputError(
                "--part says what to do with a trained network; add --pretrained, or use --method fine-tune"
            )
        if (self.network is not None or self.pretrained is not None) and self.method in WITHOUT_NETWORK:
            raise InputError(
                f"{self.method} cannot use your network or a pretrained one; use a deep method such as source-only"
            )


def _with_geometry(X: Any, y: Any = None) -> Windows:
    windows = as_windows(X, y=y)
    return windows if windows.geometry else as_windows(windows, geometry=geometry_of(windows))


def _unlabelled(X: Any) -> Windows:
    return without_labels(_with_geometry(X))


def _domains(target: Any) -> list[Windows]:
    """A list may also be the windows of one domain."""
    several = isinstance(target, list | tuple) and all(
        isinstance(own, Windows) or np.ndim(own) == 3 for own in target
    )
    return [] if target is None else list(map(_unlabelled, target if several else [target]))
