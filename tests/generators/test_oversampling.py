import numpy as np
import pytest
from imblearn import over_sampling

import augment
from augment.data.context import Context
from augment.generators.methods import Options, generator_named
from tests.machines import plant


def sample(method, X, y, count, kind="process", **options):
    generator = generator_named(method)(Options(method=method, **options)).fit(
        X, np.asarray(y), Context(kind)
    )
    return generator.sample({y[0]: count}, np.random.default_rng(0))


def test_smote_lies_between_its_recorded_parents():
    data = plant()
    made = sample("smote", data.X, data.y, 50)
    first, second = data.X[made.parents.T]
    np.testing.assert_allclose(
        made.X, first + made.changes["blend"][:, None, None] * (second - first), rtol=1e-5
    )
    assert (data.y[made.parents] == data.y[0]).all()
    assert (made.parents[:, 0] != made.parents[:, 1]).all()


def test_integer_arrays_are_not_rounded(rng):
    made = sample("smote", rng.integers(-99, 99, (8, 2, 20)), [0] * 8, 20)
    assert (made.X % 1 != 0).mean() > 0.9


def test_alignment_keeps_waves_from_cancelling(rng):
    X = np.sin(2 * np.pi * (np.arange(256) / 32 + rng.random((4, 1, 1))))
    aligned, plain = (sample("smote", X, [0] * 4, 99, "vibration", align=align).X for align in (True, False))
    assert aligned.max(-1).min() > 0.97
    assert plain.max(-1).min() < 0.7


@pytest.mark.parametrize("method", ["adasyn", "borderline-smote"])
def test_windows_near_another_class_get_more_children(rng, method):
    levels = np.r_[np.linspace(0, 10, 30), np.linspace(8, 18, 40)]
    made = sample(method, levels[:, None, None] + 0.01 * rng.normal(size=(70, 1, 4)), [0] * 30 + [1] * 40, 29)
    assert len(made.X) == 29
    assert made.X.min() > 6


@pytest.mark.parametrize("method", ["adasyn", "borderline-smote"])
def test_classes_far_apart_get_even_weights_and_a_line(caplog, method):
    data = plant()
    assert set(sample(method, data.X, data.y, 200).parents[:, 0]) == set(range(10))
    assert "even weights" in caplog.text


def test_barycentres_keep_a_peak_that_a_mean_would_flatten():
    X = np.exp(-np.square(np.arange(60) - np.array([27, 30, 33.5])[:, None, None]) / 2)
    assert sample("dba", X, [0] * 3, 20).X.max(-1).min() > 0.85
    assert sample("smote", X, [0] * 3, 20).X.max(-1).min() < 0.7


def test_smote_noise_half_blends_and_half_adds_noise():
    data = plant()
    made = sample("smote-noise", data.X, data.y, 20)
    assert np.isnan(made.changes["blend"]).sum() == 10
    assert (data.X[made.parents[:, 0]] != made.X).any((1, 2)).all()


def overlapping(rng):
    y = np.repeat([0, 1], [40, 200])
    X = rng.normal(size=(240, 4)) + 1.5 * y[:, None] + 5 * np.arange(4)
    return augment.Windows(X[:, None], y, kind="process")


def test_the_border_is_the_one_that_the_library_finds_among_all_windows(rng):
    data, border = overlapping(rng), over_sampling.BorderlineSMOTE(random_state=0)
    border.fit_resample(data.X[:, 0], data.y)
    made = sample("borderline-smote", data.X, data.y, 2000)
    in_danger = np.isin(made.parents, border.in_danger_indices[0])
    assert in_danger.any(1).all()
    assert set(made.parents[in_danger]) == set(border.in_danger_indices[0])


@pytest.mark.parametrize(
    "sampler",
    [
        over_sampling.SMOTE(k_neighbors=1),
        over_sampling.ADASYN(),
        over_sampling.BorderlineSMOTE(kind="borderline-2"),
        over_sampling.SVMSMOTE(),
        over_sampling.KMeansSMOTE(cluster_balance_threshold=0.1),
        over_sampling.RandomOverSampler(shrinkage=1),
        over_sampling.SMOTENC([0]),
        over_sampling.SMOTEN(),
    ],
    ids=lambda sampler: type(sampler).__name__,
)
def test_any_of_the_librarys_oversamplers_is_a_method(sampler, rng):
    data = overlapping(rng)
    data = augment.Windows(data.X.round(), data.y, kind="process")  # SMOTEN takes values as categories.
    more = augment.generate(data, method=sampler, gate=False)
    made = more[more.synthetic]
    assert made.y.tolist() == [0] * 160
    assert set(made.method) == {type(sampler).__name__}
    assert (data.y[more.parents[more.synthetic, 0]] == 0).all()
    assert abs(made.X.mean() - data.X[:40].mean()) < 1


def test_your_samplers_own_settings_hold(rng):
    more = augment.generate(overlapping(rng), method=over_sampling.SMOTE(k_neighbors=1), gate=False)
    assert len(np.unique(np.sort(more.parents[more.synthetic]), axis=0)) <= 40


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": over_sampling.SMOTE(k_neighbors=50)}, "SMOTE cannot oversample 40 windows"),
        ({"method": object()}, "one of imbalanced-learn's oversamplers"),
        ({"method": over_sampling.SMOTE(), "save_generator": "unused.gen"}, "cannot keep a sampler"),
    ],
)
def test_an_unusable_sampler_is_refused(options, message, rng):
    with pytest.raises(augment.InputError, match=message):
        augment.generate(overlapping(rng), **options)
