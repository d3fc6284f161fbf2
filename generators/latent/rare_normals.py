"""Rare healthy windows, which show a detector that unusual is not always faulty."""

import math

import numpy as np
import torch
from torch import Tensor

from augment.core.errors import InputError
from augment.core.progress import Progress
from augment.data.context import Label
from augment.generators.base import Conditions, Counts, Weights
from augment.generators.gan.losses import critic_loss, generator_loss
from augment.generators.latent.interpolation import WIDTH, CodeInterpolation
from augment.generators.latent.pooled_features import highest
from augment.generators.samples import Samples
from augment.nn.dense import Dense, gaussian_like
from augment.nn.training import Losses
from augment.nn.weights import weights_of
from augment.signal.arrays import rms, to_unit_rms

PRIOR_WEIGHT = 0.3
EDGE_SHARE = 0.2
ADDED_SHARE = 0.1


class RareNormals(CodeInterpolation):
    """After Lim et al. 2018 (DOPING). It adds to the healthy class only.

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
