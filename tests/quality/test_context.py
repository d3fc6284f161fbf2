import numpy as np
import pytest

from augment.data.context import infer_kind
from augment.data.stopped import find_stopped, movement
from augment.signal.bearing import catalogue_geometry, fault_named_by
from tests.machines import RATE, process, vibration


@pytest.mark.parametrize(
    ("name", "orders"),
    [
        ("SKF 6205-2RS", (3.5848, 5.4152, 4.7134)),
        ("6203", (3.0531, 4.9469, 3.9877)),
        ("mfpt", (3.2450, 4.7550, 5.1091)),
        ("LDK UER204", (3.0831, 4.9169, 4.1331)),
    ],
)
def test_fault_orders_match_published_values(name, orders):
    found = catalogue_geometry(name).fault_orders()
    assert (found["outer"], found["inner"], found["ball"]) == pytest.approx(orders, abs=2e-4)


@pytest.mark.parametrize(
    ("label", "fault"), [("inner07", "inner"), ("OR_21", "outer"), ("normal", None), ("inner+outer", None)]
)
def test_labels_name_faults(label, fault):
    assert fault_named_by(label) == fault


def test_the_kind_is_inferred_from_the_signals(rng):
    shaking = vibration("inner", 8, rng)
    cycles = np.sin(np.linspace(0, 40, 1024)) + 0.1 * rng.normal(size=(8, 1, 1024))
    assert infer_kind(shaking, None) == infer_kind(shaking + 9.81, RATE) == "vibration"
    assert infer_kind(process("leak", 8, rng, length=200), None) == infer_kind(cycles, RATE) == "process"


def test_a_stopped_machine_is_told_from_a_quiet_class(rng):
    X = np.r_[vibration("inner", 10, rng), 0.02 * vibration("normal", 10, rng)]
    X[0], X[1] = 3, 1e-4 * X[1]
    rpm = np.where(np.arange(20) == 2, 0, np.nan)
    assert np.flatnonzero(find_stopped(movement(X), np.repeat(["inner", "normal"], 10), rpm)).tolist() == [
        0,
        1,
        2,
    ]
