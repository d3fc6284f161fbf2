import numpy as np
import pytest

import augment
from augment.data.context import Context
from augment.generators.barycentre import ROUNDS, barycentre
from augment.generators.codecs import neighbourhoods
from augment.generators.codecs.normalisation import Normalisation
from augment.generators.codecs.search import SegmentBank
from augment.generators.surrogates import Surrogates
from augment.signal import spectra
from tests.machines import bearings, currents, cycles, vibration


def made_from(X, kind, rng, count=60):
    return Surrogates().fit(X, np.zeros(len(X), int), Context(kind)).sample({0: count}, rng).X


def test_neighbours_have_their_impacts_at_the_same_times_and_are_not_the_segment(rng):
    X = vibration("outer", 10, rng)
    segments = X[:3, :, 100:400]
    found = SegmentBank(X, 300, rng).neighbours(segments)
    correlations = np.matvec(neighbourhoods.shapes(found), neighbourhoods.shapes(segments))
    assert 0.5 < correlations.min() <= correlations.max() < 0.99


def test_codes_avoid_a_neighbour_that_would_spoil_the_blend(rng):
    anchors, others = rng.normal(size=(30, 1, 64)), rng.normal(size=(30, neighbourhoods.NEIGHBOURS, 1, 64))
    others[:, 0, 0, 10] += 40
    near = neighbourhoods.Neighbourhoods(anchors, others - anchors[:, None])
    codes = near.examples(np.arange(30), rng).codes
    sizes = np.abs(neighbourhoods.EQUAL_SHARE + neighbourhoods.CODE_UNIT * codes).mean(0)
    assert sizes[0] < 0.5 * sizes[1:].min()


def test_the_last_layer_takes_out_a_tilt_and_a_modulation_that_all_blends_share(rng):
    real, X = rng.normal(size=(20, 1, 4096)), rng.normal(size=(20, 1, 4352))
    X = (X + 0.5 * np.roll(X, 1, -1)) * (1 + 0.5 * np.sin(np.arange(4352) / 100))
    made = Normalisation(real, X)(X)
    assert spectra.pooled(np.abs(made), 32).std() < 0.6 * spectra.pooled(np.abs(X), 32).std()
    assert spectra.log_spectrum(made).mean(0).std() < 0.2 * spectra.log_spectrum(X).mean(0).std()


@pytest.mark.parametrize(("method", "length"), [("surrogate", 8192), ("wgan-gp", 8192), ("wgan-gp", 65_536)])
def test_long_windows_get_their_count(method, length):
    data = bearings(labels=("outer",), length=length)
    assert len(augment.generate(data, method=method, per_class=20, steps=200)) == 20


def test_a_clean_tone_stays_clean_and_its_phases_keep_their_order(rng):
    data = currents()
    real = data.X[data.y == "normal"]
    made = made_from(real, "vibration", rng)
    ours, theirs = (np.median(spectra.log_spectrum(X), (0, 1)) for X in (made, real))
    assert np.abs(ours - theirs).max() < 2
    lines = np.fft.rfft(made)[..., 20]
    np.testing.assert_allclose(np.angle(lines[:, 1] / lines[:, 0]), 2 * np.pi / 3, atol=0.01)


def test_unrelated_clean_tones_get_their_count(rng):
    angles = np.array([0.1, 0.537, 1.37])[:, None] * np.arange(1024) + rng.uniform(0, 7, (10, 3, 1))
    data = augment.Windows(
        np.sin(angles).sum(1) + rng.normal(0, 0.01, (10, 1024)), ["mesh"] * 10, kind="vibration"
    )
    assert len(augment.generate(data, method="surrogate", per_class=40)) == 40


def test_a_cycle_keeps_its_one_pulse_at_new_times_and_stays_standardised(rng):
    data = cycles(jitter=8)
    real = data.X[data.y == "normal"]
    made = made_from(real, "process", rng)
    assert np.median(made.max(-1)) == pytest.approx(np.median(real.max(-1)), rel=0.05)
    assert made[..., :10].max() < 0.5
    assert len(np.unique(made.argmax(-1))) > len(np.unique(real.argmax(-1)))
    np.testing.assert_allclose(made.std(-1), 1, rtol=1e-3)


def test_coarse_steps_and_held_samples_stay(rng):
    coarse, held = 0.25 * rng.integers(5, size=(20, 20)), rng.normal(size=(20, 4)).repeat(5, -1)
    made = made_from(np.stack([coarse, held], 1), "process", rng)
    assert not (made[:, 0] % 0.25).any()
    assert ((np.diff(made[:, 1]) != 0).sum(-1) == 3).all()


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
