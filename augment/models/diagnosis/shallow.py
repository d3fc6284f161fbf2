"""Methods on features. Projections are linear, so their cost grows with the features and not the windows."""

import numpy as np
from scipy import linalg

from augment.data.windows import Windows
from augment.models.diagnosis.base import Labelled, Method, Task, balancing_weights
from augment.models.diagnosis.features import features, fit_features
from augment.models.diagnosis.learners import fit_forest, fit_linear, probabilities
from augment.signal.spectra import nonzero

COMPONENTS = 32
REGULARISATION = 0.1
JDA_ROUNDS = 5


class OnFeatures(Method):
    """No adaptation: logistic regression on the spectrum of vibration, or a forest on process statistics."""

    def fit(self, task: Task) -> None:
        F, y = self.prepare(task, task.known)
        if self.preprocessor.kind == "process":
            self.state["learner"] = fit_forest(F, y, len(self.classes), task.rng)
        else:
            self.state["learner"] = fit_linear(F, y, len(self.classes))

    def predict(self, windows: Windows) -> np.ndarray:
        return probabilities(self.state["learner"], self.describe(windows))

    def prepare(self, task: Task, sets: list[Labelled]) -> tuple[np.ndarray, np.ndarray]:
        """Fit the features, and return those of these sets with their labels."""
        self.state["features"] = fit_features(self.preprocessor, task.source.windows)
        return np.concatenate([self.describe(own.windows) for own in sets]), np.concatenate(
            [own.y for own in sets]
        )

    def describe(self, windows: Windows) -> np.ndarray:
        return features(self.preprocessor, self.state["features"], windows)


class Tca(OnFeatures):
    """Transfer component analysis (Pan et al. 2011): keep the variance, and lose the gap between the means.

    The source's mean is taken at the class shares that the target seems to have.
    """

    rounds, by_class = 2, False

    def fit(self, task: Task) -> None:
        assert task.target is not None
        (source, y), target, classes = (
            self.prepare(task, task.known),
            self.describe(task.target),
            len(self.classes),
        )
        both = np.concatenate([source, target])
        unit = nonzero(both.std(0))
        learner, axes = fit_linear(source, y, classes), np.eye(source.shape[1])
        for _ in range(self.rounds):
            guesses = probabilities(learner, target @ axes).argmax(1)
            gaps = mean_gaps(source / unit, y, target / unit, guesses, by_class=self.by_class)
            axes = transfer_components(both / unit, gaps) / unit[:, None]
            # One unit for all, or the least components, which mostly tell domains apart, would count as much.
            learner = fit_linear(source @ axes, y, classes, unit=(both @ axes).std(0).mean())
        self.state |= {"axes": axes, "learner": learner}

    def predict(self, windows: Windows) -> np.ndarray:
        return probabilities(self.state["learner"], self.describe(windows) @ self.state["axes"])


class Jda(Tca):
    """Joint distribution adaptation (Long et al. 2013): also lose each class's gap, by the target's guessed labels."""

    rounds, by_class = JDA_ROUNDS, True


def mean_gaps(
    source: np.ndarray, y: np.ndarray, target: np.ndarray, guesses: np.ndarray, *, by_class: bool
) -> np.ndarray:
    """Rows g for which the sum of g'g is X'MX, with M the MMD matrix of the papers."""
    shares = balancing_weights(y) * np.bincount(guesses, minlength=y.max() + 1)[y]
    gaps = [np.average(source, 0, shares) - target.mean(0)]
    if by_class:
        gaps += [source[y == k].mean(0) - target[guesses == k].mean(0) for k in np.unique(guesses)]
    return np.array(gaps)


def transfer_components(F: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """The (features, components) directions with most variance for the gap and the length that they cost."""
    count = F.shape[1]
    cost = gaps.T @ gaps + REGULARISATION * np.eye(count)
    return linalg.eigh(np.cov(F.T), cost, subset_by_index=(max(count - COMPONENTS, 0), count - 1))[1]
