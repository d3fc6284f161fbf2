"""Train one soft sensor in one fold, and estimate the test's values."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from augment.data.windows import Windows
from augment.evaluation.trials import OwnGenerator
from augment.evaluation.values.folds import Fold
from augment.evaluation.values.result import SOURCE_ALONE, TARGET_ALONE, TARGET_MEAN
from augment.models.regression.methods import DEFAULT_REGRESSOR, REGRESSORS, regressor_named
from augment.models.regression.soft_sensor import SoftSensor


@dataclass(frozen=True)
class ValueTrials:
    """All that the jobs of one evaluation share."""

    data: Windows
    folds: dict[str, Fold]
    methods: dict[str, OwnGenerator | None]
    shots: int | None
    options: dict[str, Any]
    # The baselines' class brings torch in, in time for its threads to be limited.
    baseline: type = field(default_factory=lambda: regressor_named(DEFAULT_REGRESSOR))

    def run(self, job: tuple[str, int, str]) -> np.ndarray:
        fold, seed, name = self.folds[job[0]], *job[1:]
        source, labelled = self.data[fold.source], self.data[fold.labelled(self.data, self.shots, seed)]
        target, test = (replace(self.data[rows], value=None) for rows in (fold.target, fold.test))
        if name == TARGET_MEAN:
            return np.full(len(test), np.asarray(labelled.value).mean())
        own = self.methods[name]
        method = name if name in REGRESSORS and not own else DEFAULT_REGRESSOR
        model = SoftSensor(method=method, seed=seed, **self.options)
        if name in (TARGET_ALONE, SOURCE_ALONE):
            return model.fit(labelled if name == TARGET_ALONE else source).predict(test)
        source = own(source, seed) if own else source
        return model.fit(source, target=target, labelled_target=labelled).predict(test)
