import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg, stats
from scipy.spatial.distance import cdist, directed_hausdorff, pdist
from tslearn.metrics import cdist_dtw

from augment import InputError, metrics
from augment.quality.distances.hausdorff import trh_to_nearest
from augment.quality.distances.set_measures import frechet_distance
from tests.machines import vibration

SHAPES = [(1, 200, 200), (1, 64, 64), (3, 17, 17), (2, 12, 19), (1, 30, 21)]  # channels and two lengths


def sets(rng, channels, first_length, second_length, counts=(3, 70)):
    return rng.normal(size=(counts[0], channels, first_length)), rng.normal(
        size=(counts[1], channels, second_length)
    )


def trh_by_formula(x, y, weight):
    times = [np.arange(w.shape[1])[:, None] / w.shape[1] for w in (x, y)]
    cost = cdist(x.T, y.T) + weight * cdist(*times)
    return max(cost.min(0).max(), cost.min(1).max())


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("band", [None, 0, 3])
def test_dtw_agrees_with_tslearn(rng, shape, band):
    A, B = sets(rng, *shape)
    limit = {} if band is None else {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": band}
    expected = cdist_dtw(A.swapaxes(1, 2), B.swapaxes(1, 2), **limit)
    np.testing.assert_allclose(metrics.dtw(A, B, band=band), expected, rtol=1e-4)
    np.testing.assert_allclose(metrics.dtw(B, A, band=band), expected.T, rtol=1e-4)


@pytest.mark.parametrize("shape", [*SHAPES, (1, 1500, 1500)])
@pytest.mark.parametrize("weight", [0, 1, 40, 1e5])
def test_trh_agrees_with_its_formula(rng, shape, weight):
    A, B = sets(rng, *shape, counts=(2, 3))
    expected = [[trh_by_formula(a, b, weight) for b in B] for a in A]
    np.testing.assert_allclose(metrics.trh(A, B, time_weight=weight), expected, rtol=1e-4, atol=1e-5)


def test_trh_without_time_is_the_hausdorff_distance(rng):
    x, y = rng.normal(size=(2, 50, 3))
    expected = max(directed_hausdorff(x, y)[0], directed_hausdorff(y, x)[0])
    assert metrics.trh([x.T], [y.T], time_weight=0).item() == pytest.approx(expected, rel=1e-5)


@settings(deadline=None, derandomize=True, max_examples=40)
@given(st.integers(0, 999), st.sampled_from(SHAPES), st.integers(0, 3), st.sampled_from([(2, 9), (9, 2)]))
def test_ks_agrees_with_scipy_also_on_ties(seed, shape, decimals, counts):
    A, B = (X.round(decimals) for X in sets(np.random.default_rng(seed), *shape, counts=counts))
    expected = [[stats.ks_2samp(a, b, axis=1, method="asymp").statistic.mean() for b in B] for a in A]
    np.testing.assert_allclose(metrics.ks(A, B), expected)


@pytest.mark.parametrize("distance", [metrics.dtw, metrics.trh, metrics.euclidean, metrics.wasserstein])
def test_a_large_level_costs_no_precision(rng, distance):
    A, B = sets(rng, 2, 20, 20)
    np.testing.assert_allclose(distance(A + 1e9, B + 1e9), distance(A, B), rtol=1e-4)


def test_mmd_agrees_with_its_formula_on_long_windows_and_unequal_sets(rng):
    A, B = 1e3 * rng.normal(size=(7, 4096)), 1e3 * rng.normal(0.3, size=(12, 4096))
    bandwidth = np.median(pdist(np.r_[A, B]))
    aa, bb, ab = (np.exp(-(d**2) / 2 / bandwidth**2).mean() for d in (pdist(A), pdist(B), cdist(A, B)))
    assert metrics.mmd(A, B) == pytest.approx(aa + bb - 2 * ab)
    assert metrics.mmd_test(A, B).statistic == pytest.approx(aa + bb - 2 * ab)


def test_the_mmd_test_rejects_at_its_level_and_finds_a_shift(rng):
    same = [metrics.mmd_test(*rng.normal(size=(2, 15, 8)), permutations=99).pvalue for _ in range(200)]
    assert 0.04 < np.mean(np.array(same) <= 0.1) < 0.17
    assert metrics.mmd_test(rng.normal(size=(15, 8)), rng.normal(1, size=(15, 8))).pvalue == 0.001


def test_pointwise_measures_agree_with_scipy(rng):
    A, B = sets(rng, 3, 16, 16, counts=(2, 4))
    flat = A.reshape(2, -1), B.reshape(4, -1)
    np.testing.assert_allclose(metrics.euclidean(A, B), cdist(*flat))
    np.testing.assert_allclose(metrics.cosine(A, B), 1 - cdist(*flat, "cosine"))
    np.testing.assert_allclose(
        metrics.pearson(A, B), stats.pearsonr(A[:, None], B, axis=-1).statistic.mean(-1)
    )


@pytest.mark.parametrize("lengths", [(20, 20), (20, 31)])
def test_wasserstein_agrees_with_scipy(rng, lengths):
    A, B = sets(rng, 2, *lengths, counts=(1, 1))
    expected = np.mean([stats.wasserstein_distance(a, b) for a, b in zip(A[0], B[0], strict=True)])
    assert metrics.wasserstein(A, B).item() == pytest.approx(expected)


def test_divergences_of_gaussians_match_theory(rng):
    narrow, wide = rng.normal(size=(1, 200_000)), rng.normal(0, 2, size=(1, 200_000))
    assert metrics.kullback_leibler(narrow, wide, bins=80).item() == pytest.approx(
        np.log(2) - 3 / 8, rel=0.05
    )
    assert metrics.bregman(narrow, 2 * narrow).item() == pytest.approx(1 / 4 + np.log(4) - 1)
    assert metrics.jensen_shannon(narrow, wide) == pytest.approx(metrics.jensen_shannon(wide, narrow))


def test_cmd_sums_the_gaps_between_moments():
    # Equal means; variances of 1/4 and 0, and fourth moments of 1/16 and 0.
    assert metrics.cmd([[0.0], [2.0]], [[1.0], [1.0]]) == pytest.approx(1 / 4 + 1 / 16)


def test_hsic_sees_dependence_without_correlation(rng):
    x, other = rng.normal(size=(2, 300, 1))
    assert metrics.hsic(x, np.abs(x)) > 10 * metrics.hsic(x, np.abs(other))


def test_frechet_agrees_with_the_matrix_root(rng):
    A, B = rng.normal(size=(40, 3)), rng.normal(size=(55, 3)) @ rng.normal(size=(3, 3)) + 1
    a, b = np.cov(A.T), np.cov(B.T)
    expected = np.square(A.mean(0) - B.mean(0)).sum() + np.trace(a + b - 2 * linalg.sqrtm(a @ b)).real
    assert frechet_distance(A, B) == pytest.approx(expected)


def test_feature_measures_tell_classes_apart_whatever_the_phase(rng):
    inner, again, outer = (vibration(label, 24, rng) for label in ("inner", "inner", "outer"))
    assert metrics.frechet(inner, outer) > 5 * metrics.frechet(inner, again)
    assert metrics.classifier_score(inner, outer) == 1
    assert metrics.classifier_score(inner, again) < 0.75
    similarity = metrics.spectrogram_ssim(inner[:1], np.r_[inner[:1], again[:1], outer[:1]])[0]
    assert similarity[0] == pytest.approx(1)
    assert similarity[1] > similarity[2]


@pytest.mark.parametrize("name", metrics.__all__)
def test_every_measure_takes_constant_channels_and_refuses_nan(rng, name):
    A, B = sets(rng, 3, 20, 20, counts=(6, 6))
    A[:, 1] = B[:, 1] = 7
    assert np.isfinite(getattr(metrics, name)(A, B)).all()
    A[0, 0, 0] = np.nan
    with pytest.raises(InputError, match="NaN"):
        getattr(metrics, name)(A, B)


@pytest.mark.parametrize("shape", [(1, 128), (3, 40)])
def test_trh_to_the_nearest_skips_only_pairs_that_are_further(rng, shape):
    A, B, usable = rng.normal(size=(9, *shape)), rng.normal(size=(60, *shape)), rng.random((9, 60)) < 0.8
    whole = np.where(usable, metrics.trh(A, B, time_weight=2), np.inf)
    pruned = trh_to_nearest(A, B, 2, usable=usable, count=3)
    np.testing.assert_allclose(np.sort(pruned)[:, :3], np.sort(whole)[:, :3], rtol=1e-6)
    assert np.isinf(pruned).mean() > 0.6
