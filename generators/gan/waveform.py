"""The textbook WGAN-GP, which writes waveforms with convolutions. It is here as a baseline, and is slow."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from augment.core.progress import Progress
from augment.data.context import Label
from augment.generators.base import Conditions, Weights
from augment.generators.gan.losses import slopes_between
from augment.generators.neural import NeuralGenerator
from augment.generators.samples import Samples, join
from augment.nn.devices import choose_device, seeded
from augment.nn.training import Losses, OnStep, train
from augment.nn.weights import weights_of
from augment.signal.spectra import channel_spread, nonzero

CRITIC_STEPS, BATCH = 5, 32
LATENT, WIDTHS, STRIDE, KERNEL = 64, (64, 32, 16), 4, 24
LEARNING_RATE, BETAS, PENALTY_WEIGHT = 5e-4, (0.5, 0.9), 10.0


class WaveformGAN(NeuralGenerator):
    """Gulrajani et al. 2017, with three layers of stride 4, and one GAN for each class or cluster in turn."""

    usual_steps = 1500

    def prepare(self, rng: np.random.Generator) -> None:
        self.rows = self.groups()
        self.frames = -(-self.X.shape[-1] // STRIDE ** len(WIDTHS))

    def build(self, rng: np.random.Generator) -> nn.Module:
        with seeded(rng):
            return nn.ModuleList(self._generator() for _ in self.rows)

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        trained = nn.ModuleList()

        def report(step: int) -> None:
            progress("Training", len(trained) * self.steps + step, len(self.rows) * self.steps)

        for rows in self.rows.values():
            origin, unit = self._units(rows)
            real = torch.tensor((self.X[rows] - origin) / nonzero(unit), dtype=torch.float32)
            with seeded(rng):
                trained.append(self._train(real, report))
        return weights_of(trained)

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        parts = []
        for key, n in self.shares(label, count, rng).items():
            generator, (origin, unit) = self.network[list(self.rows).index(key)], self._units(self.rows[key])
            made = generator(torch.from_numpy(rng.standard_normal((n, LATENT), np.float32))).numpy()
            parents = rng.permuted(np.tile(self.rows[key], (n, 1)), axis=1)
            parts.append(self.children(origin + unit * made[..., : self.X.shape[-1]], parents))
        return join(parts).take(rng.permutation(count))

    def _train(self, real: Tensor, on_step: OnStep) -> nn.Module:
        device = choose_device(self.options.device)
        generator, critic, real = self._generator().to(device), self._critic().to(device), real.to(device)

        def fakes() -> Tensor:
            return generator(torch.randn(BATCH, LATENT).to(device))[..., : real.shape[-1]]

        def losses() -> Losses:
            for _ in range(CRITIC_STEPS):
                with torch.no_grad():
                    truth, fake = real[torch.randint(len(real), (BATCH,))], fakes()
                slopes = slopes_between(critic, truth, fake, torch.rand(BATCH, 1, 1).to(device))
                yield critic, (critic(fake) - critic(truth) + PENALTY_WEIGHT * (slopes - 1).square()).mean()
            yield generator, -critic(fakes()).mean()

        learning_rates = dict.fromkeys((generator, critic), LEARNING_RATE)
        train(learning_rates, losses, [()] * self.steps, on_step=on_step, betas=BETAS)
        return generator

    def _units(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.X[rows].mean((0, 2), dtype=np.float64)[:, None], channel_spread(self.X[rows])

    def _generator(self) -> nn.Module:
        layers = [nn.Linear(LATENT, WIDTHS[0] * self.frames), nn.Unflatten(1, (WIDTHS[0], self.frames))]
        for inputs, outputs in pairwise([*WIDTHS, self.X.shape[1]]):
            layers += [nn.ReLU(), nn.ConvTranspose1d(inputs, outputs, KERNEL, STRIDE, (KERNEL - STRIDE) // 2)]
        return nn.Sequential(*layers)

    def _critic(self) -> nn.Module:
        layers: list[nn.Module] = []
        for inputs, outputs in pairwise([self.X.shape[1], *WIDTHS[::-1]]):
            layers += [nn.Conv1d(inputs, outputs, KERNEL + 1, STRIDE, KERNEL // 2), nn.LeakyReLU(0.2)]
        return nn.Sequential(*layers, nn.Flatten(), nn.Linear(WIDTHS[0] * self.frames, 1))
