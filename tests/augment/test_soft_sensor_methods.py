"""What sets joint-Y PLS and the mixture VAE apart."""

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.cross_decomposition import PLSRegression

from augment import SoftSensor, Windows
from augment.models.regression import gmvae, joint_pls
from augment.models.regression.base import Labelled


def sensed(count, inputs, seed):
    """Each plant sees the same two causes through sensors of its own."""
    rng, mixture = np.random.default_rng(seed), np.random.default_rng(inputs).normal(size=(inputs, 2))
    causes = rng.normal(size=(count, 2))
    X = (causes @ mixture.T)[..., None] + rng.normal(0, 0.5, (count, inputs, 8))
    return Windows(
        X, value=causes.sum(1) + rng.normal(0, 0.1, count), channels=[f"{inputs}.{k}" for k in range(inputs)]
    )


def test_the_components_are_those_of_scikit_learn(rng):
    X, value = rng.normal(size=(50, 14)), rng.normal(size=50)
    found = joint_pls.components(Labelled(X, value))
    slopes = (found.products / found.squares)[:3] @ found.axes[:3]
    np.testing.assert_allclose(slopes, PLSRegression(3, scale=False).fit(X, value).coef_[0], atol=1e-9)


def test_the_loadings_are_shared_with_the_source(rng):
    X = rng.normal(size=(2020, 1))
    source, target = Labelled(X[20:], 3 * X[20:, 0]), Labelled(X[:20], X[:20, 0])
    slope = joint_pls.target_lines(joint_pls.components(source), 2000, target.X, target)[0, 0]
    assert slope == pytest.approx(3, abs=0.1)


def test_the_mmd_term_brings_the_targets_scores_to_the_sources(rng):
    inputs, weights = rng.normal([2, 0], 3, (500, 2)), np.array([0.6, 0.8])
    off, on = (inputs @ joint_pls.aligned(inputs, np.ones(1), own, 0, weights, np.eye(2)) for own in (0, 50))
    assert abs(on.mean()) < 0.1 * abs(off.mean())
    assert np.square(on).mean() == pytest.approx(1, abs=0.1)
    assert np.square(off).mean() > 9


def test_joint_y_pls_serves_a_plant_with_other_inputs(run):
    for name, data in {"old": sensed(400, 5, 0), "few": sensed(30, 3, 1), "new": sensed(200, 3, 2)}.items():
        data.save(f"{name}.npz")
    run("train old.npz --labelled-target few.npz --target new.npz --method jy-pls --out model")
    run("predict model new.npz --out values.csv")
    assert np.square(pd.read_csv("values.csv").value - data.value).mean() < 0.3 * data.value.var()


def test_the_divergence_agrees_with_torch(rng):
    first, second = ((rng.normal(size=(n, 3)), rng.uniform(0.1, 2, (n, 3))) for n in (1, 4))
    p, q = (torch.distributions.Normal(torch.tensor(m), torch.tensor(v).sqrt()) for m, v in (first, second))
    expected = (torch.distributions.kl_divergence(p, q) + torch.distributions.kl_divergence(q, p)).sum(1)
    np.testing.assert_allclose(gmvae.symmetric_divergence(*first, *second)[0], expected)


def test_the_mixture_finds_modes_in_which_an_input_acts_the_other_way(rng, monkeypatch):
    monkeypatch.setattr(gmvae, "NEIGHBOURS", 60)
    mode, flow = rng.choice([-1.0, 1.0], 700), rng.normal(size=700)
    X = np.c_[mode, flow][..., None] + rng.normal(0, 0.1, (700, 2, 4))
    data = Windows(X, value=mode * flow)
    model = SoftSensor(method="gmvae", steps=300).fit(data[:500])
    assert model.score(data[500:]) > 0.9
    components = model.method_.state["codes"][2]
    shared, same_mode = components @ components.T, mode[:500, None] == mode[:500]
    assert shared[same_mode].mean() > 5 * shared[~same_mode].mean()
