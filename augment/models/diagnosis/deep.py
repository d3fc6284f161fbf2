"""Deep methods: a network, and an adaptation loss or a step before or after its training."""

from contextlib import nullcontext
from functools import cached_property

import numpy as np
import torch

from augment.core.errors import InputError
from augment.data.windows import Windows
from augment.models.diagnosis.base import Labelled, Method, Task
from augment.nn.adaptation import AdaptationLoss
from augment.nn.devices import choose_device, seeded
from augment.nn.networks import HIDDEN, Network
from augment.nn.supervised import fit_network
from augment.nn.weights import restored, weights_of

CROP_SHARE = 0.9
ADABN_ROUNDS, ADABN_WINDOWS = 3, 256
# A class that has less than this part of an even share of the target is taken to be absent from it.
PRESENT_SHARE = 0.1


class Deep(Method):
    """Trains on the labelled windows, with the adaptation loss that the method's name stands for, if any."""

    def fit(self, task: Task) -> None:
        # The user's own module may draw from torch's random state as it trains.
        on_gpu = choose_device(self.device).type == "cuda"
        with nullcontext() if self.network is None else seeded(task.rng, on_gpu=on_gpu):
            network = self.fresh_network(task.rng)
            if start := task.pretrained:
                if "weights" not in start.state:
                    raise InputError(
                        f"a {start.name} model has no network to start from; use a deep method's"
                    )
                network.inherit(start.state["weights"], start.classes, self.classes, task.parts)
            self.fit_weights(network, task)
        self.state["weights"] = weights_of(network)

    def predict(self, windows: Windows) -> np.ndarray:
        return self.trained.layer(self.inputs(windows)).double().softmax(1).numpy()

    def fit_weights(self, network: Network, task: Task) -> None:
        self.run(network, task, task.known, "" if self.name == "source-only" else self.name)

    def inputs(self, windows: Windows) -> np.ndarray:
        return self.preprocessor.waveforms(windows)

    def new_network(self) -> Network:
        shape = len(self.preprocessor.unit), self.preprocessor.length
        return Network(self.preprocessor.kind, shape, len(self.classes), self.network)

    def fresh_network(self, rng: np.random.Generator) -> Network:
        with seeded(rng):
            return self.new_network().to(choose_device(self.device))

    def run(
        self, network: Network, task: Task, sets: list[Labelled], loss: str = "", fine_tuning: bool = False
    ) -> None:
        """Train on these sets, and adapt to the target, if there is one, with the loss of this name."""
        adaptation = None
        if loss and task.target is not None:
            with seeded(task.rng):
                adaptation = AdaptationLoss(loss, HIDDEN, len(self.classes)), self.inputs(task.target)
        fit_network(
            network,
            [(self.inputs(own.windows), own.y) for own in sets],
            task.rng,
            task.progress,
            steps=task.steps,
            adaptation=adaptation,
            fine_tuning=fine_tuning,
            crop_share=CROP_SHARE if self.crops else 1,
            replay=self.network is None,
        )

    @property
    def crops(self) -> bool:
        """Vibration may start anywhere, but the user's own module may need the length that it was built for."""
        return self.preprocessor.kind == "vibration" and self.network is None

    @cached_property
    def trained(self) -> Network:
        return restored(self.fresh_network(np.random.default_rng(0)), self.state["weights"])


class FineTune(Deep):
    """Train on the source, and then on the labelled target, with each part frozen, fine-tuned or retrained."""

    def fit_weights(self, network: Network, task: Task) -> None:
        assert task.labelled_target
        self.run(network, task, [task.source])
        weights = weights_of(network)
        network.load_state_dict(self.fresh_network(task.rng).state_dict())
        network.inherit(weights, self.classes, self.classes, task.parts)
        # A class that the few labels lack would be forgotten, so the source still stands in for it.
        source, unseen = task.source, ~np.isin(task.source.y, task.labelled_target.y)
        rehearsed = [Labelled(source.windows[unseen], source.y[unseen])] if unseen.any() else []
        self.run(network, task, [task.labelled_target, *rehearsed], fine_tuning=True)


class AdaBN(Deep):
    """Replace the batch statistics with the target's (Li et al. 2016), at the even class shares of training."""

    def fit_weights(self, network: Network, task: Task) -> None:
        assert task.target is not None
        self.run(network, task, task.known)
        source, target = self.inputs(task.source.windows), self.inputs(task.target)
        length, classes = min(source.shape[-1], target.shape[-1]), np.unique(task.source.y)
        for _ in range(ADABN_ROUNDS):
            pseudo_labels, even = network.layer(target).argmax(1).numpy(), []
            for k in classes:
                own = target[pseudo_labels == k]
                if len(own) < PRESENT_SHARE * len(target) / len(classes):
                    own = source[task.source.y == k]
                even.append(task.rng.choice(own[..., :length], -(-ADABN_WINDOWS // len(classes))))
            batch = torch.from_numpy(np.concatenate(even))
            torch.optim.swa_utils.update_bn([batch], network, network.device)
