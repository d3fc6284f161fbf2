"""Classifiers in one fold: the real windows alone, oversampled, augmented, or adapted to the test's domain."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from augment.core.progress import silent
from augment.data.selection import labels_of, select_real
from augment.data.windows import Windows
from augment.evaluation.baselines import (
    BALANCED_FOREST,
    CLASS_WEIGHTS,
    STRONG_BASELINES,
    predict_with_baseline,
)
from augment.evaluation.folds import Fold
from augment.evaluation.trials import Trials
from augment.generators.methods import DEFAULT_METHOD, METHODS, generator_named
from augment.models.diagnosis.diagnoser import Diagnoser
from augment.models.diagnosis.methods import (
    DEFAULT_DIAGNOSER,
    DIAGNOSERS,
    NEED_LABELLED_TARGET,
    NEED_TARGET,
    TRANSITIVE,
    WITHOUT_NETWORK,
    diagnoser_named,
)
from augment.models.diagnosis.training_set import training_set

BASELINE, OVERSAMPLING = "none", "oversampling"
BASELINES = (BASELINE, OVERSAMPLING, *STRONG_BASELINES)
LABEL_METHODS = (*METHODS, *(name for name in DIAGNOSERS if name not in (*NEED_LABELLED_TARGET, TRANSITIVE)))
# What each domain adaptation method is compared with: the same classifier without it.
UNADAPTED = {
    name: "features" if name in WITHOUT_NETWORK else "source-only"
    for name in NEED_TARGET
    if name in LABEL_METHODS
}
REAL_PER_CLASS, REAL_VALUES = 1000, 2**24


@dataclass
class LabelTrials(Trials):
    classifier: Any

    def method_classes(self) -> list[type]:
        names = [*self.methods, str(self.classifier)]
        diagnosers = [diagnoser_named(name) for name in names if name in DIAGNOSERS]
        return diagnosers + [generator_named(name) for name in names if name in METHODS]

    @property
    def runs_user_code(self) -> bool:
        return super().runs_user_code or not isinstance(self.classifier, str)

    def predict(self, method: str, fold: Fold, seed: int) -> np.ndarray:
        train, test = self._training_windows(fold.train, seed), replace(self.data[fold.test], y=None)
        if own := self.methods[method]:
            train = own(train, seed)
        elif method in STRONG_BASELINES:
            return predict_with_baseline(method, train, test, seed)
        elif method == OVERSAMPLING:
            train = _oversampled(train, seed)
        elif method in DIAGNOSERS:
            # Only the ensemble stands for all of `train`. The others show what their adaptation alone is worth.
            generator = DEFAULT_METHOD if method == DEFAULT_DIAGNOSER else None
            model = Diagnoser(method=method, generator=generator, seed=seed, **self.options)
            return model.fit(train, target=test).predict(test)
        elif method != BASELINE:
            train = training_set(train, test, method, None, np.random.default_rng(seed), silent)
        if isinstance(self.classifier, str):
            model = Diagnoser(method=self.classifier, generator=None, seed=seed, **self.options)
            return model.fit(train).predict(test)
        return np.asarray(clone(self.classifier).fit(train.X, train.y).predict(test.X))

    def notes(self) -> list[str]:
        notes = [
            f"{name} saw the held-out windows without their labels, as domain adaptation does in use."
            for name in self.methods
            if name in (DEFAULT_DIAGNOSER, *NEED_TARGET)
        ]
        name = self.classifier if isinstance(self.classifier, str) else type(self.classifier).__name__
        notes += [
            f"'{BASELINE}', '{OVERSAMPLING}' and the generators' windows trained the classifier {name}.",
            f"'{CLASS_WEIGHTS}' is a class-weighted logistic regression and '{BALANCED_FOREST}' a balanced random "
            "forest, both on the real windows' condition indicators.",
        ]
        if self.data.kind == "vibration" and self.data.rpm is not None:
            notes.append(
                "Generators were told the range of the held-out speeds, as --rpm-range would tell them."
            )
        return notes

    def _training_windows(self, rows: np.ndarray, seed: int) -> Windows:
        rng = np.random.default_rng(seed)
        sample = select_real(self.data[rows], per_class=REAL_PER_CLASS, values=REAL_VALUES, rng=rng)
        y = labels_of(sample)
        chosen = [np.flatnonzero(y == c)[: None if c == sample.healthy else self.shots] for c in np.unique(y)]
        return sample[np.concatenate(chosen)]


def _oversampled(train: Windows, seed: int) -> Windows:
    """Repeat real windows until the classes are level."""
    y, rng = labels_of(train), np.random.default_rng(seed)
    classes, counts = np.unique(y, return_counts=True)
    rows = np.concatenate([np.resize(rng.permutation(np.flatnonzero(y == c)), counts.max()) for c in classes])
    repeats = ~np.isin(np.arange(len(rows)), np.unique(rows, return_index=True)[1])
    return replace(train[rows], synthetic=repeats)
