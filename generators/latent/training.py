"""Run the training loop as a generator's options ask, and report its progress."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from augment.core.progress import Progress
from augment.generators.latent.networks import Objective, train
from augment.generators.methods import Options

# Momentum carries a player past the point where its adversary has already answered.
MOMENTUM, ADVERSARIAL_MOMENTUM = 0.9, 0.5


@dataclass(frozen=True)
class Trainer:
    options: Options
    rng: np.random.Generator
    progress: Progress

    def __call__(
        self,
        objectives: Sequence[Objective],
        data: Sequence[np.ndarray],
        usual_steps: int,
        stage: str = "Training",
    ) -> None:
        """Several objectives are adversaries."""
        steps = self.options.steps or usual_steps
        train(
            objectives,
            data,
            self.rng,
            steps=steps,
            device=self.options.device,
            momentum=ADVERSARIAL_MOMENTUM if len(objectives) > 1 else MOMENTUM,
            on_step=lambda step: self.progress(stage, step, steps),
        )
