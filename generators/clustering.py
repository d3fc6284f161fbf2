"""Split one class into the operating states that its windows show, or leave it whole."""

from collections.abc import Callable

import numpy as np
from scipy.cluster import hierarchy

from augment.data.context import Kind
from augment.generators.barycentre import barycentre
from augment.quality.distances import dtw
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.signal import spectra

MAX_CLUSTERS = 6
MAX_SPEED_GROUPS = 8
SPEED_TOLERANCE = 0.03
MIN_CLUSTER_SIZE = 2
DIMENSIONS = 24
NULL_DRAWS = 24
# Clusters must be this much tighter than cuts through one cloud, however many windows make that certain.
MIN_TIGHTENING = np.log(1.2)
RMS_GAP, MIN_RMS_GAP = 4, 0.05
SHAPE_POINTS = 128
BARYCENTRE_WINDOWS = 32


def find_clusters(X: np.ndarray, kind: Kind, rpm: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a cluster number from 0 for each window of one class."""
    if kind == "process":
        return _cluster_process(X, rng)
    states = _within(_speed_groups(rpm), lambda own: _rms_groups(X[own]))
    return _within(states, lambda own: _split(_distances(_phase_blind(X[own])), rng))


def _within(groups: np.ndarray, split: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Split each group further."""
    clusters = np.full(len(groups), -1)
    for group in np.unique(groups):
        clusters[groups == group] = clusters.max() + 1 + split(groups == group)
    return clusters


def _rms_groups(X: np.ndarray) -> np.ndarray:
    """Severity often shows in RMS alone, which the scatter of a hundred bands would hide.

    A gap between states must far exceed how much a window's two halves differ, as impacts come and go.
    """
    if len(X) < 2 * MIN_CLUSTER_SIZE:
        return np.zeros(len(X), int)
    halves = np.stack(np.split(X[..., X.shape[-1] % 2 :], 2, -1))
    first, second = np.log(spectra.nonzero(spectra.power_spectrum(halves).mean(-1))) / 2
    points = (first + second) / 2 / np.maximum(RMS_GAP * np.abs(first - second).mean(0), MIN_RMS_GAP)
    tree = hierarchy.linkage(points, "single", "chebyshev")
    count = min(1 + (tree[:, 2] > 1).sum(), MAX_CLUSTERS, len(X) - 1)
    return _absorb_strays(hierarchy.fcluster(tree, count, "maxclust"), _distances(points))


def _speed_groups(rpm: np.ndarray) -> np.ndarray:
    """Windows at different speeds have different fault frequencies, which one generator would blur."""
    known = np.isfinite(rpm) & (rpm > 0)
    groups = known.astype(int)
    if known.sum() > 1:
        tree = hierarchy.linkage(np.log(rpm[known])[:, None], "complete")
        count = 1 + (tree[:, 2] > SPEED_TOLERANCE).sum()
        groups[known] = hierarchy.fcluster(tree, min(count, MAX_SPEED_GROUPS), "maxclust")
    return groups


def _phase_blind(X: np.ndarray) -> np.ndarray:
    ac = spectra.centred(X)
    signal = (ac / spectra.nonzero(spectra.channel_spread(ac))).astype(np.float32)
    envelope_bands = spectra.envelope_bands(spectra.envelope_spectrum(signal))
    return np.concatenate([spectra.log_spectrum(signal), 2 * np.log(envelope_bands + 0.01)], -1)


def _cluster_process(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    scaled = spectra.pooled((X - X[:1, :, :1]) / spectra.nonzero(spectra.channel_spread(X)), SHAPE_POINTS)
    if not shape_matters(scaled):
        return _split(_distances(scaled), rng)
    band = max(scaled.shape[-1] // 8, 1)
    clusters = _split(np.square(dtw(scaled, scaled, band=band)), rng)
    return _refine_by_shape(scaled, clusters, band) if clusters.any() else clusters


def shape_matters(X: np.ndarray) -> bool:
    """Whether windows differ more in their trajectory than in their level, or in noise from sample to sample."""
    differences = X - X.mean(0)
    shapes = spectra.centred(differences)
    smooth_part = (shapes[..., 1:] * shapes[..., :-1]).sum()
    return bool(smooth_part > 0.5 * np.square(differences).sum())


def _refine_by_shape(X: np.ndarray, clusters: np.ndarray, band: int) -> np.ndarray:
    """Move each window to the nearest DTW barycentre."""
    members = [X[clusters == cluster][:BARYCENTRE_WINDOWS] for cluster in np.unique(clusters)]
    centres = [barycentre(own, np.ones(len(own)), band) for own in members]
    return _absorb_strays(dtw(X, centres, band=band).argmin(1), _distances(X))


def _distances(X: np.ndarray) -> np.ndarray:
    vectors = (X - X.mean(0)).reshape(len(X), -1).astype(np.float64)
    return squared_distances(vectors, vectors)


def _split(squared: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Cut Ward's tree where it beats one Gaussian cloud by most (the gap statistic, Tibshirani et al. 2001)."""
    most = min(MAX_CLUSTERS, len(squared) // MIN_CLUSTER_SIZE)
    if most < 2 or not squared.any():
        return np.zeros(len(squared), int)
    points = _embed(squared)
    tree = hierarchy.ward(points)
    clouds = rng.standard_normal((NULL_DRAWS, *points.shape)) * points.std(0)
    chance = np.array([_log_scatter(hierarchy.ward(cloud), most) for cloud in clouds])
    gap = chance.mean(0) - _log_scatter(tree, most) - 2 * chance.std(0)
    if gap.max() < MIN_TIGHTENING:
        return np.zeros(len(squared), int)
    # The fewest clusters that come close to the best.
    count = 1 + np.argmax(gap >= max(gap.max() - MIN_TIGHTENING / 2, MIN_TIGHTENING))
    return _absorb_strays(hierarchy.fcluster(tree, count, "maxclust"), squared)


def _embed(squared: np.ndarray) -> np.ndarray:
    """Points on their principal axes that have these squared distances (classical scaling)."""
    variances, axes = np.linalg.eigh(-0.5 * spectra.centred(spectra.centred(squared).T))
    return (axes * np.sqrt(np.maximum(variances, 0)))[:, -DIMENSIONS:]


def _log_scatter(tree: np.ndarray, most: int) -> np.ndarray:
    """The log of the share of scatter left within 1 to `most` clusters."""
    within = np.cumsum(np.square(tree[:, 2]))[::-1][:most]
    return np.log(within / within[0] + 1e-6)


def _absorb_strays(clusters: np.ndarray, squared: np.ndarray) -> np.ndarray:
    """A lone window shows nothing of how its state varies, so it joins its nearest neighbour's cluster."""
    settled = np.bincount(clusters)[clusters] >= MIN_CLUSTER_SIZE
    joined = clusters[settled][squared[:, settled].argmin(1)]
    return np.unique(np.where(settled, clusters, joined), return_inverse=True)[1]
