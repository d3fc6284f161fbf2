"""Just-in-time learning in the code of a Gaussian-mixture VAE, after Guo et al. 2020, for plants with modes."""

from functools import cached_property

import numpy as np
import torch
from sklearn.cluster import kmeans_plusplus
from torch import Tensor, nn

from augment.generators.latent.vae import posterior
from augment.models.regression.base import Task, pooled
from augment.models.regression.just_in_time import NEIGHBOURS, JustInTime
from augment.models.regression.lags import lag_features
from augment.nn.dense import Dense, fit_dense, gaussian_like
from augment.nn.training import Losses
from augment.nn.weights import restored, weights_of

MODES, CODE, WIDTH, STEPS = 4, 6, 64, 800
# The share of the inputs' variance that the decoder may leave unexplained, as if they were `CODE` numbers.
NOISE = 0.02
LEAST_SHARED = 1e-6


class Network(nn.Module):
    """A VAE whose prior is a mixture of Gaussians, which is learned with it."""

    def __init__(self, size: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.encoder, self.decoder = Dense([size, WIDTH, 2 * CODE], rng), Dense([CODE, WIDTH, size], rng)
        self.centres, self.log_spreads = (nn.Parameter(torch.zeros(MODES, CODE)) for _ in range(2))
        self.logits = nn.Parameter(torch.zeros(MODES))

    def log_joint(self, codes: Tensor) -> Tensor:
        """The (n, MODES) log density of each code and mode, apart from a constant."""
        gaps = (codes[:, None] - self.centres) / self.log_spreads.exp()
        return self.logits.log_softmax(0) - (gaps.square() / 2 + self.log_spreads).sum(-1)

    @torch.no_grad()
    def encoded(self, features: np.ndarray) -> list[np.ndarray]:
        """The mean and the variance of each row's code, and the probability of each mode."""
        mean, spread = posterior(self.encoder(torch.tensor(features)))
        return [own.double().numpy() for own in (mean, spread.square(), self.log_joint(mean).softmax(1))]


class MixtureVae(JustInTime):
    """Known windows weigh by the symmetric Kullback-Leibler divergence between codes, and by sharing a mode."""

    def fit(self, task: Task) -> None:
        super().fit(task)
        features, rng, steps = pooled(task.seen_as(lag_features))[0], task.rng, task.steps or STEPS
        network, noise = Network(features.shape[1], rng), NOISE * float(features.var(0).mean() or 1) / CODE

        def losses(real: Tensor) -> Losses:
            """The negative evidence lower bound."""
            mean, spread = posterior(network.encoder(real))
            codes = mean + spread * gaussian_like(mean, rng)
            error = (network.decoder(codes) - real).square().mean(-1) / (2 * noise)
            yield network, (error - spread.log().sum(-1) - network.log_joint(codes).logsumexp(1)).mean()

        def train(stage: str) -> None:
            fit_dense(
                [network],
                losses,
                [features],
                rng,
                steps,
                self.device,
                on_step=lambda done: task.progress(stage, done, steps),
            )

        # The modes start as one, and are set apart once the codes have taken shape.
        train("Pre-training")
        centres = kmeans_plusplus(network.encoded(features)[0], MODES, random_state=rng.integers(2**31))[0]
        network.centres.data.copy_(torch.from_numpy(centres))
        train("Training")
        self.state |= {"network": weights_of(network), "codes": network.encoded(features)}

    def neighbours(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (*new, new_modes), (*known, known_modes) = self.network.encoded(features), self.state["codes"]
        divergence = symmetric_divergence(*new, *known) - np.log(
            np.maximum(new_modes @ known_modes.T, LEAST_SHARED)
        )
        rows = divergence.argpartition(min(NEIGHBOURS, divergence.shape[1]) - 1)[:, :NEIGHBOURS]
        return np.sqrt(np.maximum(np.take_along_axis(divergence, rows, 1), 0)), rows

    @cached_property
    def network(self) -> Network:
        return restored(Network(len(self.state["axes"]), np.random.default_rng(0)), self.state["network"])


def symmetric_divergence(
    mean: np.ndarray, variance: np.ndarray, means: np.ndarray, variances: np.ndarray
) -> np.ndarray:
    """The sum of both Kullback-Leibler divergences, between all pairs of two sets of diagonal Gaussians."""

    def one_way(m: np.ndarray, v: np.ndarray, n: np.ndarray, w: np.ndarray) -> np.ndarray:
        return (v + np.square(m)) @ (1 / w).T - 2 * m @ (n / w).T + (np.square(n) / w - 1).sum(1)

    return (one_way(mean, variance, means, variances) + one_way(means, variances, mean, variance).T) / 2
