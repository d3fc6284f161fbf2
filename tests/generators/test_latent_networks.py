"""The dense networks, their training loop and their saved form."""

import numpy as np
import torch

from augment.generators.latent.networks import Objective, dense, from_arrays, run, to_arrays, train


def fitted(seed):
    rng = np.random.default_rng(seed)
    x, network = rng.uniform(-1, 1, (500, 1)), dense([1, 16, 1], rng)
    objective = Objective(network, lambda given, wanted: (network(given) - wanted).square().mean())
    train([objective], [x, np.abs(x)], rng, steps=200, rate=0.02)
    return network


def test_a_network_learns_a_bend_from_its_seed_alone():
    x, state = np.linspace(-1, 1, 9)[:, None], torch.get_rng_state()
    with torch.no_grad():
        learned = run(fitted(0), x)
    np.testing.assert_allclose(learned, np.abs(x), atol=0.05)
    assert (run(fitted(0), x) == learned).all()
    assert torch.equal(torch.get_rng_state(), state)


def test_networks_come_back_from_arrays_by_name(rng):
    networks = {"deep": dense([3, *[4] * 6, 2], rng), "flat": dense([3, 5], rng)}
    arrays, x = dict(sorted(to_arrays(**networks).items())), rng.normal(size=(6, 3))
    for name, network in networks.items():
        assert (run(from_arrays(arrays, name), x) == run(network, x)).all()
