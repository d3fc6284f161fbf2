"""`simulate --faults unbalance`, on a made-up rotor whose shaft-speed component is known."""

from dataclasses import replace

import numpy as np
import pytest

import augment
from tests.machines import ORDERS, envelope_peak_hz

RATE, LENGTH, RPM = 12_000, 4096, 1500
TIME = np.arange(LENGTH) / RATE
# A horizontal sensor, a vertical one a quarter of a turn behind it, and one that is dead.
RESPONSE = np.array([0.2, -0.1j, 0])


def rotor(count=6, true_rpm=RPM, size=1.0, label="normal"):
    rng = np.random.default_rng(0)
    shaft = np.exp(2j * np.pi * (true_rpm / 60 * TIME + rng.random((count, 1, 1))))
    X = (size * RESPONSE[:, None] * shaft).real + rng.normal(0, 0.05, (count, 3, LENGTH))
    X[:, 2] = 7.5
    return augment.Windows(X, np.full(count, label), rate=RATE, rpm=np.full(count, RPM))


def at_shaft_speed(made, label):
    """The complex amplitudes of one class's simulated windows, and those windows."""
    own = made[made.synthetic & (made.y == label)]
    hz = own.rpm * (1 + own.changes["speed_error"]) / 60
    probe = np.hanning(LENGTH) * np.exp(-2j * np.pi * hz[:, None, None] * TIME)
    return 4 * (own.X * probe).mean(-1), own


def test_it_needs_no_bearing_and_is_sized_from_the_healthy_rotor(run):
    rotor().save("healthy.npz")
    shown = run("simulate --healthy healthy.npz --faults unbalance --per-class 60 --out out.npz").stdout
    assert "Bearing" not in shown
    assert "1.0000" in shown
    made = augment.load("out.npz")
    assert made.X[~made.synthetic].tobytes() == rotor().X.tobytes()
    assert (made.X[:, 2] == 7.5).all()
    healthy, faulty = (
        np.abs(at_shaft_speed(made, label)[0][:, 0]) / 0.2 for label in ("normal", "unbalance")
    )
    assert np.median(healthy) == pytest.approx(0.9, abs=0.2)
    assert healthy.max() < np.quantile(faulty, 0.1) < 5 < 20 < faulty.max()


def test_it_grows_with_the_square_of_speed_and_channels_keep_their_phase():
    made = augment.simulate(faults="unbalance", healthy=rotor(), per_class=100, rpm_range=(750, 3000))
    amplitudes, own = at_shaft_speed(made, "unbalance")
    per_unbalance = np.abs(amplitudes[:, 0]) / own.changes["unbalance_ratio"]
    exponent, intercept = np.polyfit(np.log(own.rpm / RPM), np.log(per_unbalance), 1)
    assert (exponent, np.exp(intercept)) == pytest.approx((2, 0.2), rel=0.08)
    assert np.mean(amplitudes[:, 1] / amplitudes[:, 0]) == pytest.approx(-0.5j, abs=0.06)


def test_the_healthy_component_is_found_when_the_stated_speed_is_off():
    long = replace(rotor(true_rpm=4 * RPM * 0.975), rpm=np.full(6, 4 * RPM))
    amplitudes, own = at_shaft_speed(
        augment.simulate(faults="unbalance", healthy=long, per_class=40), "unbalance"
    )
    assert np.median(np.abs(amplitudes[:, 0]) / own.changes["unbalance_ratio"]) == pytest.approx(
        0.2, rel=0.15
    )


def test_it_combines_with_a_bearing_fault():
    made = augment.simulate("6205", "outer,unbalance+outer", healthy=rotor(), per_class=12, speed_error=0)
    (alone, _), (both, own) = (at_shaft_speed(made, label) for label in ("outer", "unbalance+outer"))
    assert np.median(np.abs(both[:, 0])) > 4 * np.median(np.abs(alone[:, 0]))
    assert envelope_peak_hz(np.diff(own.X[:, :1]), 70, 200) == pytest.approx(
        ORDERS["outer"] * RPM / 60, rel=0.02
    )


def test_recorded_unbalance_keeps_its_label_and_is_not_fitted_as_a_bearing():
    X = np.concatenate([rotor().X, rotor(2, size=9).X])
    data = augment.Windows(X, ["normal"] * 6 + ["imbalance"] * 2, rate=RATE, rpm=np.full(8, RPM))
    made = augment.simulate(faults="unbalance", real=data, per_class=12)
    assert set(made.y) == {"normal", "imbalance"}
    assert at_shaft_speed(made, "imbalance")[1].changes["unbalance_ratio"].min() >= 2.5
