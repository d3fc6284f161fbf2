"""The default recipe varies what the real windows show may vary, and keeps the rest."""

from dataclasses import replace

import numpy as np
import pytest

import augment
from augment import Windows
from augment.generators.recipes.variation import severity_factors
from augment.signal.harmonics import harmonic_sum, harmonic_waves
from tests.machines import LENGTH, RATE, RPM, bearings, currents, cycles, plant, process, vibration


def made_from(data, **options):
    more = augment.generate(data, per_class=len(data) + 40, **options)
    return more[more.synthetic]


def amplitude_at(X, cycles_a_sample):
    waves = np.exp(-2j * np.pi * np.reshape(cycles_a_sample, (-1, 1)) * np.arange(X.shape[-1]))
    return np.abs((X[:, 0] * waves * np.hanning(X.shape[-1])).mean(-1)) * 4


def rms_exponent(made):
    return np.polyfit(np.log(made.rpm), np.log(made.X.std((1, 2))), 1)[0]


@pytest.mark.parametrize("options", [{}, {"rpm_range": (1000, 2000)}])
def test_the_mains_frequency_and_the_balance_of_phases_are_kept(options):
    made = made_from(replace(currents(), rpm=1470), **options)
    healthy, short = made.X[made.y == "normal"], made.X[made.y == "short"]
    np.testing.assert_allclose(amplitude_at(healthy, 0.05), 10, rtol=0.02)
    assert healthy.sum(1).std() < 0.02 * healthy.std()
    assert healthy[:, 0, 0].std() > 6
    assert np.quantile(short[:, 0].std(-1) / short[:, 1].std(-1), 0.05) < 1.2
    assert "50 Hz" in made.settings["recipe"][0]


def test_an_unbalance_follows_the_shaft_and_grows_with_its_square(rng):
    X = vibration("normal", 6, rng, length=4096)
    X = X + 0.3 * np.sin(2 * np.pi * (RPM / 60 / RATE * np.arange(4096) + rng.random((6, 1, 1))))
    made = made_from(
        Windows(X, ["unbalance"] * 6, rate=RATE, rpm=RPM), rpm_range=(1200, 2700), method="speed"
    )
    np.testing.assert_allclose(
        amplitude_at(made.X, made.rpm / 60 / RATE), 0.3 * (made.rpm / RPM) ** 2, rtol=0.25
    )


def test_rms_follows_speed_as_the_recordings_show(rng):
    rpm = np.repeat([1200, 2400], 6)
    X = vibration("normal", 12, rng) * (rpm[:, None, None] / 500) ** 2.5
    made = made_from(Windows(X, ["normal"] * 12, rate=RATE, rpm=rpm), rpm_range=(600, 4800))
    assert rms_exponent(made) == pytest.approx(2.5, abs=0.3)


def test_standardised_vibration_stays_standardised():
    data = bearings()
    made = made_from(replace(data, X=data.X / data.X.std(-1, keepdims=True)), rpm_range=(1200, 2700))
    np.testing.assert_allclose(made.X.std(-1), 1, atol=0.03)
    assert rms_exponent(made_from(replace(data, X=10 * data.X), rpm_range=(1200, 2700))) > 0.8


def test_rms_is_varied_less_where_it_alone_carries_the_fault(rng):
    X = vibration("normal", 20, rng, length=4 * LENGTH) * np.repeat([10, 14], 10)[:, None, None]
    made = made_from(Windows(X, np.repeat(["normal", "worn"], 10), rate=RATE))
    normal, worn = (made.X[made.y == label].std(-1) for label in ("normal", "worn"))
    assert np.quantile(normal, 0.9) < np.quantile(worn, 0.1)


@pytest.mark.parametrize(("jitter", "least", "most"), [(0.1, 0, 0.7), (4, 1, 4)])
def test_timing_varies_as_far_as_real_timing_does_and_cycles_stay_standardised(jitter, least, most):
    more = augment.generate(cycles(jitter=jitter), per_class=80)
    made, peaks = more.synthetic, more.X[:, 0, :60].argmax(-1)
    assert least <= np.std(peaks[made] - peaks[more.parents[made, 0]]) <= most
    np.testing.assert_allclose([more.X.mean(-1), more.X.std(-1) - 1], 0, atol=1e-5)


def test_severity_stops_short_of_a_worse_form_of_the_same_fault(rng):
    def spread_of_leaks(data):
        made = made_from(data, gate=False)
        return np.log(made.changes["severity"][made.y == "leak"]).std()

    data, worse = (
        plant(labels=("normal", "leak")),
        process("leak", 10, rng) - np.array([3, 0.15, 0, 0])[:, None],
    )
    both = Windows(np.r_[data.X, worse], np.r_[data.y, ["burst"] * 10])
    assert spread_of_leaks(both) < 0.5 * spread_of_leaks(data)


def test_the_choices_are_printed(run):
    bearings().save("real.npz")
    assert "classes lie" in " ".join(run("generate real.npz --per-class 15 --out more.npz").stderr.split())


def test_faults_of_one_size_in_nearby_directions_are_not_one_fault_at_two_severities():
    residuals, y = np.repeat([[1, 1, 0.2], [0.2, 1, 1.02]], 3, 0), np.repeat(["a", "b"], 3)
    assert severity_factors(residuals, y, 1.5) == {"a": 1.5, "b": 1.5}


@pytest.mark.parametrize("length", [64, 1000])
def test_harmonics_that_are_summed_by_blocks_are_those_summed_by_samples(rng, length):
    weights, frequency, phase = rng.normal(size=(3, 2, 8)), np.array([0.003, 0.05, 0.2]), rng.random(3)
    waves = harmonic_waves(frequency, 4, np.arange(length) + (phase / frequency)[:, None])
    np.testing.assert_allclose(harmonic_sum(weights, frequency, phase, length), weights @ waves, atol=1e-4)
