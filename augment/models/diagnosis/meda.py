"""MEDA (Wang et al. 2018): JDA on a manifold, with the balance between its two kinds of gap estimated."""

import numpy as np
from scipy import linalg, sparse
from sklearn.neighbors import kneighbors_graph

from augment.models.diagnosis.base import Task, balancing_weights
from augment.models.diagnosis.learners import fit_linear, probabilities
from augment.models.diagnosis.shallow import COMPONENTS, Jda, mean_gaps
from augment.signal.spectra import nonzero

NEIGHBOURS = 10
FLOW_POINTS = 8
# Beside the mean squared error on the labels: the classifier's length, the gaps, and changes between neighbours.
RIDGE, ALIGNMENT, SMOOTHNESS = 0.01, 100.0, 1.0


class Meda(Jda):
    """One least-squares classifier fits the labels, closes the gaps and agrees with itself on neighbours."""

    def fit(self, task: Task) -> None:
        assert task.target is not None
        (source, y), target = self.prepare(task), self.describe(task.target)
        classes, both = len(self.classes), np.concatenate([source, target]).astype(np.float64)
        pseudo_y = probabilities(fit_linear(source, y, classes), target).argmax(1)
        unit = nonzero(both.std(0))
        manifold = geodesic_flow(source / unit, target / unit) / unit[:, None]
        manifold /= nonzero((both @ manifold).std(0).mean())
        Z = (both - source.mean(0)) @ manifold
        known, unlabelled = Z[: len(y)], Z[len(y) :]
        weighted = known.T * balancing_weights(y) / len(y)
        cost = weighted @ known + RIDGE * np.eye(Z.shape[1]) + SMOOTHNESS * laplacian_penalty(Z)
        wanted = weighted @ np.eye(classes)[y]
        for _ in range(self.rounds):
            gaps = mean_gaps(known, y, unlabelled, pseudo_y, by_class=True)
            by_class = conditional_share(known, y, unlabelled, pseudo_y)
            weights = np.r_[1 - by_class, by_class * np.unique_counts(pseudo_y).counts / len(pseudo_y)]
            slopes = linalg.solve(cost + ALIGNMENT * gaps.T * weights @ gaps, wanted)
            axes = manifold @ slopes
            learner = fit_linear(source @ axes, y, classes, unit=(both @ axes).std(0).mean())
            pseudo_y = probabilities(learner, target @ axes).argmax(1)
        self.state |= {"axes": axes, "learner": learner}


def geodesic_flow(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Axes A for which AA' is the mean projection along the path between the principal subspaces (Gong et al. 2012)."""
    start, end = (linalg.eigh(np.cov(F.T, ddof=0))[1][:, -COMPONENTS:] for F in (source, target))
    left, cosines, right = linalg.svd(start.T @ end)
    half_turns = np.arccos(cosines.clip(0, 1)) / np.pi

    def weight(t: float) -> np.ndarray:
        return t * np.sinc(t * half_turns) / np.sinc(half_turns)  # sin(t angle) / sin(angle), also at 0

    times = (np.arange(FLOW_POINTS) + 0.5) / FLOW_POINTS
    path = np.hstack([start @ left * weight(1 - t) + end @ right.T * weight(t) for t in times])
    axes, sizes, _ = linalg.svd(path / np.sqrt(FLOW_POINTS), full_matrices=False)
    return (axes * sizes)[:, : 2 * COMPONENTS]


def laplacian_penalty(Z: np.ndarray) -> np.ndarray:
    """Z'LZ per edge, with L the Laplacian of the graph of nearest neighbours."""
    graph = kneighbors_graph(Z, min(NEIGHBOURS, len(Z) - 1))
    return Z.T @ (sparse.csgraph.laplacian(graph + graph.T) @ Z) / graph.nnz


def conditional_share(source: np.ndarray, y: np.ndarray, target: np.ndarray, pseudo_y: np.ndarray) -> float:
    """The paper's mu: how much of the difference between the domains shows class by class."""
    within = sum(a_distance(source[y == k], target[pseudo_y == k]) for k in np.unique(pseudo_y))
    return within / (within + a_distance(source[np.isin(y, pseudo_y)], target) + 1e-9)


def a_distance(first: np.ndarray, second: np.ndarray) -> float:
    """From 0 to 2: how well a linear classifier, fitted on every other row, tells the rest of two sets apart."""
    if min(len(first), len(second)) < 2:
        return 0.0
    sides = np.repeat([0, 1], [len(first[::2]), len(second[::2])])
    learner = fit_linear(np.concatenate([first[::2], second[::2]]), sides, 2)
    found = [probabilities(learner, F[1::2]).argmax(1) for F in (first, second)]
    return max(2 * float(found[1].mean() - found[0].mean()), 0.0)
