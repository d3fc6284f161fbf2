"""scikit-learn's regressors on rows of features, kept as plain arrays so that a saved model needs no pickle."""

from dataclasses import replace

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import RidgeCV

from augment.diagnosers.learners import MOST_LEAVES, probabilities
from augment.regressors.base import Labelled, Method, Task, pooled

PENALTIES = np.logspace(-1, 4, 11)
TREES = 20
# Neighbouring windows are nearly alike, so more of them cost time and add little.
MOST_ROWS = 2000


class Ridge(Method):
    def fit(self, task: Task) -> None:
        model = RidgeCV(PENALTIES).fit(*(part.astype(float) for part in pooled(thinned(task.known))))
        self.state |= {"slopes": model.coef_, "intercept": model.intercept_}

    def predict(self, X: np.ndarray) -> np.ndarray:
        return X @ self.state["slopes"] + self.state["intercept"]


class RelevelledRidge(Ridge):
    """Slopes from all sets, and the level from the target alone: a value may drift while no input shows it."""

    def fit(self, task: Task) -> None:
        centred = [Labelled(X - X.mean(0), value - value.mean()) for X, value in task.known]
        super().fit(replace(task, known=centred))
        X, value = task.known[-1]
        self.state["intercept"] += (value - self.predict(X)).mean()


class Forest(Method):
    """Extremely randomised trees. A leaf votes its value and the rest of 1, so the diagnosers' kernel serves."""

    def fit(self, task: Task) -> None:
        forest = ExtraTreesRegressor(
            TREES,
            min_samples_leaf=2,
            max_features=0.3,
            max_leaf_nodes=MOST_LEAVES,
            random_state=task.rng.integers(2**31),
        ).fit(*pooled(thinned(task.known)))
        nodes = {
            part: np.concatenate([getattr(tree.tree_, part) for tree in forest])
            for part in ("children_left", "children_right", "feature", "threshold", "value")
        }
        value = nodes.pop("value").ravel()
        self.state |= {
            "roots": np.cumsum([0, *(tree.tree_.node_count for tree in forest[:-1])]),
            "children": np.c_[nodes.pop("children_left"), nodes.pop("children_right")].astype(np.int16),
            "votes": np.c_[value, 1 - value].astype(np.float32),
        } | nodes

    def predict(self, X: np.ndarray) -> np.ndarray:
        return probabilities(self.state, X)[:, 0]


def thinned(sets: list[Labelled]) -> list[Labelled]:
    return [own.take(slice(None, None, -(-len(own.value) // MOST_ROWS))) for own in sets]
