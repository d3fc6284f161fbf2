"""Methods on features. Projections are linear, so their cost grows with the features and not the windows."""

import numpy as np
from scipy import linalg

from augment.data.windows import Windows
from augment.models.diagnosis.base import Method, Task, balancing_weights
from augment.models.diagnosis.features import features, fit_features
from augment.models.diagnosis.learners import fit_forest, fit_linear, probabilities
from augment.signal.spectra import nonzero

COMPONENTS = 32
REGULARISATION = 0.1
JDA_ROUNDS = 5
BOOSTING_ROUNDS = 10
# An error of 0 would give one round all the weight, and one of a half would give it none.
ERROR_BOUNDS = (0.01, 0.49)


class OnFeatures(Method):
    """No adaptation: logistic regression on the spectrum of vibration, or a forest on process statistics."""

    def fit(self, task: Task) -> None:
        F, y = self.prepare(task)
        if self.preprocessor.kind == "process":
            self.state["learner"] = fit_forest(F, y, len(self.classes), task.rng)
        else:
            self.state["learner"] = fit_linear(F, y, len(self.classes))

    def predict(self, windows: Windows) -> np.ndarray:
        return probabilities(self.state["learner"], self.describe(windows))

    def prepare(self, task: Task) -> tuple[np.ndarray, np.ndarray]:
        """Fit the features, and return those of the labelled windows with their labels."""
        self.state["features"] = fit_features(self.preprocessor, task.source.windows)
        F = np.concatenate([self.describe(own.windows) for own in task.known])
        return F, np.concatenate([own.y for own in task.known])

    def describe(self, windows: Windows) -> np.ndarray:
        return features(self.preprocessor, self.state["features"], windows)


class Tca(OnFeatures):
    """Transfer component analysis (Pan et al. 2011): keep the variance, and lose the gap between the means.

    The source's mean is taken at the class shares that the target seems to have.
    """

    rounds, by_class = 2, False

    def fit(self, task: Task) -> None:
        assert task.target is not None
        (source, y), target = self.prepare(task), self.describe(task.target)
        classes, both = len(self.classes), np.concatenate([source, target])
        unit = nonzero(both.std(0))
        learner, axes = fit_linear(source, y, classes), np.eye(source.shape[1])
        for _ in range(self.rounds):
            pseudo_y = probabilities(learner, target @ axes).argmax(1)
            gaps = mean_gaps(source / unit, y, target / unit, pseudo_y, by_class=self.by_class)
            axes = transfer_components(both / unit, gaps) / unit[:, None]
            # One unit for all, or the least components, which mostly tell domains apart, would count as much.
            learner = fit_linear(source @ axes, y, classes, unit=(both @ axes).std(0).mean())
        self.state |= {"axes": axes, "learner": learner}

    def predict(self, windows: Windows) -> np.ndarray:
        return probabilities(self.state["learner"], self.describe(windows) @ self.state["axes"])


class Jda(Tca):
    """Joint distribution adaptation (Long et al. 2013): also lose each class's gap, by the target's pseudo-labels."""

    rounds, by_class = JDA_ROUNDS, True


def mean_gaps(
    source: np.ndarray, y: np.ndarray, target: np.ndarray, pseudo_y: np.ndarray, *, by_class: bool
) -> np.ndarray:
    """Rows g for which the sum of g'g is X'MX, with M the MMD matrix of the papers."""
    shares = balancing_weights(y) * np.bincount(pseudo_y, minlength=y.max() + 1)[y]
    gaps = [np.average(source, 0, shares) - target.mean(0)]
    if by_class:
        gaps += [source[y == k].mean(0) - target[pseudo_y == k].mean(0) for k in np.unique(pseudo_y)]
    return np.array(gaps)


def transfer_components(F: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """The (features, components) directions with most variance for the gap and the length that they cost."""
    count = F.shape[1]
    cost = gaps.T @ gaps + REGULARISATION * np.eye(count)
    return linalg.eigh(np.cov(F.T), cost, subset_by_index=(max(count - COMPONENTS, 0), count - 1))[1]


class TrAdaBoost(OnFeatures):
    """Boost on a few labelled target windows, and fade source windows that mislead (Dai et al. 2007).

    The later half of the rounds vote with their probabilities, which extends it to many classes.
    """

    def fit(self, task: Task) -> None:
        F, y = self.prepare(task)
        in_target = np.arange(len(y)) >= len(task.source.y)
        weights = np.concatenate([balancing_weights(own.y) / len(own.y) for own in task.known])
        learners, votes = [], []
        for _ in range(BOOSTING_ROUNDS):
            learners.append(fit_linear(F, y, len(self.classes), weights))
            weights, vote = reweigh(weights, probabilities(learners[-1], F).argmax(1) != y, in_target)
            votes.append(vote)
        self.state |= {"learners": learners[len(votes) // 2 :], "says": votes[len(votes) // 2 :]}

    def predict(self, windows: Windows) -> np.ndarray:
        F = self.describe(windows)
        return np.average([probabilities(own, F) for own in self.state["learners"]], 0, self.state["says"])


def reweigh(weights: np.ndarray, wrong: np.ndarray, in_target: np.ndarray) -> tuple[np.ndarray, float]:
    """The weights after one round, and the weight of that round's vote."""
    error = np.clip(np.average(wrong[in_target], weights=weights[in_target]), *ERROR_BOUNDS)
    fade = 1 / (1 + np.sqrt(2 * np.log((~in_target).sum()) / BOOSTING_ROUNDS))
    weights = weights * np.where(in_target, (1 - error) / error, fade) ** wrong
    return weights / weights.sum(), float(np.log((1 - error) / error))
