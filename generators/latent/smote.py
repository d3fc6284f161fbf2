"""SMOTE in the code of an autoencoder that separates the classes."""

import numpy as np
from scipy.special import logsumexp
from torch import Tensor, nn

from augment.core.progress import Progress
from augment.generators.base import Weights
from augment.generators.latent.interpolation import CodeInterpolation
from augment.generators.oversampling import nearest
from augment.nn.dense import Dense
from augment.nn.training import Losses
from augment.nn.weights import weights_of
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.signal.spectra import nonzero

CLASS_WEIGHT = 0.1
CANDIDATES = 16


class LatentSmote(CodeInterpolation):
    """After Liu et al. 2023. Attention picks the blends of a fault that keep clear of healthy windows.

    Blends of the healthy class, and all blends if there is none, keep clear of every other class.
    """

    usual_steps, code_size = 600, 32

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        network, classifier = self.build(rng), Dense([self.code_size, len(self.labels)], rng)
        both = nn.ModuleList([network, classifier])

        def losses(scores: Tensor, classes: Tensor) -> Losses:
            codes = network["encoder"](scores)
            confusion = nn.functional.cross_entropy(classifier(codes), classes.long())
            yield both, self.error(network["decoder"](codes), scores) + CLASS_WEIGHT * confusion

        # Rare classes are the point, so each is shown equally often.
        members = [np.flatnonzero(self.y == label) for label in self.labels]
        rows = np.concatenate([np.resize(own, max(map(len, members))) for own in members])
        data = self.scores[rows], np.searchsorted(self.labels, self.y[rows])
        self.train([both], losses, data, rng, progress)
        return weights_of(network)

    def factors(self, codes: np.ndarray, pairs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        own, healthy = self.y == self.y[pairs[0, 0]], self.y == self.context.healthy
        avoided = healthy if (healthy & ~own).any() else ~own
        if not avoided.any():
            return super().factors(codes, pairs, rng)
        return attended_factors(codes[pairs], codes[own], codes[avoided], rng)


def attended_factors(
    ends: np.ndarray, own: np.ndarray, avoided: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Draw a place between each of the (n, 2, code) ends, the likelier the less it attends to avoided codes.

    Each candidate is a query, and the real codes are the keys. The two sets weigh the same, whatever their sizes.
    """
    factors = (np.arange(CANDIDATES) + rng.random((len(ends), CANDIDATES))) / CANDIDATES
    queries = ends[:, :1] + factors[..., None] * (ends[:, 1:] - ends[:, :1])
    width = nonzero(np.median(nearest(np.concatenate([own, avoided]))[1][:, 0]))
    to_own, to_avoided = (
        logsumexp(-squared_distances(np.concatenate(queries), keys) / (2 * width**2), 1) - np.log(len(keys))
        for keys in (own, avoided)
    )
    logits = (to_own - np.logaddexp(to_own, to_avoided)).reshape(factors.shape)
    # The largest after Gumbel noise is a draw from the softmax.
    return factors[np.arange(len(ends)), (logits + rng.gumbel(size=factors.shape)).argmax(1)]
