"""Interpolation in the latent space of a style-based GAN of Gramian angular fields, after Kim et al. 2023."""

import numpy as np
import torch
from torch import Tensor, nn

from augment.core.progress import Progress
from augment.generators.base import Weights
from augment.generators.gan.losses import penalised_critic_loss
from augment.generators.latent.pooled_features import Moves, PooledFeatureGenerator
from augment.generators.neural import NeuralGenerator
from augment.generators.oversampling import nearer_first, neighbouring_pairs
from augment.generators.transforms.gramian import field_of, series_of
from augment.nn.dense import Dense, gaussian_like
from augment.nn.training import Losses
from augment.nn.weights import weights_of
from augment.signal.spectra import nonzero

STYLE, WIDTH, LAYERS = 32, 96, 2
RECONSTRUCTION_WEIGHT = 30.0
# Series keep this far from 0, where the diagonal of a field says least about them.
LOWEST = 0.2


class Synthesis(nn.Module):
    """A learned constant becomes an image, and a style scales and shifts each layer (Karras et al. 2019)."""

    def __init__(self, pixels: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.constant = nn.Parameter(torch.tensor(rng.standard_normal(WIDTH), dtype=torch.float32))
        self.styles = nn.ModuleList(Dense([STYLE, 2 * WIDTH], rng) for _ in range(LAYERS))
        self.layers = nn.ModuleList(Dense([WIDTH, size], rng) for size in [*[WIDTH] * (LAYERS - 1), pixels])

    def forward(self, style: Tensor) -> Tensor:
        values: Tensor = self.constant
        for styling, layer in zip(self.styles, self.layers, strict=True):
            scale, shift = styling(style).chunk(2, -1)
            values = layer(nn.functional.leaky_relu(values * (1 + scale) + shift, 0.2))
        return values


class AngularFieldGAN(NeuralGenerator, PooledFeatureGenerator):
    """Each channel's pooled features are one image. An encoder, trained beside the GAN, finds a real image's style."""

    usual_steps = 600

    def prepare(self, rng: np.random.Generator) -> None:
        super().prepare(rng)
        features = self.features.reshape(*self.X.shape[:2], -1)
        self.series, self.spans = np.empty(features.shape, np.float32), np.empty_like(features[..., :1])
        for own in (self.y == label for label in self.labels):
            heights = features[own] - features[own].min((0, 2), keepdims=True)
            self.spans[own] = heights.max((0, 2), keepdims=True) / (1 - LOWEST)
            self.series[own] = LOWEST + heights / nonzero(self.spans[own])
        self.points = features.shape[-1]

    def build(self, rng: np.random.Generator) -> nn.ModuleDict:
        pixels = self.points**2
        parts = {"mapping": Dense([STYLE, WIDTH, STYLE], rng), "synthesis": Synthesis(pixels, rng)}
        return nn.ModuleDict(parts | {"encoder": Dense([pixels, STYLE], rng)})

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        network, critic = self.build(rng), Dense([self.points**2, WIDTH, 1], rng)

        def losses(series: Tensor) -> Losses:
            real = field_of(series).flatten(1)
            styles = network["encoder"](real / self.points)
            fake = network["synthesis"](network["mapping"](gaussian_like(styles, rng)))
            # In units of the side, distances between images are of order 1 at any size.
            yield critic, penalised_critic_loss(critic, real / self.points, fake.detach() / self.points, rng)
            error = (network["synthesis"](styles) - real).square().mean()
            yield network, RECONSTRUCTION_WEIGHT * error - critic(fake / self.points).mean()

        series = self.series[self.balanced_rows()].reshape(-1, self.points)
        self.train([critic, network], losses, [series], rng, progress)
        return weights_of(network)

    def moves(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> Moves:
        fields = field_of(self.series[rows]).reshape(len(rows), -1, self.points**2)
        styles = self.network["encoder"].predict(fields / self.points)
        pairs = neighbouring_pairs(styles.reshape(len(rows), -1), count, rng)
        pairs, share = nearer_first(pairs, rng.random(count))
        first, second = styles[pairs.T]
        # What the network gets wrong of the parent, it gets about as wrong of the blend.
        steps = self.series_at(first + share[:, None, None] * (second - first)) - self.series_at(first)
        return Moves(rows[pairs], (self.spans[rows[:1]] * steps).reshape(count, -1), share)

    def series_at(self, styles: np.ndarray) -> np.ndarray:
        fields = self.network["synthesis"](torch.tensor(styles, dtype=torch.float32)).numpy()
        return series_of(fields.reshape(*styles.shape[:-1], self.points, self.points))
