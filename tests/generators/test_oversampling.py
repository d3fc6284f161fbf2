import numpy as np
import pytest
from imblearn.over_sampling import BorderlineSMOTE
from sklearn.neighbors import NearestNeighbors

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


def test_the_border_and_the_weights_are_those_of_the_libraries(rng):
    y = np.repeat([0, 1], [40, 360])
    X = rng.normal(size=(400, 4)) + 1.5 * y[:, None]

    def weights(method):
        generator = generator_named(method)(Options(method=method)).fit(X[:, None], y, Context("process"))
        return generator.neighbourhoods[0, 0][1]

    border = BorderlineSMOTE(random_state=0)
    border.fit_resample(X, y)
    assert np.flatnonzero(weights("borderline-smote")).tolist() == border.in_danger_indices[0].tolist()
    foreign = y[NearestNeighbors(n_neighbors=5).fit(X).kneighbors(return_distance=False)[:40]].mean(1)
    np.testing.assert_allclose(weights("adasyn"), foreign / foreign.sum())


def test_barycentres_keep_a_peak_that_a_mean_would_flatten():
    X = np.exp(-np.square(np.arange(60) - np.array([27, 30, 33.5])[:, None, None]) / 2)
    assert sample("dba", X, [0] * 3, 20).X.max(-1).min() > 0.85
    assert sample("smote", X, [0] * 3, 20).X.max(-1).min() < 0.7


def test_smote_noise_half_blends_and_half_adds_noise():
    data = plant()
    made = sample("smote-noise", data.X, data.y, 20)
    assert np.isnan(made.changes["blend"]).sum() == 10
    assert (data.X[made.parents[:, 0]] != made.X).any((1, 2)).all()
