import pickle
from dataclasses import replace

import numpy as np
import pytest

import augment
from augment import InputError, Windows
from augment.data import storage
from tests.machines import bearings


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Windows(np.full((2, 9), np.nan)), "window 0 holds NaN"),
        (lambda: Windows(np.zeros((0, 9))), "empty"),
        (lambda: Windows(np.zeros((5, 1024, 3))), r"transpose\(0, 2, 1\)"),
        (lambda: Windows([[1, 2, 3, 4], [1, 2]]), "differ in length"),
        (lambda: Windows(np.zeros((2, 9)), ["a"] * 3), "one value per window"),
        (lambda: Windows(np.zeros((2, 9)), ["a", " "]), "window 1 has the label"),
        (lambda: Windows(np.zeros((2, 9)), rate=0), "above 0"),
    ],
)
def test_bad_input_is_explained(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_windows_cannot_be_changed_from_outside():
    X = np.zeros((2, 9))
    data = Windows(X)
    X += 1
    assert not data.X.any()
    with pytest.raises(ValueError, match="read-only"):
        data.X[0] = 1


def test_every_part_survives_saving_and_pickling(tmp_path):
    data = replace(
        bearings(2),
        meta={"läst": np.arange(6)},
        group=list("aabbcc"),
        units=["g"],
        healthy="normal",
        geometry=(9, 8, 39, 0),
        settings={"seed": 1},
    )
    data.save(tmp_path / "set.npz")
    for copy in (augment.load(tmp_path / "set.npz"), pickle.loads(pickle.dumps(data))):
        np.testing.assert_equal(
            vars(copy) | {"meta": dict(copy.meta)}, vars(data) | {"meta": dict(data.meta)}
        )
    assert dict(np.load(tmp_path / "set.npz"))["format_version"] == 2


def test_a_large_set_stays_on_disk(tmp_path, monkeypatch):
    data = bearings()
    data.save(tmp_path / "set.npz")
    monkeypatch.setattr(storage, "IN_MEMORY_BYTES", 1000)
    mapped = augment.load(tmp_path / "set.npz")
    assert isinstance(mapped.X, np.memmap)
    assert isinstance(mapped[5:].X, np.memmap)
    np.testing.assert_array_equal(mapped[5:].X, data.X[5:])


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"format_version": 99}, "newer"),
        ({"y": np.array([{}, {}])}, "Python objects"),
        ({"X": np.array([["a"]])}, "real numbers"),
    ],
)
def test_archives_that_cannot_be_used_are_named(tmp_path, parts, message):
    np.savez(tmp_path / "bad.npz", **{"X": np.zeros((2, 9))} | parts)
    with pytest.raises(InputError, match=f"bad.npz.*{message}"):
        augment.load(tmp_path / "bad.npz")


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch, failure):
    def fail_midway(file, **parts):
        file.write(b"half")
        raise failure

    (tmp_path / "set.npz").write_bytes(b"old")
    monkeypatch.setattr(np, "savez", fail_midway)
    with pytest.raises(type(failure)):
        bearings(1).save(tmp_path / "set.npz")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_split_keeps_groups_apart_and_every_class_on_both_sides():
    train, test = replace(bearings(8), group=np.arange(24) // 2).split()
    assert not set(train.group) & set(test.group)
    assert set(train.y) == set(test.y) == {"normal", "inner", "outer"}


def test_a_split_drops_windows_that_overlap_or_descend_from_the_test():
    data = Windows(
        np.arange(6)[:, None] + np.zeros(10),
        group=list("aabbbb"),
        recording=["r"] * 4 + [""] * 2,
        start=[0, 5, 10, 15, -1, -1],
        synthetic=[0, 0, 0, 0, 1, 1],
        parents=[[-1, -1]] * 4 + [[3, 0], [3, -1]],
    )
    train, test = data.split(hold_out=["a"])
    assert (train.X[:, 0, 0].tolist(), test.X[:, 0, 0].tolist()) == ([3, 5], [0, 1])
    assert train.parents.tolist() == [[-1, -1], [0, -1]]


@pytest.mark.parametrize(
    ("classes", "channels", "cause"), [(257, 1, "257 classes"), (2, 1025, "1,025 channels")]
)
@pytest.mark.parametrize("work", [augment.generate, augment.Diagnoser(generator=None).fit, augment.evaluate])
def test_too_many_classes_or_channels_are_refused_with_the_limit(classes, channels, cause, work, rng):
    X = rng.normal(size=(4 * classes, channels, 8))
    with pytest.raises(InputError, match=f"{cause}, and the limit is"):
        work(Windows(X, np.arange(len(X)) // 4, channels=np.arange(channels)))
