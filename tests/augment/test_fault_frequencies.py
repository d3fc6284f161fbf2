"""The evidence for each fault frequency in single windows, on impacts whose rate is known."""

import numpy as np
import pytest
from scipy.signal import lfilter

from augment.models.diagnosis.fault_frequencies import SEARCHES
from augment.signal.bearing import CATALOGUE
from augment.signal.fault_frequencies import FAULTS, line_strengths

BEARING, LENGTH, TURNS = CATALOGUE["6205"], 4096, 10
CYCLES = {fault: order * TURNS for fault, order in BEARING.fault_orders().items()}


def strengths(X, version=2):
    """In units of the strength at which a peak counts."""
    how, clear, _ = SEARCHES[version]
    return line_strengths(X.astype(np.float32), np.full(len(X), TURNS), BEARING, how) / clear


def impacts(cycles):
    train = np.diff(np.floor(np.arange(LENGTH + 1) * cycles / LENGTH))
    return lfilter([1], [1, 0, 0.8], train)


@pytest.mark.parametrize("fault", FAULTS)
def test_impacts_are_found_at_their_own_frequency_when_the_speed_is_off(fault, rng):
    found = strengths(5 * impacts(1.02 * CYCLES[fault]) + rng.normal(size=(20, 1, LENGTH))).mean(0)
    assert found[FAULTS.index(fault)] > 1 > np.sort(found)[-2]


def test_noise_and_dead_channels_show_nothing(rng):
    X = rng.normal(size=(100, 2, LENGTH)) * [[1], [0]]
    assert strengths(X).max() < 1


def test_tones_that_beat_at_a_fault_frequency_are_not_impacts(rng):
    cycles = np.add.outer([300, 700, 1200, 1700], CYCLES["outer"] * np.arange(4)).ravel()
    phases = np.outer(cycles, np.arange(LENGTH) / LENGTH) + rng.random((20, 1, len(cycles), 1))
    X = 0.5 * np.sin(2 * np.pi * phases).sum(2) + rng.normal(size=(20, 1, LENGTH))
    assert strengths(X)[:, 0].mean() < 1 < strengths(X, version=1)[:, 0].mean()
