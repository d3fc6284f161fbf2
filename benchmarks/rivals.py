"""What other libraries reach on the cases of methods.py.

pip install -r benchmarks/peers.txt
python benchmarks/rivals.py DATA_FOLDER
"""

import logging

import numpy as np
import tsaug
from aeon.classification.convolution_based import MiniRocketClassifier
from imblearn.over_sampling import SMOTE
from methods import PER_CLASS, SEEDS, classify
from rigs import RIGS, balanced_error, few_faults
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


RIVALS = {
    "imbalanced-learn's SMOTE": lambda train, test, seed: classify(by_smote(train, seed), test, seed),
    "tsaug's time warp and noise": lambda train, test, seed: classify(by_tsaug(train, seed), test, seed),
    "aeon's MiniRocket, in place of the small CNN": minirocket,
}

logging.disable(logging.WARNING)
cases = [[(*few_faults(name, seed), seed) for seed in SEEDS] for name in RIGS]
heading("Library", *RIGS)
for title, rival in RIVALS.items():
    errors = (np.mean([balanced_error(case[1].y, rival(*case)) for case in own]) for own in cases)
    row(title, *(f"{error:.1f}" for error in errors))
