"""The ensemble's network, which is too slow to train once a fold."""

from dataclasses import replace

import numpy as np

from augment.models.diagnosis.base import Labelled, Task
from augment.models.diagnosis.deep import Deep
from augment.nn.networks import Network
from augment.nn.supervised import STEPS

FIRST_SHARE = 0.75


class ValidatedNetwork(Deep):
    """Learns without some windows, is tested on them, and is then fine-tuned on all."""

    held: np.ndarray  # a mask over the labelled windows
    held_out_probabilities: np.ndarray

    def fit_weights(self, network: Network, task: Task) -> None:
        masks = np.split(self.held, [len(task.source.y)])
        pairs = list(zip(task.known, masks, strict=False))
        steps = max(int(FIRST_SHARE * (task.steps or STEPS)), 1)
        rest = [Labelled(own.windows[~held], own.y[~held]) for own, held in pairs if not held.all()]
        self.run(network, replace(task, steps=steps), rest)
        scores = [network.layer(self.inputs(own.windows[held])) for own, held in pairs if held.any()]
        self.held_out_probabilities = np.concatenate([own.double().softmax(1).numpy() for own in scores])
        self.run(network, task, task.known, fine_tuning=True)
