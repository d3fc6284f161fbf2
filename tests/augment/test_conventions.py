"""The estimators and the sampler keep scikit-learn's and imbalanced-learn's conventions."""

from collections import Counter

import numpy as np
import pytest
from imblearn.utils import estimator_checks as imblearn_checks
from sklearn.utils import estimator_checks as sklearn_checks

import augment
from augment.data import validation
from tests.machines import plant

OWN_WORDS = "It raises the right error, in words about windows and not in scikit-learn's."
EXCEPTIONS = {
    "check_complex_data": OWN_WORDS,
    "check_estimators_empty_data_messages": OWN_WORDS,
    "check_classifiers_regression_target": OWN_WORDS,
    "check_fit2d_1sample": OWN_WORDS,
    "check_fit2d_1feature": OWN_WORDS,
    "check_fit2d_predict1d": OWN_WORDS,
    "check_requires_y_none": OWN_WORDS,
    "check_dtype_object": "An array of objects is refused, as it usually holds text or windows of unequal length.",
    "check_supervised_y_2d": "A column of labels is taken without a warning.",
    "check_n_features_in": "It counts the columns before `longer_rows` repeats them.",
    "check_n_features_in_after_fitting": "A model may take windows of another length.",
    "check_sample_weight_equivalence_on_dense_data": "A repeated window counts once, and weights act by sampling.",
    "check_classifier_data_not_an_array": "It subtracts labels, and a flat row gets the label `unknown`.",
    "check_samplers_pandas_sparse": "Windows are dense.",
}


class DetectorOfAllRows(augment.Detector):
    """The checks pass labels for an outlier detector to ignore, where ours would take them for known faults."""

    def fit(self, X, y=None):
        return super().fit(X)


@pytest.fixture
def longer_rows(monkeypatch):
    """Most checks have rows of two or three numbers, and a window needs four."""
    samples = validation.samples

    def repeated(values, **options):
        rows = np.asarray(values)
        return samples(rows.repeat(4, 1) if rows.ndim == 2 and rows.shape[1] < 4 else values, **options)

    monkeypatch.setattr(validation, "samples", repeated)


@pytest.mark.usefixtures("longer_rows")
@sklearn_checks.parametrize_with_checks(
    [augment.Diagnoser(method="features", generator=None), DetectorOfAllRows(), augment.SoftSensor(steps=40)],
    expected_failed_checks=lambda _: EXCEPTIONS,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.usefixtures("longer_rows")
@imblearn_checks.parametrize_with_checks(
    [augment.FaultOversampler(method="noise", gate=False)], expected_failed_checks=lambda _: EXCEPTIONS
)
def test_imbalanced_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("strategy", "counts"),
    [("minority", [30, 30, 12]), ("not majority", [30, 30, 30]), ({2: 20}, [30, 6, 20])],
)
def test_the_sampling_strategy_sets_the_counts(strategy, counts, rng):
    y = np.repeat([0, 1, 2], [30, 6, 12])
    X = rng.normal(size=(48, 2, 30)) + 5 * y[:, None, None]
    assert (
        np.bincount(augment.FaultOversampler(sampling_strategy=strategy).fit_resample(X, y)[1]).tolist()
        == counts
    )


def test_per_class_may_name_its_classes():
    data = plant()
    assert Counter(augment.generate(data, per_class={"leak": 25}).y) == dict(Counter(data.y), leak=25)
    with pytest.raises(augment.InputError, match="'laek', which is no class"):
        augment.generate(data, per_class={"laek": 25})


def test_random_state_takes_the_place_of_the_seed():
    data = plant()

    def windows(**options):
        return augment.FaultOversampler(per_class=12, **options).fit_resample(data.X, data.y)[0]

    def probabilities(**options):
        return augment.Diagnoser(method="features", **options).fit(data).predict_proba(plant(seed=1))

    for result in (windows, probabilities):
        np.testing.assert_array_equal(result(random_state=3), result(seed=3))
        assert not np.array_equal(result(random_state=np.random.RandomState(0)), result())


def test_class_weights_move_the_border_and_are_saved(rng, tmp_path):
    y = np.repeat([0, 1], 60)
    X, new = (rng.normal(size=(120, 1, 8)) + 0.4 * y[:, None, None] for _ in range(2))
    even, weighted = (
        augment.Diagnoser(method="features", generator=None, class_weight=own).fit(X, y)
        for own in ("balanced", {1: 10})
    )
    assert weighted.predict(new).mean() > even.predict(new).mean() + 0.2
    weighted.save(tmp_path / "weighted.model")
    again = augment.Diagnoser.load(tmp_path / "weighted.model")
    np.testing.assert_allclose(again.predict_proba(new), weighted.predict_proba(new))


@pytest.mark.parametrize("little", [0, 1e-3])
def test_windows_of_little_weight_teach_little(little, rng):
    X = rng.normal(size=(90, 1, 16)) + np.repeat([0, 4, 4], 30)[:, None, None]
    y, weights = np.repeat([0, 0, 1], 30), np.repeat([1, little, 1], 30)
    model = augment.Diagnoser(method="features", generator="noise")
    assert (model.fit(X, y).predict(X[30:60]) == 0).mean() > 0.7
    assert (model.fit(X, y, sample_weight=weights).predict(X[30:60]) == 1).mean() > 0.9


def test_an_error_names_the_parameter_in_python_and_the_option_on_the_command_line(run):
    with pytest.raises(augment.InputError, match="`rpm_range` needs the speed"):
        augment.generate(plant(), rpm_range=(1, 2))
    plant().save("plant.npz")
    assert "--rpm-range needs the speed" in run("generate plant.npz --rpm-range 1:2 --out more.npz").output
