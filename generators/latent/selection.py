"""VAE selection (Yan et al. 2022): keep a subset of candidates from which a VAE can learn the real windows."""

from functools import partial

import numpy as np

from augment.data.context import Kind
from augment.generators.latent.vae import Vae
from augment.generators.samples import Samples
from augment.nn.dense import fit_dense
from augment.quality.gate.features import Units
from augment.quality.gate.sets import HANDFUL
from augment.signal.arrays import rms
from augment.signal.spectra import nonzero

SUBSET_SHARE = 0.8
ATTEMPTS = 5
CALIBRATIONS = 5
STEPS, CODE, WIDTH = 150, 8, 32


class Selector:
    """Judges whether candidates cover one class. A bad window among good ones is for the gate's checks to find.

    The class is two or more `rows` of the real windows. A subset must train a VAE for them as well as a handful
    of them does for the rest.
    """

    def __init__(
        self, X: np.ndarray, rpm: np.ndarray, rows: np.ndarray, kind: Kind, rng: np.random.Generator
    ) -> None:
        self.rows, self.units = rows, Units.fit([X[rows]], rpm[rows], kind)
        self.real = self.units.see(X[rows], rpm[rows]).features
        self.unit = nonzero(np.sqrt(self.real.var(0).mean()))
        # In a small class each window is left out in turn, as chance might miss the hardest one to rebuild.
        shuffled, turns = rng.permutation(self.real), min(CALIBRATIONS, len(rows))
        orders = (np.roll(shuffled, turn * len(rows) // turns, 0) for turn in range(turns))
        size = min(HANDFUL, len(rows) - 1)
        self.threshold = np.mean([self._worst_error(order[:size], order[size:], rng) for order in orders])

    def __call__(self, made: Samples, rng: np.random.Generator, kept: int = 0) -> np.ndarray:
        """Mark the first random subset of these finite candidates that passes, or none if no attempt does.

        The first `kept` windows were selected earlier. They join every subset, and get no mark.
        """
        features, count = self.units.see(made.X, made.rpm).features, len(made.y) - kept
        limit = self.threshold + self._tolerance(made, features)
        for _ in range(ATTEMPTS):
            subset = rng.permutation(count) < SUBSET_SHARE * count
            if self._worst_error(features[np.r_[np.ones(kept, bool), subset]], self.real, rng) <= limit:
                return subset
        return np.zeros(count, bool)

    def _tolerance(self, made: Samples, features: np.ndarray) -> float:
        """Transformed windows are meant to differ from their parents, so a VAE may be off by as much as they do."""
        changed = made.declared.has() & np.isin(made.parents[:, 0], self.rows)
        parents = self.real[np.searchsorted(self.rows, made.parents[changed, 0])]
        return float(np.linalg.norm(features[changed] - parents) / (self.unit * features.size**0.5))

    def _worst_error(self, trained: np.ndarray, tested: np.ndarray, rng: np.random.Generator) -> float:
        """Train a VAE on one set, and rebuild another. The error is relative to the spread of the real windows."""
        # About the real mean, even a VAE that had learned nothing would guess well.
        centre = trained.mean(0)
        trained, tested = (trained - centre) / self.unit, (tested - centre) / self.unit
        vae = Vae(trained.shape[1], 0, CODE, WIDTH, rng)
        fit_dense([vae], partial(vae.losses, rng), [trained], rng, STEPS)
        return float(rms(vae.rebuilt(tested) - tested).max())
