"""Whole jobs beside the usual way to do them. Ours vets every window, and the peers vet none."""

import warnings
from functools import partial

import numba
import numpy as np
import tsaug
from aeon.classification.convolution_based import MiniRocketClassifier
from imblearn.over_sampling import SMOTE
from timing import best_seconds, heading, row
from timings.made_up import vibration
from torch.utils.data import DataLoader, Dataset

import augment

SIZES = ((324, 1, 1500, 4), (3000, 2, 2048, 4))
# MiniRocket's ridge regression grows with the cube of the windows, and takes many minutes on 3,000.
TRAINING_SIZES = (SIZES[0], (1000, 2, 2048, 4))
TEST_WINDOWS = 324


class VariedByTsaug(Dataset):
    """The real windows, and then places that are varied anew at each read."""

    def __init__(self, data, per_class):
        self.data, self.rows, self.vary = data, np.r_[: len(data), _to_vary(data, per_class)], _tsaug()

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, index):
        window, label = self.data.X[self.rows[index]].copy(), self.data.y[self.rows[index]]
        return window if index < len(self.data) else self.vary.augment(window.T[None])[0].T.astype(
            "f4"
        ), label


def _tsaug():
    return tsaug.TimeWarp(max_speed_ratio=1.2) + tsaug.AddNoise(scale=0.02)


def _to_vary(data, per_class):
    own = (np.flatnonzero(data.y == label) for label in np.unique(data.y))
    return np.concatenate([np.resize(rows, per_class - len(rows)) for rows in own])


def by_tsaug(data, per_class):
    varied = _tsaug().augment(data.X[_to_vary(data, per_class)].swapaxes(1, 2))
    return np.concatenate([data.X, varied.swapaxes(1, 2)], dtype="f4")


def epoch(dataset):
    return sum(len(labels) for _, labels in DataLoader(dataset, 64, shuffle=True))


def by_minirocket(data, test):
    X, y = SMOTE().fit_resample(data.X.reshape(len(data), -1), data.y)
    return (
        MiniRocketClassifier(n_jobs=numba.get_num_threads())
        .fit(X.reshape(-1, *data.X.shape[1:]), y)
        .predict(test.X)
    )


def by_diagnoser(data, test):
    return augment.Diagnoser().fit(data).predict(test)


def augmenting(size):
    data = vibration(*size)
    count = 3 * len(data) // 2 if len(data) < 1000 else len(data)
    ours = partial(augment.generate, data, per_class=count)
    compare("`generate`", size, ours, "tsaug's warp and noise", partial(by_tsaug, data, count))
    ours, theirs = augment.AugmentedDataset(data, per_class=count), VariedByTsaug(data, count)
    compare("`AugmentedDataset`, an epoch", size, partial(epoch, ours), "tsaug", partial(epoch, theirs))


def training(size):
    data, test, errors = vibration(*size), vibration(TEST_WINDOWS, *size[1:], seed=1), {}

    def run(pipeline):
        errors[pipeline.__name__] = int((pipeline(data, test) != test.y).sum())

    compare(
        "Train and predict",
        size,
        partial(run, by_diagnoser),
        "SMOTE and MiniRocket",
        partial(run, by_minirocket),
    )
    return errors


def compare(job, size, ours, peer, theirs):
    mine, other = best_seconds(ours), best_seconds(theirs)
    row(job, " x ".join(f"{own:,}" for own in size[:3]), mine, peer, other, other / mine)


def main():
    warnings.simplefilter("ignore")
    heading("Job", "Windows x channels x length", "Ours, s", "Peer", "Its s", "Times faster")
    for size in SIZES:
        augmenting(size)
    errors = [training(size) for size in TRAINING_SIZES]
    print(f"\nErrors in {TEST_WINDOWS} test windows: {errors}")
