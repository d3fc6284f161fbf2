"""Rare healthy windows, which teach a detector that unusual is not always faulty."""

import math

import numpy as np
import torch
from torch import Tensor

from augment.core.errors import InputError
from augment.core.progress import Progress
from augment.data.context import Label
from augment.generators.base import Conditions, Counts, Weights
from augment.generators.gan.losses import critic_loss, generator_loss
from augment.generators.latent.interpolation import WIDTH, Autoencoder, CodeInterpolation
from augment.generators.latent.networks import Objective, dense, gaussian_like, to_arrays
from augment.generators.latent.outlines import highest
from augment.generators.latent.training import Trainer
from augment.generators.samples import Samples
from augment.signal.arrays import rms, to_unit_rms

STEPS = 500
CODE = 8
PRIOR_WEIGHT = 0.3
EDGE_SHARE = 0.2
ADDED_SHARE = 0.1


class RareNormals(CodeInterpolation):
    """After Lim et al. 2018 (DOPING). It adds to the healthy class only.

    A critic makes the codes of healthy windows standard normal, so the rare ones are those far from 0.
    """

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
        coder, critic = Autoencoder(self.spreads, CODE, rng), dense([CODE, WIDTH, WIDTH, 1], rng)

        def tell_codes_from_prior(scores: Tensor) -> Tensor:
            codes = coder.encoder(scores).detach()
            prior, made = critic(gaussian_like(codes, rng)).T, critic(codes).T
            return critic_loss("standard", prior, made, torch.ones_like(made))

        def rebuild_and_pass_for_prior(scores: Tensor) -> Tensor:
            codes = coder.encoder(scores)
            return coder.error(scores, codes) + PRIOR_WEIGHT * generator_loss("standard", critic(codes).T)

        objectives = [Objective(critic, tell_codes_from_prior), Objective(coder, rebuild_and_pass_for_prior)]
        Trainer(self.options, rng, progress)(objectives, [self.scores[np.isin(self.y, self.labels)]], STEPS)
        return to_arrays(encoder=coder.encoder, decoder=coder.decoder)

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
