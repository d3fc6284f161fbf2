"""Train one method in one fold, from that fold's training windows alone, and label the held-out ones."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from augment.core.progress import silent
from augment.data.selection import labels_of, select_real
from augment.data.windows import Windows
from augment.evaluation.folds import Plan
from augment.evaluation.result import BASELINE
from augment.generators.methods import DEFAULT_METHOD, METHODS, generator_named
from augment.models.diagnosis.diagnoser import Diagnoser
from augment.models.diagnosis.methods import DEFAULT_DIAGNOSER, DIAGNOSERS, diagnoser_named
from augment.models.diagnosis.training_set import training_set

REAL_PER_CLASS, REAL_VALUES = 1000, 2**24

OwnGenerator = Callable[[Windows, int], Windows]


@dataclass(frozen=True)
class Trials:
    """All that the jobs of one evaluation share."""

    data: Windows
    plan: Plan
    methods: dict[str, OwnGenerator | None]
    classifier: Any
    shots: int | None
    options: dict[str, Any]
    # The methods' classes bring torch in if it is needed, in time for its threads to be limited.
    parts: list[type] = field(default_factory=list)

    def __post_init__(self) -> None:
        names = [*self.methods, *([self.classifier] if isinstance(self.classifier, str) else [])]
        self.parts.extend(diagnoser_named(name) for name in names if name in DIAGNOSERS)
        self.parts.extend(generator_named(name) for name in self.methods if name in METHODS)

    def run(self, job: tuple[str, int, str]) -> np.ndarray:
        fold, seed, name = job
        training, testing = self.plan.folds[fold]
        train, test = self._training_windows(training, seed), replace(self.data[testing], y=None)
        if own := self.methods[name]:
            train = own(train, seed)
        elif name in DIAGNOSERS:
            # Only the ensemble stands for all of `train`. The others show what their adaptation alone is worth.
            generator = DEFAULT_METHOD if name == DEFAULT_DIAGNOSER else None
            model = Diagnoser(method=name, generator=generator, seed=seed, **self.options)
            return model.fit(train, target=test).predict(test)
        elif name != BASELINE:
            train = training_set(train, test, name, None, np.random.default_rng(seed), silent)
        if isinstance(self.classifier, str):
            model = Diagnoser(method=self.classifier, generator=None, seed=seed, **self.options)
            return model.fit(train).predict(test)
        return np.asarray(clone(self.classifier).fit(train.X, train.y).predict(test.X))

    def _training_windows(self, rows: np.ndarray, seed: int) -> Windows:
        rng = np.random.default_rng(seed)
        sample = select_real(self.data[rows], per_class=REAL_PER_CLASS, values=REAL_VALUES, rng=rng)
        y = labels_of(sample)
        chosen = [np.flatnonzero(y == c)[: None if c == sample.healthy else self.shots] for c in np.unique(y)]
        return sample[np.concatenate(chosen)]


def oversampled(train: Windows, seed: int) -> Windows:
    """Repeat real windows until the classes are level."""
    y, rng = labels_of(train), np.random.default_rng(seed)
    classes, counts = np.unique(y, return_counts=True)
    rows = np.concatenate([np.resize(rng.permutation(np.flatnonzero(y == c)), counts.max()) for c in classes])
    repeats = ~np.isin(np.arange(len(rows)), np.unique(rows, return_index=True)[1])
    return replace(train[rows], synthetic=repeats)
