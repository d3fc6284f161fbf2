"""The gate verifies what a window declares, and does not take its word."""

from dataclasses import replace

import numpy as np
import pytest

import augment
from augment import transforms as t
from augment.data.context import Context
from augment.quality.gate import Gate
from augment.quality.gate.changes import Declared
from tests.machines import bearings, cycles, plant, process

FAULTS = np.arange(10, 20)


def vet(data, X, rpm=None, donors=None, rows=FAULTS, **changes):
    gate = Gate(
        data.X, data.y, Context("vibration" if data.rate else "process", rpm=data.rpm, healthy="normal")
    )
    parents = np.c_[rows, rows if donors is None else donors]
    declared = Declared(parents, {name: np.broadcast_to(value, len(X)) for name, value in changes.items()})
    return gate.vet(X, data.y[rows], data.speeds[rows] if rpm is None else rpm, declared)


def test_only_the_parent_may_be_resembled():
    data = bearings()
    assert vet(data, 1.1 * data.X[FAULTS], scale=1.1).accepted.all()
    assert set(vet(data, 1.1 * data.X[FAULTS]).reason) == {"copy"}
    assert set(vet(data, 1.1 * data.X[FAULTS[::-1]], scale=1.1).reason) == {"copy"}


@pytest.mark.parametrize(("done", "declared"), [(3, 1.1), (1.1, 3), (1 / 3, 3), (3, -3)])
def test_a_scale_must_be_the_one_declared(done, declared):
    data = bearings()
    assert vet(data, done * data.X[FAULTS], scale=done).accepted.all()
    assert set(vet(data, done * data.X[FAULTS], scale=declared).reason) == {"RMS change"}


@pytest.mark.parametrize(
    ("machine", "transform", "understated", "reason"),
    [
        (bearings, t.PathChange(min_rms_db=8, max_rms_db=8), {"path_db": 0.5}, "spectrum change"),
        (bearings, t.Noise(min_snr_db=5, max_snr_db=5), {"snr_db": 50}, "spectrum change"),
        (plant, t.Drift(max_share=12), {"drift": 0.1}, "shape change"),
        (
            lambda: cycles(10, jitter=0.3),
            t.Stretch(min_ratio=1.25, max_ratio=1.25),
            {"stretch": 1.001},
            "shape change",
        ),
    ],
)
def test_a_change_passes_at_its_true_size_and_not_when_understated(
    machine, transform, understated, reason, rng
):
    data = machine()
    X, changes = transform.change(data.X[FAULTS], rng)
    assert (vet(data, X, **changes).reason == reason).mean() <= 0.1
    assert (vet(data, X, **understated).reason == reason).mean() >= 0.7


def test_a_declared_speed_must_show_in_the_impacts(rng):
    data = bearings(length=4096)
    faster, rpm = t.SpeedChange(min_ratio=1.3, max_ratio=1.3)(data.X[FAULTS], rng), 1.3 * data.rpm[FAULTS]
    assert vet(data, faster, rpm, speed_ratio=1.3).accepted.mean() >= 0.8
    assert not vet(data, data.X[FAULTS], rpm, speed_ratio=1.3).accepted.any()


@pytest.mark.parametrize("rows", [FAULTS - 10, FAULTS], ids=["healthy", "faulty"])
def test_no_declaration_lets_white_noise_pass(rows, rng):
    data = bearings()
    noise = data.X[rows].std() * rng.standard_normal(data.X[rows].shape)
    verdicts = vet(data, noise, rows=rows, snr_db=-30, path_db=60, magnitude_warp=9, time_warp=1)
    assert set(verdicts.reason) == {"white noise"}


def test_no_declaration_excuses_lost_impacts(rng):
    data = bearings(length=4096)
    spectrum = np.fft.rfft(data.X[FAULTS])
    smeared = np.fft.irfft(spectrum * np.exp(2j * np.pi * rng.random(spectrum.shape)))
    assert (vet(data, smeared, path_db=20).reason == "unmodulated").mean() >= 0.8


def test_a_change_may_not_cross_into_another_class():
    data = plant()
    healed = t.Severity(healthy=data.X[:10], min_factor=0.05, max_factor=0.05)(data.X[FAULTS])
    assert not vet(data, healed, severity=0.05).accepted.any()


def test_a_move_must_lead_to_the_declared_operating_point(rng):
    data = plant()
    X = np.r_[data.X, process("normal", 10, rng, load=2)]
    data = augment.Windows(X, np.r_[data.y, ["normal"] * 10])
    moved = X[FAULTS] + (X[30:].mean((0, 2)) - X[:10].mean((0, 2)))[:, None] * [[1], [1], [1], [0]]
    assert vet(data, moved, donors=FAULTS + 20, operating_point=1).accepted.mean() >= 0.8
    assert not vet(data, moved, donors=FAULTS - 10, operating_point=1).accepted.any()


def test_the_report_says_how_windows_were_judged_and_shows_measured_scores(rng):
    more = augment.generate(bearings(), per_class=30, seed=0)
    report = augment.quality_report(more)
    assert set(report.verdicts.judged_as) == {"changed copy"}
    assert "60 candidates were judged as changed copies" in " ".join(report.notes)
    assert report.classes[0].figures == []
    X = np.where(more.synthetic[:, None, None], 5 * more.X, more.X)
    figures = {own.name: own for own in augment.quality_report(replace(more, X=X)).classes[0].copy_figures}
    assert figures["RMS change"].synthetic == pytest.approx(np.log(5), abs=0.2)
