import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import augment
from tests.machines import bearings, plant


def spoiled(change):
    data = bearings()
    X = np.concatenate([data.X, bearings(seed=1).X], 1)
    change(X)
    return replace(data, X=X)


def test_sound_data_shows_no_trouble():
    found = augment.inspect(spoiled(lambda X: None))
    assert found.troubles == []
    assert [(own.label, own.real) for own in found.classes] == [("inner", 10), ("normal", 10), ("outer", 10)]


@pytest.mark.parametrize(
    ("change", "sign"),
    [
        (lambda X: np.clip(X[10:20, 1], -1, 1, out=X[10:20, 1]), "Clipping: channel 1 .* of inner;"),
        (lambda X: X[:, 1].fill(3), "Dead channels: 1 never"),
        (lambda X: X[20:25, 0].fill(0), "Dead channel: 0 is flat in 5 windows of outer"),
        (lambda X: np.copyto(X[1], X[0]), "Duplicates: .* 1 window of normal"),
        (lambda X: np.copyto(X[10], X[0]), "across classes: inner, normal"),
        (lambda X: np.copyto(X[:, 1], X[:, 0]), "Duplicate channels: 1 is the same as 0"),
        (
            lambda X: np.copyto(X[20:], 10 * bearings(20, 2, ["normal"]).X.reshape(10, 2, -1)),
            "outer looks like normal times (9|10)",
        ),
        (lambda X: X[3].fill(0), "Stopped machine: .* 1 window of normal"),
    ],
)
def test_each_sign_of_trouble_is_found(change, sign):
    assert re.search(sign, "\n".join(augment.inspect(spoiled(change)).troubles))


def test_the_command_counts_and_draws(run):
    plant().save("plant.npz")
    result = run("inspect plant.npz")
    assert ["leak", "10", "0"] in map(str.split, result.stdout.splitlines())
    assert "Kind of data: process" in result.stdout
    assert Path("inspect.png").read_bytes().startswith(b"\x89PNG")


def test_one_unlabelled_recording_can_be_inspected(run):
    np.save("one", bearings().X[0, 0])
    assert "unlabelled" in run("inspect one.npy --rate 12000").stdout
