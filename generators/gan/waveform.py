"""The textbook WGAN-GP, which writes waveforms with convolutions. It is here as a baseline, and is slow."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from augment.core.progress import Progress
from augment.data.context import Label
from augment.generators.base import Conditions, Generator, Weights
from augment.generators.gan.losses import slopes_between
from augment.generators.samples import Samples, join
from augment.nn.devices import choose_device, descend, seeded
from augment.signal.spectra import channel_spread, nonzero

STEPS, CRITIC_STEPS, BATCH = 1500, 5, 32
LATENT, WIDTHS, STRIDE, KERNEL = 64, (64, 32, 16), 4, 24
RATE, BETAS, PENALTY_WEIGHT = 5e-4, (0.5, 0.9), 10.0


class WaveformGAN(Generator):
    """Gulrajani et al. 2017, with three layers of stride 4, and one GAN for each class or cluster in turn."""

    def prepare(self, rng: np.random.Generator) -> None:
        self.rows = self.groups()
        self.frames = -(-self.X.shape[-1] // STRIDE ** len(WIDTHS))

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        steps, weights = self.options.steps or STEPS, {}

        def report(earlier: int, step: int) -> None:
            progress("Training", earlier + step, len(self.rows) * steps)

        for k, rows in enumerate(self.rows.values()):
            origin, unit = self._units(rows)
            real = torch.tensor((self.X[rows] - origin) / nonzero(unit), dtype=torch.float32)
            with seeded(rng):
                trained = self._train(real, steps, partial(report, k * steps))
            weights[str(k)] = nn.utils.parameters_to_vector(trained.parameters()).numpy(force=True)
        return weights

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        parts = []
        for key, n in self.shares(label, count, rng).items():
            with torch.device("meta"):
                network = self._generator()
            network.to_empty(device="cpu")
            nn.utils.vector_to_parameters(
                torch.tensor(self.weights[str(list(self.rows).index(key))]), network.parameters()
            )
            with torch.no_grad():
                made = network(torch.from_numpy(rng.standard_normal((n, LATENT), np.float32))).numpy()
            origin, unit = self._units(self.rows[key])
            kin = rng.permuted(np.tile(self.rows[key], (n, 1)), axis=1)
            parts.append(self.children(origin + unit * made[..., : self.X.shape[-1]], kin))
        return join(parts).take(rng.permutation(count))

    def _train(self, real: Tensor, steps: int, on_step: Callable[[int], None]) -> nn.Module:
        device = choose_device(self.options.device)
        generator, critic, real = self._generator().to(device), self._critic().to(device), real.to(device)
        generator_optimiser, critic_optimiser = (
            torch.optim.Adam(net.parameters(), RATE, BETAS) for net in (generator, critic)
        )

        def fakes() -> Tensor:
            return generator(torch.randn(BATCH, LATENT).to(device))[..., : real.shape[-1]]

        for step in range(1, steps + 1):
            for _ in range(CRITIC_STEPS):
                with torch.no_grad():
                    truth, fake = real[torch.randint(len(real), (BATCH,))], fakes()
                mixing = torch.rand(1, BATCH, 1, 1).to(device)
                slopes = slopes_between(lambda blends: critic(blends[0]), truth[None], fake[None], mixing)
                descend(
                    critic_optimiser,
                    (critic(fake) - critic(truth)).mean() + PENALTY_WEIGHT * (slopes - 1).square().mean(),
                )
            descend(generator_optimiser, -critic(fakes()).mean())
            on_step(step)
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
