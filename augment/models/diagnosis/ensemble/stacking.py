"""Weights for the members' log probabilities (stacking, Wolpert 1992), and how far each member can be trusted."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from augment.models.base import State
from augment.models.diagnosis.base import balancing_weights
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.signal.spectra import nonzero

# No one member may rule a class out.
PROBABILITY_FLOOR = 0.01
# Moving a weight by 1 from its prior costs as much log likelihood as this.
PRIOR_STRENGTH = 0.7
# A few windows can mislead, so each member keeps this share of its prior weight.
LEAST_SHARE = 0.05
AGREEMENT_POWER = 2
EXAMPLES, USUAL_SHARE = 384, 0.9


def scores_of(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities + PROBABILITY_FLOOR)


def stacking_weights(
    scores: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    prior: np.ndarray,
) -> np.ndarray:
    """The weights of (members, n, classes) held-out scores that make the labels likeliest.

    Their sum is free, so they also calibrate the probabilities.
    """
    truth = np.eye(scores.shape[-1])[y]

    def cost(member_weights: np.ndarray) -> tuple[float, np.ndarray]:
        pooled, shift = log_softmax(np.tensordot(member_weights, scores, 1), axis=1), member_weights - prior
        slope = np.tensordot(scores, weights[:, None] * (np.exp(pooled) - truth), 2)
        return PRIOR_STRENGTH * shift @ shift - weights @ (pooled * truth).sum(
            1
        ), slope + 2 * PRIOR_STRENGTH * shift

    return minimize(cost, prior, jac=True, bounds=[(LEAST_SHARE * own, None) for own in prior]).x


def by_agreement(
    weights: dict[str, float], by_member: dict[str, np.ndarray], consensus: np.ndarray
) -> dict[str, float]:
    """The same total, moved towards the members that give the consensus's labels, with its classes counting alike."""
    balance = balancing_weights(consensus)
    moved = {
        name: weight
        * (np.average(by_member[name].argmax(1) == consensus, weights=balance) + 1e-3) ** AGREEMENT_POWER
        for name, weight in weights.items()
    }
    return {
        name: float(weight * sum(weights.values()) / (sum(moved.values()) or 1))
        for name, weight in moved.items()
    }


def fit_support(F: np.ndarray, fold: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> State:
    """Examples of one view, scaled so that held-out windows usually lie within a distance of 1 from them."""
    rows = rng.choice(len(F), min(EXAMPLES, len(F)), replace=False, p=weights / weights.sum())
    origin, unit = F.mean(0), nonzero(F.std(0))
    examples = (F[rows] - origin) / unit
    apart = np.where(fold[rows, None] != fold[rows], squared_distances(examples, examples), np.inf).min(1)
    usual = (
        float(nonzero(np.sqrt(np.quantile(apart, USUAL_SHARE))))
        if np.isfinite(apart).all()
        else F.shape[1] ** 0.5
    )
    return {"origin": origin, "unit": unit * usual, "examples": (examples / usual).astype(np.float32)}


def trust(support: State, F: np.ndarray) -> np.ndarray:
    """1 among the examples, and falling with the distance beyond."""
    standard = ((F - support["origin"]) / support["unit"]).astype(np.float64)
    return np.maximum(squared_distances(standard, support["examples"].astype(np.float64)).min(1), 1) ** -0.5
