"""scikit-learn's classifiers, kept as plain arrays so that a saved model needs no pickle."""

import warnings
from typing import Any

import numpy as np
from scipy.special import softmax

from augment.core.parallel import THREADS, kernel
from augment.io.integrity import require_features
from augment.models.base import State
from augment.models.diagnosis.base import balancing_weights
from augment.signal.spectra import nonzero

TREES = 200
TREE_LIMITS = {"min_samples_leaf": 2, "max_leaf_nodes": 2000}


def fit_linear(
    F: np.ndarray, y: np.ndarray, classes: int, weights: np.ndarray | None = None, unit: Any = None
) -> State:
    """Logistic regression. A class that `y` lacks gets no probability. `unit` is each feature's spread."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    present, mean, unit = np.unique(y), F.mean(0), nonzero(F.std(0) if unit is None else unit)
    slopes, intercepts = np.zeros((F.shape[1], classes)), np.where(np.isin(range(classes), present), 0, -1e4)
    if len(present) > 1:
        weights = balancing_weights(y) if weights is None else weights
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            model = LogisticRegression(C=300 / len(y), max_iter=100)
            model.fit((F - mean) / unit, y, weights / weights.mean())
        scored = present[-len(model.coef_) :]  # Of two classes, only the second has a score.
        slopes[:, scored], intercepts[scored] = (model.coef_ / unit).T, model.intercept_
    return {"mean": mean, "slopes": slopes, "intercepts": intercepts}


def fit_forest(
    F: np.ndarray, y: np.ndarray, classes: int, rng: np.random.Generator, trees: int = TREES
) -> State:
    """Extremely randomised trees."""
    from sklearn.ensemble import ExtraTreesClassifier

    forest = ExtraTreesClassifier(trees, n_jobs=THREADS, random_state=rng.integers(2**31), **TREE_LIMITS)
    return _stored(forest.fit(F, y, balancing_weights(y)), classes)


def fit_balanced_forest(
    F: np.ndarray, y: np.ndarray, classes: int, rng: np.random.Generator, trees: int = TREES
) -> State:
    """Each tree learns from as many windows of every class as the smallest has (Chen et al. 2004)."""
    from imblearn.ensemble import BalancedRandomForestClassifier

    forest = BalancedRandomForestClassifier(
        trees, max_leaf_nodes=TREE_LIMITS["max_leaf_nodes"], random_state=rng.integers(2**31)
    )
    return _stored(forest.fit(F, y), classes)


def _stored(forest: Any, classes: int) -> State:
    nodes, shares = nodes_of(forest)
    votes = np.zeros((len(shares), classes), np.uint8)
    votes[:, forest.classes_] = np.rint(255 * shares)
    return nodes | {"votes": votes}


def nodes_of(forest: Any) -> tuple[State, np.ndarray]:
    """The nodes of a forest's trees end to end, and what each one predicts."""
    trees = [tree.tree_ for tree in forest]
    children = np.concatenate([np.c_[tree.children_left, tree.children_right] for tree in trees])
    nodes = {
        "roots": np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
        "children": children.astype(np.int16),
        "feature": np.concatenate([tree.feature for tree in trees]).astype(np.int32),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
    }
    return nodes, np.concatenate([tree.value[:, 0] for tree in trees])


def probabilities(learner: State, F: np.ndarray) -> np.ndarray:
    if "roots" not in learner:
        return softmax((F - learner["mean"]) @ learner["slopes"] + learner["intercepts"], axis=-1)
    require_features(learner, F.shape[1])
    votes = _votes(F, tuple(learner[name] for name in ("roots", "children", "feature", "threshold", "votes")))
    return votes / votes.sum(1, keepdims=True)


@kernel
def _votes(F: np.ndarray, forest: tuple[np.ndarray, ...]) -> np.ndarray:
    roots, children, feature, threshold, votes = forest
    total = np.zeros((len(F), votes.shape[1]))
    for root in roots:
        for row in range(len(F)):
            node = root
            while feature[node] >= 0:
                node = root + children[node, int(F[row, feature[node]] > threshold[node])]
            for k in range(votes.shape[1]):
                total[row, k] += votes[node, k]
    return total
