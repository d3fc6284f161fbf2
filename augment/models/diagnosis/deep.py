"""Deep methods: a network, the one loop, and a loss term or a step before or after."""

from contextlib import nullcontext
from functools import cached_property
from typing import Any

import numpy as np
import torch

from augment.core.errors import InputError
from augment.data.windows import Windows
from augment.models.diagnosis.adaptation_losses import Term
from augment.models.diagnosis.base import Labelled, Method, Task
from augment.models.diagnosis.loop import RATE, Examples, train
from augment.models.diagnosis.networks import HIDDEN, Network
from augment.nn.devices import choose_device, seeded

STEPS = 800
CROP_SHARE = 0.9
ADABN_ROUNDS, ADABN_WINDOWS = 3, 256
# A class that has less than this part of an even share of the target is taken to be absent from it.
PRESENT_SHARE = 0.1


class Deep(Method):
    """Trains on the labelled windows, with the term that the method's name stands for, if any."""

    def fit(self, task: Task) -> None:
        # The user's own module may draw from torch's random state as it trains.
        with nullcontext() if self.network is None else seeded(task.rng):
            network = self.fresh_network(task.rng)
            if task.pretrained:
                if "weights" not in task.pretrained.state:
                    raise InputError(
                        f"a {task.pretrained.name} model has no network to start from; use a deep method's"
                    )
                network.inherit(
                    task.pretrained.state["weights"], task.pretrained.classes, self.classes, task.parts
                )
            self.teach(network, task)
        self.state["weights"] = network.arrays()

    def predict(self, windows: Windows) -> np.ndarray:
        return self.trained.layer(self.inputs(windows)).double().softmax(1).numpy()

    def teach(self, network: Network, task: Task) -> None:
        self.run(network, task, task.known, None if self.name == "source-only" else self.name)

    def inputs(self, windows: Windows) -> np.ndarray:
        return self.preprocessor.waveforms(windows)

    def new_network(self) -> Network:
        return Network(
            self.preprocessor.kind,
            (len(self.preprocessor.unit), self.preprocessor.length),
            len(self.classes),
            self.network,
        )

    def fresh_network(self, rng: np.random.Generator) -> Network:
        with seeded(rng):
            return self.new_network().to(choose_device(self.device))

    def run(
        self, network: Network, task: Task, sets: list[Labelled], term: str | None, *, gently: bool = False
    ) -> None:
        """`gently` is for a network that has learned already: a third of the steps, at a third of the rate."""
        steps = max((task.steps or STEPS) // (3 if gently else 1), 1)
        examples: list[Examples] = [(self.inputs(own.windows), own.y) for own in sets]
        adapting: dict[str, Any] = {}
        if term and task.target is not None:
            with seeded(task.rng):
                adapting["term"] = Term(term, HIDDEN, len(self.classes))
            adapting["target"] = self.inputs(task.target)
        train(
            network,
            examples,
            task.rng,
            steps=steps,
            rate=RATE / (3 if gently or task.pretrained else 1),
            crop_share=CROP_SHARE if self.crops else 1,
            replay=self.network is None,
            on_step=lambda step: task.progress("Adapting" if gently else "Training", step, steps),
            **adapting,
        )

    @property
    def crops(self) -> bool:
        """Vibration may start anywhere, but the user's own module may need the length that it was built for."""
        return self.preprocessor.kind == "vibration" and self.network is None

    @cached_property
    def trained(self) -> Network:
        network = self.fresh_network(np.random.default_rng(0))
        network.load_state_dict(
            {name: torch.tensor(values) for name, values in self.state["weights"].items()}
        )
        return network


class FineTune(Deep):
    """Train on the source, and then on the labelled target, with each part frozen, fine-tuned or retrained."""

    def teach(self, network: Network, task: Task) -> None:
        assert task.labelled_target
        self.run(network, task, [task.source], None)
        weights = network.arrays()
        network.load_state_dict(self.fresh_network(task.rng).state_dict())
        network.inherit(weights, self.classes, self.classes, task.parts)
        # A class that the few labels lack would be forgotten, so the source still stands in for it.
        source, unseen = task.source, ~np.isin(task.source.y, task.labelled_target.y)
        rehearsed = [Labelled(source.windows[unseen], source.y[unseen])] if unseen.any() else []
        self.run(network, task, [task.labelled_target, *rehearsed], None, gently=True)


class AdaBN(Deep):
    """Replace the batch statistics with the target's (Li et al. 2016), at the even class shares of training."""

    def teach(self, network: Network, task: Task) -> None:
        assert task.target is not None
        self.run(network, task, task.known, None)
        source, target = self.inputs(task.source.windows), self.inputs(task.target)
        length, classes = min(source.shape[-1], target.shape[-1]), np.unique(task.source.y)
        for _ in range(ADABN_ROUNDS):
            guesses, even = network.layer(target).argmax(1).numpy(), []
            for k in classes:
                own = target[guesses == k]
                own = (
                    own
                    if len(own) >= PRESENT_SHARE * len(target) / len(classes)
                    else source[task.source.y == k]
                )
                even.append(task.rng.choice(own[..., :length], -(-ADABN_WINDOWS // len(classes))))
            batch = torch.from_numpy(np.concatenate(even))
            torch.optim.swa_utils.update_bn([batch], network, network.classifier.weight.device)
