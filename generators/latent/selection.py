"""VAE selection (Yan et al. 2022): keep a subset of candidates from which a VAE can learn the real windows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from quality.context import Kind
from quality.errors import InputError
from quality.gate.sets import HANDFUL
from quality.gate.sight import Units
from quality.views import nonzero

SUBSET_SHARE = 0.8
ATTEMPTS = 5
CALIBRATIONS = 3
STEPS, CODE, WIDTH = 150, 8, 32


@dataclass(frozen=True)
class Selector:
    """Judges whether candidates cover one class. A bad window among good ones is for the gate's checks to find.

    >>> rng = np.random.default_rng(0)
    >>> real, made = rng.normal(size=(2, 40, 2, 30))
    >>> selector = Selector.fit(real, np.full(40, np.nan), "process", rng)
    >>> int(selector(made, np.full(40, np.nan), rng).sum())
    32
    """

    units: Units
    real: np.ndarray  # (n, features)
    threshold: float

    @classmethod
    def fit(cls, X: np.ndarray, rpm: np.ndarray, kind: Kind, rng: np.random.Generator) -> Self:
        """A subset must teach as much as a handful of the real windows `X` do about the rest of them."""
        if len(X) < 2:
            raise InputError("VAE selection needs two real windows of each class; add some, or leave it out")
        units = Units.fit([X], rpm, kind)
        real, size = units.see(X, rpm).features, min(HANDFUL, len(X) - 1)
        splits = (np.split(rng.permutation(real), [size]) for _ in range(CALIBRATIONS))
        errors = [_worst_error(taught, unseen, real, rng) for taught, unseen in splits]
        return cls(units, real, float(np.median(errors)))

    def __call__(self, X: np.ndarray, rpm: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Mark the first random subset of these finite candidates that passes, or none if no attempt does."""
        if len(X):
            features = self.units.see(X, rpm).features
            for _ in range(ATTEMPTS):
                subset = rng.permutation(len(X)) < SUBSET_SHARE * len(X)
                if _worst_error(features[subset], self.real, self.real, rng) <= self.threshold:
                    return subset
        return np.zeros(len(X), bool)


def _worst_error(taught: np.ndarray, tested: np.ndarray, real: np.ndarray, rng: np.random.Generator) -> float:
    """Train a VAE on one set, and rebuild another. The error is relative to the variance of the real windows."""
    # These need torch, which the rest of the gate does without.
    from generators.latent.networks import Objective, train
    from generators.latent.vae import Vae

    # About the real mean, even a VAE that had learned nothing would guess well.
    centre, unit = taught.mean(0), nonzero(np.sqrt(real.var(0).mean()))
    taught, tested = (taught - centre) / unit, (tested - centre) / unit
    vae = Vae(taught.shape[1], 0, CODE, WIDTH, rng)
    train([Objective(vae, lambda batch: vae.loss(batch, batch[:, :0], rng))], [taught], rng, steps=STEPS)
    return float(np.square(vae.rebuilt(tested) - tested).mean(1).max())
