"""Generators that blend two windows in the code of an autoencoder, and decode the blend."""

import numpy as np
import torch
from sklearn.utils.extmath import randomized_svd
from torch import Tensor, nn

from augment.generators.latent.networks import dense, from_arrays, run
from augment.generators.latent.outlines import Moves, OutlineGenerator
from augment.generators.neighbours import nearest
from augment.generators.oversampling import nearer_first
from augment.signal.spectra import nonzero

COMPONENTS = 64
WIDTH = 96


class Autoencoder(nn.Module):
    """Writes each component in units of its spread, so that it errs least where real windows vary least."""

    def __init__(self, spreads: np.ndarray, code_size: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.encoder = dense([len(spreads), WIDTH, code_size], rng)
        self.decoder = dense([code_size, WIDTH, len(spreads)], rng)
        self.spreads = nn.Parameter(torch.tensor(spreads, dtype=torch.float32), requires_grad=False)

    def error(self, scores: Tensor, codes: Tensor) -> Tensor:
        """The share of the variance that the codes fail to give back."""
        return (self.decoder(codes) * self.spreads - scores).square().mean()


class CodeInterpolation(OutlineGenerator):
    """The networks see the outlines' principal components, so they cost the same for any window."""

    def prepare(self, rng: np.random.Generator) -> None:
        super().prepare(rng)
        served = np.isin(self.y, self.labels)
        outlines = self.outlines - self.outlines[served].mean(0)
        _, strengths, axes = randomized_svd(outlines[served], COMPONENTS, random_state=0)
        spreads = strengths / served.sum() ** 0.5
        unit = nonzero(np.sqrt(np.square(spreads).mean()))
        self.scores, self.spreads, self.axes = (
            outlines @ axes.T / unit,
            spreads / unit,
            axes * spreads[:, None],
        )

    def codes(self) -> np.ndarray:
        """The code of every real window."""
        return run(from_arrays(self.weights, "encoder"), self.scores).astype(np.float64)

    def moves(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> Moves:
        codes = self.codes()
        rows = rows[self.eligible(codes[rows])]
        starts, neighbours = rng.integers(len(rows), size=count), nearest(codes[rows])[0]
        pairs = rows[np.c_[starts, neighbours[starts, rng.integers(neighbours.shape[1], size=count)]]]
        pairs, share = nearer_first(pairs, self.factors(codes, pairs, rng))
        first, second = codes[pairs.T]
        decoder = from_arrays(self.weights, "decoder")
        # What the decoder gets wrong of the parent, it gets about as wrong of the blend.
        steps = run(decoder, self.between(first, second, share[:, None])) - run(decoder, first)
        return Moves(pairs, steps @ self.axes, share)

    def eligible(self, codes: np.ndarray) -> np.ndarray:
        """Which of a cluster's codes may be blended."""
        return np.arange(len(codes))

    def factors(self, codes: np.ndarray, pairs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """How far each blend lies from the first of its pair to the second."""
        return rng.random(len(pairs))

    def between(self, first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
        return first + share * (second - first)
