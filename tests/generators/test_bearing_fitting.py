"""`generate --method simulator`, on made-up machines that the simulator had no part in."""

from dataclasses import replace

import numpy as np
import pytest

import augment
from augment import InputError
from tests.machines import ORDERS, RESONANCE_HZ, RPM, bearings, envelope_peak_hz, plant, spectral_peak_hz


def test_it_finds_the_defect_the_true_speed_and_the_resonance(caplog):
    caplog.set_level("INFO")
    data = bearings(4, labels=("normal", "outer"), rpm=0.96 * RPM, length=2048)
    data = replace(data, y=np.where(data.y == "outer", "broken", data.y), rpm=RPM)
    more = augment.generate(data, method="simulator", per_class=16, rpm_range=(2400, 2400), gate=False)
    made = more[more.synthetic & (more.y == "broken")]
    assert "simulated as outer" in caplog.text
    assert made.rpm == pytest.approx(2400)
    assert envelope_peak_hz(made.X) == pytest.approx(ORDERS["outer"] * 0.96 * 2400 / 60, rel=0.01)
    assert spectral_peak_hz(made.X) == pytest.approx(RESONANCE_HZ["outer"], rel=0.03)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (plant(), "not process data"),
        (replace(bearings(3), bearing=None), "needs `bearing`"),
        (replace(bearings(3), rpm=None), "pass `rate` and `rpm`"),
    ],
)
def test_it_says_what_it_needs(data, message):
    with pytest.raises(InputError, match=message):
        augment.generate(data, method="simulator", per_class=12, gate=False)
