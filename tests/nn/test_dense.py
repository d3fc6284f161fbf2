"""The trainer, dense networks, and the stored form of weights."""

import numpy as np
import pytest
import torch
from torch import nn

from augment.nn.dense import Dense, fit_dense
from augment.nn.training import train
from augment.nn.weights import restored, weights_of


def fitted(seed):
    rng = np.random.default_rng(seed)
    x, network = rng.uniform(-1, 1, (500, 1)), Dense([1, 16, 1], rng)

    def losses(given, wanted):
        yield network, (network(given) - wanted).square().mean()

    fit_dense([network], losses, [x, np.abs(x)], rng, 200, learning_rate=0.02)
    return network


def autoencoder(rng):
    return nn.ModuleDict({"encoder": Dense([3, *[4] * 6, 2], rng), "decoder": Dense([2, 3], rng)})


def test_a_network_learns_a_bend_from_its_seed_alone():
    x, state = np.linspace(-1, 1, 9)[:, None], torch.get_rng_state()
    with torch.no_grad():
        learned = fitted(0).predict(x)
    np.testing.assert_allclose(learned, np.abs(x), atol=0.05)
    assert (fitted(0).predict(x) == learned).all()
    assert torch.equal(torch.get_rng_state(), state)


def test_each_adversary_descends_its_own_loss_at_its_scheduled_learning_rate():
    first, second = (nn.ParameterList([torch.zeros(())]) for _ in range(2))

    def losses():
        yield first, first[0] + second[0]
        yield second, -first[0] - second[0]

    train({first: 0.1, second: 0.2}, losses, [(), ()], schedule=[1, 0.5].__getitem__)
    assert [first[0].item(), second[0].item()] == pytest.approx([-0.15, 0.3])


@pytest.mark.parametrize("layout", ["today", "numbered by network", "numbered", "flat"])
def test_weights_come_back_from_every_stored_layout(rng, layout):
    network = autoencoder(rng)
    stored = weights_of(network)
    numbered = {
        f"{name} {k}": own
        for name, part in network.items()
        for k, own in enumerate(weights_of(part).values())
    }
    layouts = {
        "today": stored,
        "numbered by network": numbered,
        "numbered": {str(k): own for k, own in enumerate(stored.values())},
        "flat": {"0": nn.utils.parameters_to_vector(network.parameters()).numpy(force=True)},
    }
    np.testing.assert_equal(weights_of(restored(autoencoder(rng), layouts[layout])), stored)


def test_the_weights_of_another_network_are_refused(rng):
    with pytest.raises(ValueError, match="reshape"):
        restored(Dense([2, 3], rng), {"0": np.zeros(10, np.float32)})
