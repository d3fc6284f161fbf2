"""scikit-learn's regressors on rows of features, kept as plain arrays so that a saved model needs no pickle."""

from dataclasses import replace

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import RidgeCV

from augment.models.diagnosis.learners import TREE_LIMITS, nodes_of, probabilities
from augment.models.regression.base import Labelled, Method, Task, pooled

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
        seed = task.rng.integers(2**31)
        forest = ExtraTreesRegressor(TREES, max_features=0.3, random_state=seed, **TREE_LIMITS)
        nodes, value = nodes_of(forest.fit(*pooled(thinned(task.known))))
        self.state |= nodes | {"votes": np.c_[value, 1 - value].astype(np.float32)}

    def predict(self, X: np.ndarray) -> np.ndarray:
        return probabilities(self.state, X)[:, 0]


def thinned(sets: list[Labelled]) -> list[Labelled]:
    return [own.take(slice(None, None, -(-len(own.value) // MOST_ROWS))) for own in sets]
