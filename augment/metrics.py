"""Measures between windows shaped (n, channels, length), or (n, length) for one channel.

Between all pairs, as a (len(A), len(B)) matrix: `dtw`, `trh`, `ks`, `euclidean`, `cosine`, `pearson`,
`kullback_leibler`, `jensen_shannon`, `bregman`, `wasserstein` and `spectrogram_ssim`.

Between two sets, as one number: `mmd`, `mmd_test`, `cmd`, `hsic`, `frechet` and `classifier_score`.
"""

from augment.quality.distances import dtw, ks, mmd, trh
from augment.quality.distances.divergences import bregman, jensen_shannon, kullback_leibler, wasserstein
from augment.quality.distances.pointwise import cosine, euclidean, pearson
from augment.quality.distances.set_measures import cmd, hsic, mmd_test
from augment.quality.distances.spectrograms import spectrogram_ssim
from augment.quality.feature_measures import classifier_score, frechet

__all__ = [
    "bregman",
    "classifier_score",
    "cmd",
    "cosine",
    "dtw",
    "euclidean",
    "frechet",
    "hsic",
    "jensen_shannon",
    "ks",
    "kullback_leibler",
    "mmd",
    "mmd_test",
    "pearson",
    "spectrogram_ssim",
    "trh",
    "wasserstein",
]
