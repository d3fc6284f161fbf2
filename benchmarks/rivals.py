"""`generate` and `train` beside other libraries, on every rig, at operating conditions that none has seen.

    pip install -r benchmarks/peers.txt
    python benchmarks/rivals.py DATA_FOLDER [peers | ours]

Each cell is the balanced error in per cent, the mean of three seeds. Only `augment` is told the test's speeds.
"""

import logging
import sys

import numpy as np
import tsaug
from aeon.classification.convolution_based import MiniRocketClassifier
from classifiers import balanced_forest, extra_trees, linear, small_cnn
from imblearn.over_sampling import SMOTE
from rigs import PER_CLASS, RIGS, SEEDS, balanced_error, few_faults, rpm_range, topped_up
from timing import heading, row

import augment


def by_smote(train, seed):
    sampler = SMOTE(sampling_strategy=dict.fromkeys(train.y, PER_CLASS), k_neighbors=2, random_state=seed)
    X, y = sampler.fit_resample(train.X.reshape(len(train), -1), train.y)
    return augment.Windows(X.reshape(-1, *train.X.shape[1:]), y, rate=train.rate)


def by_tsaug(train, seed):
    """Its default warp, of up to three times the pace, is far too strong for machines."""
    own = (np.flatnonzero(train.y == label) for label in np.unique(train.y))
    rows = np.concatenate([np.resize(found, PER_CLASS - len(found)) for found in own])
    vary = tsaug.TimeWarp(max_speed_ratio=1.2, seed=seed) + tsaug.AddNoise(scale=0.02, seed=seed)
    X = vary.augment(train.X[rows].swapaxes(1, 2)).swapaxes(1, 2).astype(np.float32)
    return augment.Windows(np.concatenate([train.X, X]), np.r_[train.y, train.y[rows]], rate=train.rate)


def minirocket(train, test, seed):
    return (
        MiniRocketClassifier(class_weight="balanced", random_state=seed).fit(train.X, train.y).predict(test.X)
    )


def after(augmenter, classifier):
    return lambda train, test, seed: classifier(augmenter(train, seed), test, seed)


def generate_and_cnn(train, test, seed):
    return small_cnn(topped_up(train, seed, rpm_range=rpm_range(train, test))[0], test, seed)


def diagnoser(train, test, seed):
    return augment.Diagnoser(rpm_range=rpm_range(train, test), seed=seed).fit(train).predict(test)


PIPELINES = {
    "peers": {
        "CNN": small_cnn,
        "tsaug, CNN": after(by_tsaug, small_cnn),
        "Linear": linear,
        "SMOTE, trees": after(by_smote, extra_trees),
        "Balanced forest": balanced_forest,
        "MiniRocket": minirocket,
    },
    "ours": {"`generate`, CNN": generate_and_cnn, "`train`": diagnoser},
}

logging.disable(logging.WARNING)
pipelines = {title: own for side in sys.argv[2:] or PIPELINES for title, own in PIPELINES[side].items()}
heading("Rig", *pipelines)
for name in RIGS:
    cases = [(*few_faults(name, seed), seed) for seed in SEEDS]
    errors = (
        np.mean([balanced_error(case[1].y, own(*case)) for case in cases]) for own in pipelines.values()
    )
    row(name, *(f"{error:.1f}" for error in errors))
