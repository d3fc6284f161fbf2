"""A BiGAN whose latent codes are drawn from an infinite Gaussian mixture, after Smolyak et al. 2020."""

import warnings
from typing import Any

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import BayesianGaussianMixture
from torch import nn

from augment.core.progress import Progress
from augment.generators.latent.bigan import BidirectionalGAN
from augment.generators.latent.decoder import SIZE, Pool

# The Dirichlet process is cut off here, and leaves empty the components that it does not need.
MOST_COMPONENTS = 12
FITTED_ROWS = 4096


class MixtureBiGAN(BidirectionalGAN):
    """The encoder seldom fills the standard normal prior, and the generator is best where the real codes fell."""

    def build(self, rng: np.random.Generator) -> nn.Module:
        network = super().build(rng)
        shapes = {"means": (SIZE,), "factors": (SIZE, SIZE), "shares": (len(self.codecs),)}
        for name, shape in shapes.items():
            network.register_buffer(name, torch.zeros(MOST_COMPONENTS, *shape))
        return network

    def fit_codes(self, network: Any, pool: Pool, rng: np.random.Generator, progress: Progress) -> None:
        super().fit_codes(network, pool, rng, progress)
        latent = network.encoder.predict(*pool).astype(np.float64)
        rows = np.resize(rng.permutation(len(latent)), np.clip(len(latent), MOST_COMPONENTS, FITTED_ROWS))
        mixture = BayesianGaussianMixture(
            n_components=MOST_COMPONENTS,
            weight_concentration_prior_type="dirichlet_process",
            reg_covar=1e-4,
            random_state=rng.integers(2**31),
        )
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            mixture.fit(latent[rows])
        # Each cluster of windows draws from the components that its own codes fell in.
        shares = mixture.predict_proba(latent).T @ pool[1][:, -len(self.codecs) :]
        fitted = {
            "means": mixture.means_,
            "factors": np.linalg.cholesky(mixture.covariances_),
            "shares": shares,
        }
        for name, values in fitted.items():
            network.get_buffer(name).copy_(torch.from_numpy(values))

    def codes(self, given: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        means, factors, shares = (
            self.network.get_buffer(name).numpy() for name in ("means", "factors", "shares")
        )
        odds = given[:, -len(self.codecs) :] @ shares.T
        chosen = (odds / rng.exponential(size=odds.shape)).argmax(1)
        return self.decode(
            means[chosen] + np.matvec(factors[chosen], rng.standard_normal((len(given), SIZE))), given
        )
