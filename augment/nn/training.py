"""The one training loop: Adam, for one network or for adversaries in turn."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn

from augment.nn.devices import replaying

Losses = Iterator[tuple[nn.Module, Tensor]]  # Each loss, with the network that descends it.
OnStep = Callable[[int], None]


@torch.enable_grad()
def train(
    learning_rates: Mapping[Any, float],
    losses: Callable[..., Losses],
    batches: Iterable[Sequence[Tensor]],
    *,
    schedule: Callable[[int], float] | None = None,
    on_step: OnStep = lambda done: None,
    replay: bool = False,
    **adam: Any,
) -> None:
    """Take a step for each batch. `learning_rates` lists the networks, which are trained in place.

    `losses(*batch)` resumes once the loss that it yielded has been descended. `schedule` gives each step's share
    of the learning rates. `replay` is for steps that a GPU can record, as `replaying` describes.
    """
    device = next(next(iter(learning_rates)).parameters()).device
    adam = {"weight_decay": 0.0, "fused": True, "capturable": device.type == "cuda"} | adam
    # A recorded step can follow a learning rate only if that is a tensor on the device.
    optimisers = {
        network: torch.optim.AdamW(network.parameters(), torch.tensor(learning_rate, device=device), **adam)
        for network, learning_rate in learning_rates.items()
    }

    def step(*batch: Tensor) -> None:
        for network, loss in losses(*batch):
            optimiser = optimisers[network]
            optimiser.zero_grad()
            loss.backward(inputs=[own for own in optimiser.param_groups[0]["params"] if own.requires_grad])
            optimiser.step()

    # Batches of more parts make another step, which is recorded anew.
    for _, phase in groupby(enumerate(batches), lambda numbered: len(numbered[1])):
        with replaying(step, device) if replay else nullcontext(step) as take_step:
            for number, batch in phase:
                if schedule:
                    for network, optimiser in optimisers.items():
                        optimiser.param_groups[0]["lr"].fill_(learning_rates[network] * schedule(number))
                take_step(*batch)
                on_step(number + 1)
