from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import kurtosis

import augment
from augment import InputError
from augment.data.selection import geometry_of
from augment.signal.bearing import CATALOGUE
from tests.machines import ORDERS, RESONANCE_HZ, bearings, envelope_peak_hz, spectral_peak_hz


def healthy(count=4, **changes):
    return replace(bearings(count, labels=("normal",), length=2048), **changes)


def test_faults_are_laid_on_the_users_recordings(run):
    data = healthy(y=np.full(4, "fine"), bearing=None)
    data.save("healthy.npz")
    shown = run(
        "simulate --healthy healthy.npz --bearing 6205 --faults ball,inner,outer --rpm-range 1400:2200 "
        "--per-class 20 --out out.npz"
    ).stdout
    assert "3.5848" in shown
    assert "83.645" in shown  # the same, in Hz at 1400 rpm
    made = augment.load("out.npz")
    assert Counter(made.y.tolist()) == dict.fromkeys(("fine", "ball", "inner", "outer"), 20)
    assert made.X[~made.synthetic].tobytes() == data.X.tobytes()
    assert (made.healthy, made.kind, made.bearing, made.rate) == ("fine", "vibration", "6205", data.rate)
    assert made.geometry == CATALOGUE["6205"]
    assert set(made.parents[made.synthetic, 0]) == set(range(4))
    for label in set(made.y):
        speeds = made.rpm[made.synthetic & (made.y == label)]
        assert 1400 <= speeds.min() < 1460 < 2140 < speeds.max() <= 2200
    fine = made.X[made.synthetic & (made.y == "fine")]
    assert spectral_peak_hz(fine) == pytest.approx(RESONANCE_HZ["normal"], rel=0.1)


def test_windows_differ_in_all_but_their_fault_frequency():
    made = augment.simulate("6205", "inner,outer", per_class=20, rpm_range=(1200, 2000))
    for label in ("inner", "outer"):
        own = made[made.y == label]
        expected = ORDERS[label] * own.rpm * (1 + own.changes["speed_error"]) / 60
        found = [
            envelope_peak_hz(x[None], 0.85 * hz, 1.15 * hz) for x, hz in zip(own.X, expected, strict=True)
        ]
        assert np.quantile(np.abs(found / expected - 1), 0.8) < 0.01
        assert np.ptp([spectral_peak_hz(x[None]) for x in own.X]) > 2000


def test_at_exact_speeds_each_class_peaks_at_its_fault_frequency():
    made = augment.simulate("6205", per_class=20, speed_error=0)
    for label in ("inner", "outer", "ball"):
        assert envelope_peak_hz(made.X[made.y == label], 70, 200) == pytest.approx(
            30 * ORDERS[label], rel=0.01
        )


@pytest.mark.parametrize(("rpm", "rate"), [(1800, 12_000), (5, 200)])
def test_only_faults_have_impacts(rpm, rate):
    made = augment.simulate("6205", "outer", per_class=4, rpm_range=(rpm, rpm), rate=rate, window=3000)
    peaks = kurtosis(made.X[:, 0], -1)
    assert peaks[made.y == "normal"].max() < 1 < np.median(peaks[made.y == "outer"])


def test_the_seed_and_every_option_count():
    def made(**options):
        return augment.simulate("6205", "outer", per_class=1, window=1024, **options).X[1].tobytes()

    others = (
        {"seed": 1},
        {"rollers": True},
        {"defect_mm": 1},
        {"defect_deg": 5},
        {"ramp": 900},
        {"speed_error": 0},
        {},
    )
    assert made() == made()
    assert len({made(**options) for options in others}) == len(others)


def test_alone_it_takes_its_settings_from_the_reading_options(run):
    run(
        "simulate --bearing 9,0.3126in,1.537in,0 --faults cage,inner+outer --rpm 600 --rate 2000 "
        "--healthy-label ok --per-class 2 --out out.npz"
    )
    made = augment.load("out.npz")
    assert made.y.tolist() == ["ok", "ok", "cage", "cage", "inner+outer", "inner+outer"]
    assert (made.rate, made.healthy, set(made.rpm), made.synthetic.all()) == (2000, "ok", {600}, True)
    assert made.geometry == pytest.approx(CATALOGUE["6205"])


def test_one_recorded_failure_keeps_its_label_and_lends_its_resonance_to_the_others():
    data = bearings(3, labels=("normal", "inner"))
    data = replace(data, y=np.where(data.y == "inner", "IR_07", data.y))
    made = augment.simulate(real=data, per_class=24)
    assert Counter(made.y.tolist()) == dict.fromkeys(("normal", "IR_07", "outer", "ball"), 24)
    assert made.X[~made.synthetic].tobytes() == data.X.tobytes()
    peaks = np.array([spectral_peak_hz(x[None]) for x in made.X[made.y == "outer"]])
    assert 4 <= (np.abs(peaks / RESONANCE_HZ["inner"] - 1) < 0.1).sum() <= 18


def test_no_real_window_is_dropped_and_channels_keep_their_level(caplog):
    data = healthy(y=None, rpm=None)
    data = replace(data, X=np.concatenate([data.X + 100, np.full_like(data.X, 7.5)], 1))
    made = augment.simulate(faults="inner", healthy=data, per_class=3, rpm_range=(1500, 1600))
    assert Counter(made.y.tolist()) == {"normal": 4, "inner": 3}
    assert "raise `per_class` to 8" in caplog.text
    assert made.X[:, 0].mean(-1) == pytest.approx(100, abs=0.5)
    assert (made.X[:, 1] == 7.5).all()


@pytest.mark.parametrize(
    "text",
    ["SKF 6205-2RS", "9,7.94,39.04", "9, 7.94 mm, 39.04 mm, 0", "9,0.3126,1.537,0in", '9x.3126"x39.04mm'],
)
def test_a_bearing_by_name_or_dimensions(text):
    assert augment.simulate(text, per_class=1).geometry == pytest.approx(CATALOGUE["6205"], rel=1e-4)


def test_other_commands_take_dimensions_too():
    data = replace(bearings(3), bearing="9,7.94,39.04,15")
    assert geometry_of(replace(data, geometry=CATALOGUE["6203"])) == (9, 7.94, 39.04, 15)
    more = augment.generate(data, per_class=4, gate=False)
    assert more.geometry == (9, 7.94, 39.04, 15)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bearing": None}, "not known; pass `bearing`"),
        ({"bearing": "9999"}, "9999 is not in the catalogue.*6205.*9,7.94"),
        ({"bearing": "9,7.94"}, "'9,7.94' cannot be read"),
        ({"bearing": "9,39,7.9,0"}, "39 mm is impossible.*7.9 mm"),
        ({"bearing": (20, 7.94, 39.04, 0)}, "20 elements.*at most 15"),
        ({"bearing": "8.5,7.94,39.04"}, "8.5 elements"),
        ({"bearing": "9,7.94,39.04,120"}, "120 degrees.*0 to 90"),
        ({"defect_mm": 9}, "9 mm wide under an element of 7.94"),
        ({"window": 256}, "256 samples holds 3.5 inner impacts.*`window` 296"),
        ({"rate": 500}, "500 Hz.*1300 Hz or more"),
        ({"speed_error": 3}, "share from 0 to 0.2, not 3"),
        ({"ramp": -20_000}, "would stop the shaft"),
        ({"rpm_range": (0, 100)}, "0 rpm"),
        ({"faults": "inner+seal"}, r"no fault 'inner\+seal'"),
        ({"faults": "unbalance"}, "give that with `healthy`"),
        ({"bearing": None, "faults": "unbalance+inner", "healthy": healthy(bearing=None)}, "pass `bearing`"),
        ({"faults": "unbalance", "healthy": healthy(rpm=np.full(4, 200))}, "0.57 turns.*`window` 3600"),
        ({"faults": "unbalance", "healthy": healthy(rpm=None), "rpm_range": (9e2, 1e3)}, "every.*`rpm`"),
        ({"healthy": healthy(rpm=None)}, "pass `rpm`"),
        ({"healthy": healthy(rate=None)}, "pass `rate`"),
        ({"healthy": healthy(), "real": healthy()}, "not both"),
        ({"real": bearings(2, labels=("inner",))}, "among inner is marked as healthy"),
    ],
)
def test_what_cannot_work_is_named(options, message):
    with pytest.raises(InputError, match=message):
        augment.simulate(**{"bearing": "6205"} | options)
