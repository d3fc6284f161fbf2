"""Generators that blend two windows in the code of an autoencoder, and decode the blend."""

import numpy as np
import torch
from sklearn.utils.extmath import randomized_svd
from torch import Tensor, nn

from augment.generators.latent.pooled_features import Moves, PooledFeatureGenerator
from augment.generators.neural import NeuralGenerator
from augment.generators.oversampling import nearer_first, nearest
from augment.nn.dense import Dense
from augment.signal.spectra import nonzero

COMPONENTS = 64
WIDTH = 96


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
        starts, neighbours = rng.integers(len(rows), size=count), nearest(codes[rows])[0]
        pairs = rows[np.c_[starts, neighbours[starts, rng.integers(neighbours.shape[1], size=count)]]]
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
