"""Each loss and projection against its formula."""

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesClassifier

from augment.models.diagnosis import autoencoder, learners, meda, shallow
from augment.models.diagnosis.matching import _averaged
from augment.nn import adaptation


@pytest.fixture
def domains(rng):
    return rng.normal(size=(6, 3)), rng.normal(1, 2, size=(5, 3)), rng.dirichlet(np.ones(6))


def kernels(source, target):
    squared = cdist(np.r_[source, target], np.r_[source, target], "sqeuclidean")
    gram = sum(np.exp(-squared / (share * squared.sum() / (11 * 10))) for share in (0.25, 0.5, 1, 2, 4))
    return gram[:6, :6], gram[6:, 6:], gram[:6, 6:]


def tensors(*arrays):
    return [torch.tensor(array) for array in arrays]


def test_mmd(domains):
    (ss, tt, st), w = kernels(*domains[:2]), domains[2]
    assert adaptation.mmd(*tensors(*domains)).item() == pytest.approx(
        w @ ss @ w + tt.mean() - 2 * w @ st.mean(1)
    )


def test_multilayer_mmd_is_the_mean_over_layers(domains):
    source, target, w = tensors(*domains)
    batch = adaptation.Batch([source, source**2, source], [target, target**2, target], torch.arange(6), w)
    expected = (adaptation.mmd(source, target, w) + adaptation.mmd(source**2, target**2, w)) / 2
    assert adaptation.AdaptationLoss("multilayer-mmd", 3, 3)(batch, 0.5).item() == pytest.approx(
        0.5 * expected.item()
    )


def test_lmmd_uses_only_the_classes_that_both_batches_have(domains, rng):
    (ss, tt, st), y = kernels(*domains[:2]), np.array([0, 0, 1, 1, 1, 2])
    pseudo_y = 0.7 * np.eye(4)[[0, 1, 1, 0, 3]] + 0.3 * rng.dirichlet(np.ones(4), 5)
    weights = [((y == c) / (y == c).sum(), pseudo_y[:, c] / pseudo_y[:, c].sum()) for c in (0, 1)]
    expected = np.mean([s @ ss @ s + t @ tt @ t - 2 * s @ st @ t for s, t in weights])
    assert adaptation.lmmd(*tensors(*domains[:2], y, pseudo_y, np.ones(4))).item() == pytest.approx(expected)


def test_coral(domains):
    source, target, w = domains
    gap = np.cov(source.T, aweights=w, ddof=0) - np.cov(target.T, ddof=0)
    assert adaptation.coral(*tensors(*domains)).item() == pytest.approx(np.linalg.norm(gap) ** 2 / 36)


@pytest.mark.parametrize("name", ["dann", "cdan"])
def test_adversarial_terms_are_cross_entropy_with_a_reversed_gradient(domains, name):
    term, (source, target, w) = adaptation.AdaptationLoss(name, 3, 2).double(), tensors(*domains)
    scores = torch.randn(11, 2).double()
    both = torch.cat([source.requires_grad_(), target])
    seen = torch.stack([torch.outer(p, f).ravel() for p, f in zip(scores.softmax(1), both, strict=True)])
    probability = term.discriminator(seen if name == "cdan" else both)[:, 0].sigmoid()
    expected = -(w @ probability[:6].log() + (1 - probability[6:]).log().mean()) / 2
    loss = term(adaptation.Batch([source, scores[:6]], [target, scores[6:]], torch.arange(6), w), 0.3)
    assert loss.item() == pytest.approx(expected.item())
    np.testing.assert_allclose(
        torch.autograd.grad(loss, source)[0], -0.3 * torch.autograd.grad(expected, source)[0]
    )


def test_sparsity_is_the_divergence_of_mean_activity():
    expected = 0.1 * np.log(0.1 / 0.5) + 0.9 * np.log(0.9 / 0.5)
    assert autoencoder.sparsity(torch.tensor([[0.2, 0.1], [0.8, 0.1]])).item() == pytest.approx(expected / 2)


def test_k_means_leaves_an_absent_class_where_it_was():
    centres = autoencoder.anchored_means(np.full((100, 1), 3.0), np.array([[0.0], [10.0]]))
    np.testing.assert_allclose(centres, [[2], [10]])


def test_tca_and_jda_solve_the_papers_eigenproblem(rng):
    source, target, y, pseudo_y = (
        rng.normal(size=(60, 40)),
        rng.normal(1, size=(40, 40)),
        np.arange(60) % 2,
        np.arange(40) % 2,
    )
    X = np.r_[source, target]
    signs = [
        np.r_[s / s.sum(), -t / t.sum()]
        for s, t in [(y >= 0, 1.0 * (pseudo_y >= 0)), *((y == c, 1.0 * (pseudo_y == c)) for c in (0, 1))]
    ]
    for by_class, used in ((False, signs[:1]), (True, signs)):
        cost = X.T @ sum(np.outer(e, e) for e in used) @ X + shallow.REGULARISATION * np.eye(40)
        scatter = X.T @ (np.eye(100) - 1 / 100) @ X / 99
        axes = shallow.transfer_components(
            X, shallow.mean_gaps(source, y, target, pseudo_y, by_class=by_class)
        )
        largest = np.sort(np.linalg.eigvals(np.linalg.solve(cost, scatter)).real)[-shallow.COMPONENTS :]
        np.testing.assert_allclose(scatter @ axes, cost @ axes * largest, atol=1e-8)


def test_tradaboost_fades_wrong_source_windows_and_raises_wrong_target_ones():
    wrong, in_target = np.array([1, 0, 0, 0, 1, 0, 0, 0], bool), np.arange(8) >= 4
    weights, vote = shallow.reweigh(np.ones(8), wrong, in_target)
    np.testing.assert_allclose(
        weights[[0, 4]] / weights[1], [1 / (1 + np.sqrt(2 * np.log(4) / shallow.BOOSTING_ROUNDS)), 3]
    )
    assert vote == pytest.approx(np.log(3))
    assert np.isfinite(shallow.reweigh(np.ones(8), np.zeros(8, bool), in_target)[1])


def test_matching_averages_at_any_ratio_without_aliasing():
    np.testing.assert_allclose(_averaged(np.arange(9.0), 1.5)[:2], [1 / 3, 5 / 3])
    assert np.ptp(_averaged(1 + np.cos(np.pi * np.arange(4000)), 101)) < 0.03


def test_stored_learners_predict_as_scikit_learn_does(rng):
    F, y = rng.normal(size=(80, 4)).astype(np.float32), np.tile([0, 2], 40)
    F[:, 0] += y
    stored = learners.fit_forest(F, y, 3, np.random.default_rng(0))
    seed = np.random.default_rng(0).integers(2**31)
    forest = ExtraTreesClassifier(learners.TREES, random_state=seed, **learners.TREE_LIMITS).fit(
        F, y, learners.balancing_weights(y)
    )
    np.testing.assert_allclose(
        learners.probabilities(stored, F)[:, [0, 2]], forest.predict_proba(F), atol=0.003
    )
    linear = learners.probabilities(learners.fit_linear(F, y, 3), F)
    assert not linear[:, 1].any()
    assert (linear.argmax(1) == y).mean() > 0.75


def test_the_geodesic_flow_is_the_mean_projection_along_the_path(monkeypatch):
    monkeypatch.setattr(meda, "COMPONENTS", 1)
    angles = np.linspace(0, 1, 2001)
    path = np.c_[np.cos(angles), np.sin(angles), 0 * angles]
    axes = meda.geodesic_flow(np.outer([-1, 1], path[0]), np.outer([-1, 1], path[-1]))
    np.testing.assert_allclose(axes @ axes.T, path.T @ path / len(path), atol=2e-3)


def test_meda_weighs_the_classes_gaps_by_how_much_they_show(rng):
    y = np.repeat([0, 1], 200)
    source, target = (rng.normal(size=(400, 2)) for _ in range(2))
    apart = np.c_[8 * y - 4, 0 * y]
    assert meda.conditional_share(source + apart, y, target - apart, y) > 0.9
    assert meda.conditional_share(source, y, target + 8, y) == pytest.approx(2 / 3, abs=0.02)


def test_the_laplacian_penalty_sums_the_changes_between_neighbours(monkeypatch):
    monkeypatch.setattr(meda, "NEIGHBOURS", 1)
    assert meda.laplacian_penalty(np.array([[0.0], [1], [3]])).item() == pytest.approx((1 + 1 + 4) / 3)
