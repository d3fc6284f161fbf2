"""Joint-Y PLS for a target that lacks one of the source's inputs, beside PLS on the target's values alone.

    python benchmarks/other_inputs.py DATA_FOLDER

The tasks are those of soft_sensors.py. Cells are the mean squared error of PLS over the method's, pooled over five
draws of the target's values.
"""

import logging
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV
from soft_sensors import tasks
from timing import heading, row

from augment import SoftSensor
from augment.evaluation.folds import transfer_fold
from augment.models.preprocessing import Preprocessor
from augment.models.regression import joint_pls
from augment.models.regression.base import FOLDS
from augment.models.regression.lags import lag_features

VALUES, DRAWS = (20, 100), 5


def pls(source, target, few, test):
    own = Preprocessor.fit(replace(few, kind="process"), few.X)
    known, unseen = (lag_features(2 * np.arcsinh(own.standard(windows) / 2)) for windows in (few, test))
    grid = {"n_components": range(1, joint_pls.MOST_COMPONENTS + 1)}
    search = GridSearchCV(PLSRegression(scale=False), grid, scoring="neg_mean_squared_error", cv=FOLDS)
    values = np.r_[source.value, few.value]
    return search.fit(known, few.value).predict(unseen).clip(values.min(), values.max())


def joint(source, target, few, test):
    return SoftSensor(method="jy-pls").fit(source, target=target, labelled_target=few).predict(test)


def without_mmd(*sets):
    with patch.object(joint_pls, "MMD_WEIGHTS", (0.0,)):
        return joint(*sets)


def squared_errors(data, held_out, count):
    fold, kept = transfer_fold(data, ~held_out, held_out), np.arange(1, data.X.shape[1])[::-1]
    other = replace(data, X=data.X[:, kept], channels=None, units=None)
    source, target, test, errors = data[fold.train], other[fold.target], other[fold.test], []
    for seed in range(DRAWS):
        few = target[np.sort(np.random.default_rng(seed).permutation(len(target))[:count])]
        estimates = (method(source, target, few, test) for method in (pls, joint, without_mmd))
        errors.append([np.square(own - test.value).mean() for own in estimates])
    return np.mean(errors, 0)


logging.disable(logging.WARNING)
heading("Task", "Target values", "`jy-pls`", "Without the MMD term")
for name, data, held_out in tasks():
    for count in VALUES:
        alone, *others = squared_errors(data, held_out, count)
        row(name, count, *(f"{alone / own:.2f}" for own in others))
