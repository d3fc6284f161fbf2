"""A GAN that keeps the healthy windows' graph of associations between channels, after Huang et al. 2021."""

import logging

import numpy as np
import torch
from scipy.signal import lfilter
from sklearn.covariance import ledoit_wolf
from torch import Tensor

from augment.core.progress import Progress
from augment.core.text import counted
from augment.generators.base import Weights, anchor_first
from augment.generators.gan.losses import penalised_critic_loss
from augment.generators.latent.pooled_features import Moves, PooledFeatureGenerator
from augment.generators.neural import NeuralGenerator
from augment.nn.dense import Dense, gaussian_like
from augment.nn.training import Losses
from augment.nn.weights import weights_of
from augment.signal.spectra import centred, nonzero

WIDTH, ROWS_PER_CLASS = 96, 2048
# An edge is a partial correlation this many standard errors from 0.
EDGE_SCORE = 4.0
GRAPH_WEIGHT = 10.0
# The most of a new window's residual, as an amplitude, that the network writes. The rest is its parent's.
MOST_WRITTEN = 0.6

log = logging.getLogger("augment")


class GraphGAN(NeuralGenerator, PooledFeatureGenerator):
    """The network writes how all channels depart together from their cluster's mean, one pooled point at a time."""

    usual_steps = 600

    def prepare(self, rng: np.random.Generator) -> None:
        super().prepare(rng)
        features = self.features.reshape(*self.X.shape[:2], -1)
        self.residuals, self.spreads = np.zeros_like(features), np.zeros_like(features[..., :1])
        for (label, _), rows in self.groups().items():
            among = rows if len(rows) > 1 else np.flatnonzero(self.y == label)
            departures = features[among] - features[among].mean(0)
            self.spreads[rows] = np.sqrt(np.square(departures).mean((0, 2)))[:, None]
            self.residuals[rows] = departures[np.isin(among, rows)] / nonzero(self.spreads[rows])
        healthy = self.context.healthy
        majority = healthy if healthy in self.labels else max(self.labels, key=self.y.tolist().count)
        self.correlations, self.edges = association_graph(self._points(majority))
        log.info(
            f"The graph from class {majority} links {counted(self.edges.sum() // 2, 'pair')} of channels."
        )

    def build(self, rng: np.random.Generator) -> Dense:
        channels = self.X.shape[1]
        return Dense([channels + len(self.labels), WIDTH, WIDTH, channels], rng)

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        network, critic = self.build(rng), Dense([self.X.shape[1] + len(self.labels), WIDTH, WIDTH, 1], rng)
        graph = np.array([self.correlations, self.edges / max(self.edges.sum(), 1)], np.float32)

        def losses(real: Tensor, given: Tensor) -> Losses:
            fake = network(gaussian_like(real, rng), given)
            yield critic, penalised_critic_loss(lambda own: critic(own, given), real, fake.detach(), rng)
            # Every class must keep the graph by itself, so a whole batch is written for one of them.
            alone = network(gaussian_like(real, rng), given[:1].expand_as(given))
            unit = torch.nn.functional.normalize(alone - alone.mean(0), dim=0)
            correlations, edges = real.new_tensor(graph)
            broken = (edges * (unit.T @ unit - correlations).square()).sum()
            yield network, GRAPH_WEIGHT * broken - critic(fake, given).mean()

        points = np.concatenate([rng.choice(self._points(label), ROWS_PER_CLASS) for label in self.labels])
        classes = np.eye(len(self.labels), dtype=np.float32).repeat(ROWS_PER_CLASS, 0)
        self.train([critic, network], losses, [points, classes], rng, progress)
        return weights_of(network)

    def moves(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> Moves:
        parents, real = np.resize(rng.permutation(rows), count), self.residuals[rows]
        share = rng.uniform(MOST_WRITTEN / 2, MOST_WRITTEN, (count, 1, 1))
        noise = _noise_like(real, count, rng).mT
        which = np.broadcast_to(self.y[rows[0]] == self.labels, (*noise.shape[:2], len(self.labels)))
        written = self.network.predict(noise, which).mT
        steps = self.spreads[parents] * (
            share * written + (np.sqrt(1 - share**2) - 1) * self.residuals[parents]
        )
        return Moves(
            anchor_first(rows, rows.searchsorted(parents)), steps.reshape(count, -1), share.ravel() / 2**0.5
        )

    def _points(self, label: object) -> np.ndarray:
        return np.concatenate(self.residuals[self.y == label].mT)


def association_graph(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The correlations of (n, channels) points, and the pairs that are still associated given all other channels."""
    unit = points / nonzero(np.sqrt(np.square(points).mean(0)))
    precision = np.linalg.inv(ledoit_wolf(unit, assume_centered=True)[0] + 1e-6 * np.eye(unit.shape[1]))
    partial = precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))
    edges = (np.abs(partial) * len(unit) ** 0.5 > EDGE_SCORE) & ~np.eye(len(partial), dtype=bool)
    return unit.T @ unit / len(unit), edges


def _noise_like(residuals: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Standard normal noise with the residuals' share of level, and their smoothness along a window."""
    moves = centred(residuals)
    moving = np.square(moves).sum() / nonzero(np.square(residuals).sum())
    memory = np.clip((moves[..., 1:] * moves[..., :-1]).sum() / nonzero(np.square(moves).sum()), 0, 0.99)
    noise = rng.standard_normal((count, *residuals.shape[1:]))
    noise[..., 1:] *= np.sqrt(1 - memory**2)
    levels = rng.standard_normal((*noise.shape[:2], 1))
    return np.sqrt(max(1 - moving, 0)) * levels + np.sqrt(moving) * lfilter([1], [1, -memory], noise)
