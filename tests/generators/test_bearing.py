"""The physics of the bearing model. Spectra are measured apart from the code under test."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import hilbert

from augment.generators.bearing.housing import Housing
from augment.generators.bearing.machine import Defect, Machine
from augment.generators.bearing.model import Run
from augment.signal.bearing import CATALOGUE, Geometry
from benchmarks.bearing_reference import reference_acceleration

RATE, RPM = 12_000, 1500
BEARING = CATALOGUE["6205"]
ORDERS = BEARING.fault_orders()
HOUSING = Housing(np.array([0.25]), np.array([0.05]), np.array([50.0]))


def machine(*kinds, geometry=BEARING, **options):
    width = geometry.element_diameter_mm / 16
    return Machine(geometry=geometry, defects=tuple(Defect(kind, width) for kind in kinds), **options)


def run_of(machine, length, *, rpm=RPM, rate=RATE, ramp=0.0):
    return Run.draw(machine, rpm, rate, length, np.random.default_rng(0), ramp)


def measured(machine, turns=60, *, rpm=RPM, rate=RATE, ramp=0.0):
    length = int(turns * 60 / rpm * rate)
    return HOUSING.response(run_of(machine, length, rpm=rpm, rate=rate, ramp=ramp).acceleration())


def peak(signal, order, tolerance=0.06, turns_a_sample=RPM / 60 / RATE):
    """The order of the envelope's strongest line near `order`, and its height over the envelope's mean."""
    envelope, size = np.abs(hilbert(signal)), 8 * len(signal)
    taper = np.hanning(len(signal))
    spectrum = np.abs(np.fft.rfft((envelope / envelope.mean() - 1) * taper, size)) / taper.sum()
    orders = np.fft.rfftfreq(size, turns_a_sample)
    best = np.argmax(spectrum * (np.abs(orders / order - 1) < tolerance))
    return orders[best], spectrum[best]


def difference(signal, truth):
    return np.linalg.norm(signal - truth) / np.linalg.norm(truth)


@pytest.mark.parametrize("kind", ORDERS)
@pytest.mark.parametrize("name", CATALOGUE)
def test_the_envelope_peaks_where_theory_says(name, kind):
    order = CATALOGUE[name].fault_orders()[kind]
    found, height = peak(measured(machine(kind, geometry=CATALOGUE[name])), order)
    assert found == pytest.approx(order, rel=0.01)
    assert height > 0.2


@pytest.mark.parametrize(
    ("geometry", "rollers", "rpm", "rate"),
    [
        (BEARING, False, 5, 200),
        (BEARING, True, 900, 7777.7),
        (BEARING, False, 12_000, 96_000),
        (Geometry(24, 60, 700, 10), True, 15, 1000),
    ],
)
def test_rollers_sizes_speeds_and_rates(geometry, rollers, rpm, rate):
    signal = measured(machine("outer", geometry=geometry, rollers=rollers), 5, rpm=rpm, rate=rate)
    order = geometry.fault_orders()["outer"]
    found, height = peak(signal, order, 0.3, rpm / 60 / rate)
    assert found == pytest.approx(order, rel=0.01)
    assert height > 0.2


@pytest.mark.parametrize(("kind", "spacing"), [("inner", 1), ("ball", ORDERS["cage"])])
def test_a_defect_that_moves_through_the_load_has_sidebands(kind, spacing):
    signal = measured(machine(kind, slip=0.003))
    for side in (-spacing, spacing):
        found, height = peak(signal, ORDERS[kind] + side, 0.03)
        assert found == pytest.approx(ORDERS[kind] + side, rel=0.01)
        assert height > 5 * peak(signal, ORDERS[kind] + side / 2, 0.005)[1]


def test_an_outer_defect_has_none_and_is_silent_away_from_the_load():
    loaded = measured(machine("outer", unbalance=0))
    assert peak(loaded, ORDERS["outer"] + 1)[1] < 0.05 * peak(loaded, ORDERS["outer"])[1]
    unloaded = measured(replace(machine(), defects=(Defect("outer", 0.5, position_deg=180),)))
    assert unloaded.std() < 0.02 * loaded.std()


def test_combined_defects_show_both_lines():
    both = measured(machine("inner", "outer"))
    for kind, other in (("inner", "outer"), ("outer", "inner")):
        assert peak(both, ORDERS[kind], 0.01)[1] > 4 * peak(measured(machine(other)), ORDERS[kind], 0.01)[1]


def test_a_healthy_bearing_has_no_impacts_and_a_wider_defect_strikes_harder():
    healthy, narrow, wide = (
        np.abs(measured(replace(machine(), defects=defects), 10)).max()
        for defects in ((), (Defect("outer", 0.2),), (Defect("outer", 0.6),))
    )
    assert 10 * healthy < narrow < wide / 2


def test_impacts_follow_a_ramp():
    signal = measured(machine("outer", slip=0.002), ramp=400)  # 2.4 s, so 1,020 to 1,980 rpm
    for start in (0, len(signal) - 2400):
        rpm = RPM + 400 * ((start + 1200 - len(signal) / 2) / RATE)
        assert peak(signal[start:][:2400], ORDERS["outer"] * rpm / RPM, 0.3)[0] == pytest.approx(
            ORDERS["outer"] * rpm / RPM, rel=0.02
        )


def test_slip_blurs_the_high_harmonics():
    steady, slipping = (peak(measured(machine("outer", slip=s)), 4 * ORDERS["outer"])[1] for s in (0, 0.02))
    assert slipping < 0.7 * steady


@pytest.mark.parametrize("kinds", [(), ("outer",), ("inner",), ("ball",), ("cage",)])
def test_halving_the_step_changes_little(kinds):
    run = run_of(machine(*kinds), 4096)
    assert 0 < difference(run.acceleration(), replace(run, substeps=2 * run.substeps).acceleration()) < 0.005


@pytest.mark.parametrize("rollers", [False, True])
def test_a_short_run_agrees_with_solve_ivp(rollers):
    options = {"rollers": rollers, "sensor_deg": 30, "breathing": 0.3, "scatter_um": 0.5, "clearance_um": -2}
    run = run_of(machine("inner", "outer", "ball", **options), 240, ramp=500)
    assert difference(run.acceleration(), reference_acceleration(run, 1e-5, substeps=16)) < 0.01


def test_what_is_too_fast_for_the_rate_does_not_fold_back():
    # Without slip the signal is harmonics of one frequency, so an alias shows as power between them.
    rate, seconds = 1000, 8
    signal = run_of(machine("outer", slip=0, unbalance=0), seconds * rate, rate=rate).acceleration()
    power = np.abs(np.fft.rfft(signal * np.blackman(len(signal)))) ** 2
    harmonic = np.fft.rfftfreq(len(signal), 1 / rate) / (ORDERS["outer"] * RPM / 60)
    assert power[np.abs(harmonic - harmonic.round()) > 0.02].sum() < 1e-4 * power.sum()
