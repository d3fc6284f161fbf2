"""One battery, run over every method that suits each kind of data."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import augment
from augment import InputError
from augment.generators.methods import METHODS
from tests.machines import ORDERS, bearings, envelope_peak_hz, plant

ONLY = dict.fromkeys(("speed", "path", "background", "simulator"), bearings) | dict.fromkeys(
    ("severity", "operating-point"), plant
)
CASES = [
    (method, machine)
    for method in METHODS
    for machine in (bearings, plant)
    if ONLY.get(method, machine) is machine
]
every_case = pytest.mark.parametrize(("method", "machine"), CASES)


def served(data, method):
    """The windows of the classes that the method adds to."""
    return data[data.y == "normal"] if method == "rare-normals" else data


def generate(data, method, **options):
    # The textbook GAN needs minutes before it makes anything that would pass.
    slow = method == "waveform-wgan-gp"
    return augment.generate(
        data, method=method, **{"per_class": 17, "steps": 1 if slow else 20, "gate": not slow} | options
    )


@every_case
def test_counts_units_seed_and_saving(method, machine, tmp_path):
    data = served(machine(), method)
    more = generate(data, method, cluster=True, save_generator=tmp_path / "saved")
    assert (more.X.shape[1:], more.X.dtype) == (data.X.shape[1:], np.float32)
    assert Counter(more.y) == dict.fromkeys(data.y, 17)
    assert len({window.tobytes() for window in more.X}) == len(more)
    for label in np.unique(data.y):
        real, made = data.X[data.y == label], more.X[more.synthetic & (more.y == label)]
        assert (np.abs(made.mean((0, 2)) - real.mean((0, 2))) <= 1.5 * real.std((0, 2))).all()
        if method != "waveform-wgan-gp":
            assert made[:, 0].std(-1).mean() == pytest.approx(real[:, 0].std(-1).mean(), rel=0.45)
    assert (
        augment.generate(data, from_generator=tmp_path / "saved", per_class=17).X.tobytes()
        == more.X.tobytes()
    )
    assert (
        augment.generate(data, from_generator=tmp_path / "saved", per_class=17, seed=1).X.tobytes()
        != more.X.tobytes()
    )


@every_case
def test_few_windows_duplicates_and_a_constant_channel(method, machine):
    data = served(machine(3)[[*range(9), 0, 3, 3]], method)
    data = replace(data, X=np.concatenate([data.X, np.full_like(data.X[:, :1], 7.5)], 1), channels=None)
    more = generate(data, method, per_class=8, gate=False)
    assert Counter(more.y) == dict.fromkeys(data.y, 8)
    assert (more.X[:, -1] == 7.5).all()


@pytest.mark.parametrize("method", ["default", "speed", "smote", "wgan-gp", "cgan"])
def test_windows_cover_the_speeds_asked_for_and_carry_their_own(method):
    more = generate(bearings(length=2048), method, per_class=40, rpm_range=(1400, 2300))
    for label in ("inner", "outer"):
        made = more[more.synthetic & (more.y == label)]
        assert 1400 <= made.rpm.min() < 1550
        assert 2150 < made.rpm.max() <= 2300
        peaks = [
            envelope_peak_hz(window[None], 0.7 * hz, 1.3 * hz) / hz
            for window, hz in zip(made.X, ORDERS[label] * made.rpm / 60, strict=True)
        ]
        assert np.median(np.abs(np.log(peaks))) < 0.015


@pytest.mark.parametrize(
    "method", ["smote", "borderline-smote", "adasyn", "smote-noise", "dba", "latent-smote", "sparse-filling"]
)
def test_one_window_is_told_which_methods_can_work(method):
    data = plant()[:21]
    with pytest.raises(InputError, match=r"class hot has one window.*default method"):
        generate(data, method)
    assert len(generate(data, "default")) == 51


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "speed"}, "not a change that process data undergoes"),
        ({"method": "magic"}, "choose from default"),
        ({"rpm_range": (1, 2)}, "needs the speed"),
        ({"rpm_range": (2, 1)}, "the lower first"),
        ({"conditions": {"load": None}}, 'only `method="cgan"`'),
        ({"method": "cgan", "conditions": {"load": None}}, "no column 'load'"),
        ({"loss": "standard"}, 'only for `method="cgan"`'),
    ],
)
def test_options_that_cannot_work_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        augment.generate(plant(), **options)


@pytest.mark.parametrize(
    ("method", "switch"),
    [("smote", "align"), ("wgan-gp", "pretrain"), ("wgan-gp", "screen"), ("bigan", "pretrain")],
)
def test_each_switch_has_an_effect(method, switch):
    on, off = (generate(bearings(), method, gate=False, **{switch: value}).X for value in (True, False))
    assert on.tobytes() != off.tobytes()


def test_the_cgan_follows_a_condition_to_values_that_a_class_never_had():
    low, high = plant(load=0), plant(seed=1, load=1, labels=("normal",))
    data = augment.Windows(
        np.r_[low.X, high.X], np.r_[low.y, high.y], meta={"load": np.repeat([0, 1], [30, 10])}
    )
    more = generate(data, "cgan", per_class=40, conditions={"load": (0, 1)})
    made = more[more.synthetic & (more.y == "leak")]
    assert np.ptp(made.meta["load"]) > 0.8
    np.testing.assert_allclose(made.X[:, 0].mean(-1), 194 + 30 * made.meta["load"], atol=2.5)


@pytest.mark.parametrize("machine", [bearings, plant])
def test_the_default_varies_the_healthy_class_too_and_its_report_agrees(machine):
    more = augment.generate(machine(20)[np.r_[0:23, 40:43]])
    assert np.unique(more.y, return_counts=True)[1].tolist() == [120] * 3
    assert augment.quality_report(more).accepted.mean() > 0.95
    assert augment.quality_report(replace(more, changes={})).accepted.mean() < 0.7


def test_the_default_says_what_it_leaves_out_without_a_healthy_class(caplog):
    more = augment.generate(plant(labels=("leak", "hot")), per_class=20)
    assert "severity" not in more.changes
    assert "Without healthy windows" in caplog.text


@pytest.mark.parametrize(
    "windows",
    [
        lambda n, k, rng: (
            np.sin(2 * np.pi * (np.arange(1024) * (0.03 + 0.02 * k) + rng.random((n, 1))))
            + rng.normal(0, 0.01, (n, 1024))
        ),
        lambda n, k, rng: [[1, 0, 0], [0.9, 0.1, 0], [0.5, 0, 0.5]] @ rng.normal(0, 1 + k, (n, 3, 512)),
        lambda n, k, rng: (
            (10 + 3 * k) * (np.arange(80) > rng.integers(20, 60, (n, 1))) + rng.normal(0, 0.02, (n, 80))
        ),
    ],
    ids=["steady tones", "correlated axes", "steps at any time"],
)
@pytest.mark.parametrize("method", ["default", "wgan-gp"])
def test_machines_unlike_a_bearing_rig_get_their_counts(rng, windows, method):
    data = augment.Windows(np.r_[windows(30, 0, rng), windows(5, 1, rng)], ["normal"] * 30 + ["fault"] * 5)
    assert len(generate(data, method, cluster=True, per_class=50)) == 100
