"""Generators that blend two windows in the code of an autoencoder, and decode the blend."""

import math

import numpy as np
import torch
from scipy.special import logsumexp
from sklearn.utils.extmath import randomized_svd
from torch import Tensor, nn

from augment.core.errors import InputError
from augment.core.progress import Progress
from augment.data.context import Label
from augment.generators.base import Conditions, Counts, Weights
from augment.generators.gan.losses import critic_loss, generator_loss
from augment.generators.latent.pooled_features import Moves, PooledFeatureGenerator, highest
from augment.generators.neural import NeuralGenerator
from augment.generators.oversampling import nearer_first, nearest, neighbouring_pairs
from augment.generators.samples import Samples
from augment.nn.dense import Dense, gaussian_like
from augment.nn.training import Losses
from augment.nn.weights import weights_of
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.signal.arrays import rms, to_unit_rms
from augment.signal.spectra import nonzero

COMPONENTS = 64
WIDTH = 96
CLASS_WEIGHT = 0.1
CANDIDATES = 16
PRIOR_WEIGHT = 0.3
EDGE_SHARE = 0.2
ADDED_SHARE = 0.1


class CodeInterpolation(NeuralGenerator, PooledFeatureGenerator):
    """The networks see the features' principal components, so they cost the same for any window.

    The decoder writes each in units of its spread, so that it errs least where real windows vary least.
    """

    code_size: int

    def prepare(self, rng: np.random.Generator) -> None:
        super().prepare(rng)
        served = np.isin(self.y, self.labels)
        features = self.features - self.features[served].mean(0)
        _, strengths, axes = randomized_svd(features[served], COMPONENTS, random_state=0)
        spreads = strengths / served.sum() ** 0.5
        unit = nonzero(np.sqrt(np.square(spreads).mean()))
        self.scores, self.spreads = features @ axes.T / unit, torch.tensor(spreads / unit).float()
        self.axes = axes * spreads[:, None]

    def build(self, rng: np.random.Generator) -> nn.ModuleDict:
        sizes = [len(self.spreads), WIDTH, self.code_size]
        return nn.ModuleDict({"encoder": Dense(sizes, rng), "decoder": Dense(sizes[::-1], rng)})

    def error(self, decoded: Tensor, scores: Tensor) -> Tensor:
        """The share of the variance that the decoder fails to give back."""
        return (decoded * self.spreads.to(scores.device) - scores).square().mean()

    def codes(self) -> np.ndarray:
        """The code of every real window."""
        return self.network.encoder.predict(self.scores).astype(np.float64)

    def moves(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> Moves:
        codes = self.codes()
        rows = rows[self.eligible(codes[rows])]
        pairs = rows[neighbouring_pairs(codes[rows], count, rng)]
        pairs, share = nearer_first(pairs, self.factors(codes, pairs, rng))
        first, second = codes[pairs.T]
        decode = self.network.decoder.predict
        # What the decoder gets wrong of the parent, it gets about as wrong of the blend.
        steps = decode(self.between(first, second, share[:, None])) - decode(first)
        return Moves(pairs, steps @ self.axes, share)

    def eligible(self, codes: np.ndarray) -> np.ndarray:
        """Which of a cluster's codes may be blended."""
        return np.arange(len(codes))

    def factors(self, codes: np.ndarray, pairs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """How far each blend lies from the first of its pair to the second."""
        return rng.random(len(pairs))

    def between(self, first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
        return first + share * (second - first)


class LatentSmote(CodeInterpolation):
    """SMOTE in a code that separates the classes, after Liu et al. 2023.

    Attention picks the blends of a fault that keep clear of healthy windows. Blends of the healthy class, and all
    blends if there is none, keep clear of every other class.
    """

    usual_steps, code_size = 600, 32

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        network, classifier = self.build(rng), Dense([self.code_size, len(self.labels)], rng)
        both = nn.ModuleList([network, classifier])

        def losses(scores: Tensor, classes: Tensor) -> Losses:
            codes = network["encoder"](scores)
            confusion = nn.functional.cross_entropy(classifier(codes), classes.long())
            yield both, self.error(network["decoder"](codes), scores) + CLASS_WEIGHT * confusion

        rows = self.balanced_rows()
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


class RareNormals(CodeInterpolation):
    """Rare healthy windows, which show a detector that unusual is not always faulty (Lim et al. 2018, DOPING).

    A critic makes the codes of healthy windows standard normal, so the rare ones are those far from 0.
    """

    usual_steps, code_size = 500, 8

    @property
    def labels(self) -> list[Label]:
        present = super().labels
        if self.context.healthy in present:
            return [self.context.healthy]
        if len(present) > 1:
            raise InputError("rare-normals needs healthy windows; label them normal, or pass --healthy-label")
        return present

    def default_counts(self, counts: Counts, levelling: Counts, conditions: Conditions) -> Counts:
        """Levelling would add no healthy windows."""
        return {label: math.ceil(ADDED_SHARE * count) for label, count in counts.items()}

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        network, critic = self.build(rng), Dense([self.code_size, WIDTH, WIDTH, 1], rng)

        def losses(scores: Tensor) -> Losses:
            codes = network["encoder"](scores)
            prior, made = critic(gaussian_like(codes, rng)).T, critic(codes.detach()).T
            yield critic, critic_loss("standard", prior, made, torch.ones_like(made))
            error = self.error(network["decoder"](codes), scores)
            yield network, error + PRIOR_WEIGHT * generator_loss("standard", critic(codes).T)

        self.train([critic, network], losses, [self.scores[np.isin(self.y, self.labels)]], rng, progress)
        return weights_of(network)

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        if label not in self.labels:
            raise InputError(f"rare-normals makes healthy windows only; use another method for class {label}")
        return super().draw(label, count, rng, conditions)

    def eligible(self, codes: np.ndarray) -> np.ndarray:
        return highest(np.linalg.norm(codes, axis=1), EDGE_SHARE)

    def between(self, first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
        """Go round the edge. A straight line would cut through the middle, where the usual windows are."""
        radius = super().between(rms(first), rms(second), share)
        return radius * to_unit_rms(super().between(first, second, share))
