"""Whether candidates help: a quick classifier's error on held-out real windows, with and without them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from augment.data.context import Label

# The error must fall by this many standard errors.
SIGNIFICANCE = 1.0

Fold = tuple[np.ndarray, np.ndarray]  # masks of the real windows to train on, and to test


class Examples(NamedTuple):
    features: np.ndarray
    y: np.ndarray


@dataclass(frozen=True)
class Usefulness:
    """Balanced errors, as shares."""

    held_out: str  # what the folds hold out
    real_only: float
    with_all: float
    with_accepted: float
    helped: list[Label]  # If all candidates clearly lower the error, the classes that do not lose by them.

    def __str__(self) -> str:
        return (
            f"On held-out {self.held_out}, a linear classifier of condition indicators errs {self.real_only:.1%} "
            f"with real windows only, {self.with_all:.1%} with all candidates, and {self.with_accepted:.1%} with "
            "the accepted ones."
        )


def usefulness(
    real: Examples,
    candidates: Examples,
    sources: np.ndarray,
    accepted: np.ndarray,
    folds: list[Fold],
    held_out: str,
) -> Usefulness:
    """`sources` has the (n, k) real windows behind each candidate, which trains only where they all do."""

    def mistakes(chosen: np.ndarray) -> np.ndarray:
        wrong = np.zeros(len(real.y))
        for train, test in folds:
            added = chosen & train[sources].all(1)
            features, y = (
                np.concatenate([a[train], b[added]]) for a, b in zip(real, candidates, strict=True)
            )
            classifier = make_pipeline(
                StandardScaler(), RidgeClassifier(len(y) / 10, class_weight="balanced")
            )
            wrong[test] = classifier.fit(features, y).predict(real.features[test]) != real.y[test]
        return wrong

    labels, classes, sizes = np.unique(real.y, return_inverse=True, return_counts=True)
    weights, every = 1 / (sizes[classes] * len(labels)), np.ones(len(accepted), bool)
    alone, with_all = mistakes(~every), mistakes(every)
    with_accepted, gains = with_all if accepted.all() else mistakes(accepted), weights * (alone - with_all)
    helps = gains.sum() > SIGNIFICANCE * np.linalg.norm(gains)
    helped = labels[helps & (np.bincount(classes, gains) > -1e-12)].tolist()
    errors = (np.array([alone, with_all, with_accepted]) @ weights).tolist()
    return Usefulness(held_out, errors[0], errors[1], errors[2], helped)
