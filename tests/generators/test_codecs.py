import numpy as np
import pytest

import augment
from augment.generators.barycentre import ROUNDS, barycentre
from augment.generators.codecs import statistics
from augment.generators.codecs.matching import match_coarsely
from augment.signal import spectra
from tests.machines import bearings


@pytest.mark.parametrize("length", [64, 65, 5000])
@pytest.mark.parametrize(
    "statistic", [statistics.spectrum, statistics.envelope_spectrum, statistics.amplitudes]
)
def test_the_backward_pass_is_the_derivative(rng, statistic, length):
    X, nudge = rng.normal(size=(2, 2, 2, length))
    values, backward = statistic(X)
    slope = rng.normal(size=values.shape)
    change = (statistic(X + 1e-9 * nudge).values - statistic(X - 1e-9 * nudge).values) / 2e-9
    assert (backward(slope) * nudge).sum() == pytest.approx((change * slope).sum(), rel=1e-3)


def test_a_long_window_loses_a_slow_modulation_and_a_tilt(rng):
    real, X = rng.normal(size=(2, 6, 1, 8192))
    X = (X + 0.5 * np.roll(X, 1, -1)) * (1 + 0.5 * np.sin(np.arange(8192) * np.pi / 2048))
    made = match_coarsely(X, real, np.arange(6))
    assert spectra.pooled(np.abs(made), 8).std() < 0.25 * spectra.pooled(np.abs(X), 8).std()
    assert spectra.log_spectrum(made).mean(0).std() < 0.4 * spectra.log_spectrum(X).mean(0).std()


def test_long_windows_get_their_count():
    assert (
        len(augment.generate(bearings(labels=("outer",), length=8192), method="surrogate", per_class=20))
        == 20
    )


def test_a_few_windows_of_many_related_channels_get_their_count(rng):
    mixture = np.eye(30) + 0.3 * rng.normal(size=(30, 30))
    X = mixture @ rng.normal(size=(45, 30, 64)) + np.repeat([0, 3], [40, 5])[:, None, None]
    data = augment.Windows(X, ["normal"] * 40 + ["leak"] * 5, kind="process")
    assert len(augment.generate(data, method="surrogate")) == 80


@pytest.mark.filterwarnings("ignore:h5py")
@pytest.mark.parametrize("band", [1, 4, 50])
def test_the_barycentre_is_that_of_tslearn(rng, band):
    from tslearn.barycenters import dtw_barycenter_averaging

    X, weights = rng.normal(size=(3, 2, 40)).cumsum(-1), np.array([0.2, 0.5, 0.3])
    constraint = {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": band}
    theirs = dtw_barycenter_averaging(
        X.swapaxes(1, 2), init_barycenter=X[1].T, max_iter=ROUNDS, weights=weights, metric_params=constraint
    )
    np.testing.assert_allclose(barycentre(X, weights, band), theirs.T)
