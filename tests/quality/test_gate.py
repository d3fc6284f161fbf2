import numpy as np
import pytest
from scipy.signal import lfilter

from augment import Windows, generate
from augment.core.errors import InputError
from augment.data.context import Context
from augment.quality.gate import Gate
from augment.quality.gate.calibration import Limits
from augment.quality.gate.checks import CHECKS
from augment.quality.gate.overlap import overlaps
from augment.signal.bearing import CATALOGUE
from tests.machines import LENGTH, ORDERS, RATE, RPM, bearings, currents, plant, process, vibration

NAMES = [check.name for check in CHECKS]


def gate_for(data, **options):
    kind = "vibration" if data.rate else "process"
    return Gate(data.X, data.y, Context(kind, data.rate, data.rpm, CATALOGUE["6205"]), **options)


def vet(gate, X, label, rpm=RPM):
    return gate.vet(X.astype(np.float32), np.full(len(X), label), np.full(len(X), float(rpm)))


def share_failing(gate, X, label, check):
    scores = gate.limits_of(label, changed=False).normalised(vet(gate, X, label).scores)
    return (scores[:, NAMES.index(check)] > 1).mean()


def held(X, start, stop):
    X = X.copy()
    X[..., start:stop] = X[..., start, None]
    return X


def with_random_phases(X):
    spectrum = np.fft.rfft(X)
    return np.fft.irfft(spectrum * np.exp(2j * np.pi * np.random.default_rng(0).random(spectrum.shape)))


@pytest.fixture(scope="module")
def bearing_gate():
    return gate_for(bearings())


@pytest.fixture(scope="module")
def plant_gate():
    return gate_for(plant())


@pytest.mark.parametrize("machine", [bearings, plant])
@pytest.mark.parametrize(
    ("count", "pass_rate", "low", "high"),
    [(3, 0.95, 0.88, 1), (12, 0.95, 0.9, 1), (300, 0.95, 0.92, 0.98), (100, 0.7, 0.62, 0.78)],
)
def test_unseen_real_windows_pass_at_the_rate_that_is_set(machine, count, pass_rate, low, high):
    unseen = machine(100, seed=99)
    gates = (gate_for(machine(count, seed), pass_rate=pass_rate) for seed in range(3))
    assert low <= np.mean([gate.vet(unseen.X, unseen.y, unseen.speeds).accepted for gate in gates]) <= high


def test_overlapping_windows_do_not_tighten_the_gate(rng):
    recording = vibration("inner", 1, rng, length=8 * LENGTH)[0]
    X = np.lib.stride_tricks.sliding_window_view(recording, LENGTH, -1)[:, :: LENGTH // 16].swapaxes(0, 1)
    gate = Gate(X, np.full(len(X), "inner"), Context("vibration"))
    assert vet(gate, vibration("inner", 200, rng), "inner").accepted.mean() > 0.75


@pytest.mark.parametrize(
    ("check", "spoil"),
    [
        ("TRH", lambda X: X + 0.4 * np.sin(2.9 * np.arange(LENGTH))),
        ("DTW", lambda X: lfilter(np.ones(3) / 3, 1, X)),
        ("K-S", with_random_phases),
        ("envelope", with_random_phases),
        ("no impacts", lambda X: vibration("inner", len(X), np.random.default_rng(1), order=ORDERS["outer"])),
        ("RMS", lambda X: 0.3 * X),
        ("kurtosis", with_random_phases),
        ("indicators", lambda X: X + 0.3 * np.abs(X)),
        ("flatness", lambda X: X + 0.5 * np.random.default_rng(1).standard_normal(X.shape)),
        ("range", lambda X: X + 6),
        ("slew", lambda X: X + 12 * (np.arange(LENGTH) > 500)),
        ("spike", lambda X: X + 15 * (np.arange(LENGTH) == 500)),
        ("stuck", lambda X: held(X, 300, 500)),
        ("clipped", lambda X: np.clip(X, -0.9, 0.9)),
        ("other class", lambda X: vibration("outer", len(X), np.random.default_rng(1))),
    ],
)
def test_each_check_refuses_its_flaw(bearing_gate, rng, check, spoil):
    X = vibration("inner", 30, rng)
    assert share_failing(bearing_gate, X, "inner", check) < 0.15
    assert share_failing(bearing_gate, spoil(X), "inner", check) > 0.9


def test_the_most_specific_reason_is_given(bearing_gate, rng):
    assert set(vet(bearing_gate, held(vibration("inner", 9, rng), 256, 768), "inner").reason) == {"stuck"}


def test_channels_that_no_longer_move_together_are_refused(plant_gate, rng):
    X = process("leak", 20, rng)
    X[:, 1] = X[::-1, 1]
    assert set(vet(plant_gate, X, "leak").reason) == {"relations"}


@pytest.mark.parametrize(
    "disguise",
    [
        lambda X: X,
        lambda X: 1.1 * np.roll(X, 211, -1) + 0.01,
        lambda X: -X[..., ::-1],
        lambda X: X + 0.05 * X[::-1],
    ],
)
def test_copies_are_recognised(bearing_gate, disguise):
    data = bearings()
    assert set(vet(bearing_gate, disguise(data.X[data.y == "inner"]), "inner").reason) == {"copy"}


def test_rules_hold_for_sign_integers_limits_and_nan(rng):
    X = rng.poisson(5, (16, 2, 30)).astype(np.float32)
    gate = Gate(X[:10], np.full(10, "a"), Context("process"), limits=np.array([[-np.inf, np.inf], [0, 20]]))
    X[10, 0, 0], X[11, 0, 0], X[12, 1, 0], X[13, 0, 0] = -1, 2.5, 21, np.nan
    verdicts = gate.vet(X[10:], np.array([*"aaaaba"]), np.full(6, np.nan))
    assert verdicts.reason.tolist() == ["sign", "integer", "limit", "not finite", "unknown class", ""]


def test_a_verdict_does_not_depend_on_the_other_candidates(bearing_gate, rng):
    X = vibration("inner", 12, rng) * np.geomspace(0.5, 1e6, 12)[:, None, None]
    alone = [vet(bearing_gate, window[None], "inner").score.item() for window in X]
    np.testing.assert_allclose(vet(bearing_gate, X, "inner").score, alone, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_verdicts_do_not_depend_on_units(bearing_gate, rng, unit):
    data, X = bearings(), vibration("inner", 20, rng) * np.linspace(0.5, 1.5, 20)[:, None, None]
    rescaled = Gate(data.X * unit, data.y, Context("vibration", RATE, data.rpm, CATALOGUE["6205"]))
    np.testing.assert_allclose(
        vet(rescaled, X * unit, "inner").score, vet(bearing_gate, X, "inner").score, atol=0.01
    )


def test_a_window_is_judged_at_its_own_speed(bearing_gate, rng):
    faster = vibration("outer", 30, rng, rpm=1.15 * RPM)
    assert vet(bearing_gate, faster, "outer").accepted.mean() < 0.1
    assert vet(bearing_gate, faster, "outer", 1.15 * RPM).accepted.mean() >= 0.7


def test_impacts_are_found_when_the_stated_speed_is_off(rng):
    X = vibration("inner", 10, rng, rpm=0.97 * RPM)
    gate = Gate(X, np.full(10, "inner"), Context("vibration", RATE, np.full(10, RPM), CATALOGUE["6205"]))
    assert gate.standards["inner"].reference.impacts.offset == pytest.approx(-0.03, abs=0.005)


def test_impacts_are_not_demanded_where_real_windows_show_none(rng):
    context = Context("vibration", RATE, np.full(10, RPM), CATALOGUE["6205"])
    assert (
        Gate(vibration("normal", 10, rng), np.full(10, "ball"), context).standards["ball"].reference.impacts
        is None
    )


def test_sets_are_refused_for_collapse_and_for_mmd(plant_gate, rng):
    def reason(X):
        return plant_gate.vet_set(X, "leak", np.full(len(X), np.nan)).reason

    X = process("leak", 60, rng)
    assert reason(X) == ""
    assert reason(X[:1] + 0.01 * (X - X.mean(0))) == "collapse"
    assert reason(X + np.array([1.5, 0.075, 0.3, 0])[:, None]) == "MMD"


def test_one_window_a_class_is_too_little_to_calibrate():
    with pytest.raises(InputError, match="no class has two"):
        gate_for(plant(1))


def test_a_limit_that_no_score_can_pass_is_dropped():
    limits = Limits(np.zeros(2), np.array([0.9, 1.2])).below(np.ones(2))
    np.testing.assert_array_equal(limits.highest, [0.9, np.nan])


def test_windows_of_a_steady_tone_are_no_copies_of_each_other():
    gate, unseen = gate_for(currents(10)), currents(50, seed=1)
    assert (gate.vet(unseen.X, unseen.y, unseen.speeds).reason == "copy").mean() < 0.02


def test_an_order_between_channels_is_learned_kept_and_enforced(rng):
    mean = rng.normal(60, 3, (40, 1)) + rng.normal(0, 0.3, (40, 32)).cumsum(1)
    X = np.stack([mean - rng.uniform(0, 1, mean.shape), mean, mean + rng.uniform(0, 1, mean.shape)], 1)
    data = Windows(X, ["normal"] * 40)
    made = generate(data, method="noise", per_class=100, gate=False).X
    assert (np.diff(made, axis=1) >= 0).all()
    crossed = X[:5] + 0.2 * rng.standard_normal((5, 3, 32))
    assert set(
        Gate(X[5:], data.y[5:], Context("process")).vet(crossed, data.y[:5], data.speeds[:5]).reason
    ) == {"order"}


@pytest.mark.parametrize("constant_first_channel", [False, True])
def test_overlaps_are_found_among_coarse_readings(rng, constant_first_channel):
    log, starts = rng.integers(3, size=(2, 400)).astype(float), np.array([0, 30, 65, 200, 200, 320])
    log[0] *= not constant_first_channel
    X = np.array([log[:, start : start + 64] for start in starts])
    np.testing.assert_array_equal(overlaps(X), np.abs(starts[:, None] - starts) <= 56)
