import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import loadmat

import augment
from augment import InputError, Windows
from augment.data import storage, windows
from tests.augment.test_read_tables import seeded
from tests.machines import plant

pytestmark = pytest.mark.usefixtures("run")
formats = pytest.mark.parametrize("name", ["set.npz", "set.csv", "set.parquet", "set.mat"])
AWKWARD = ["007", "NA", "None", "=1+1", "'=a", "-", 'a, "b"; c', "läst 温度", "1.50", "True", "# 1"]


@st.composite
def window_sets(draw):
    n, channels, length = draw(st.integers(1, 4)), draw(st.integers(1, 2)), draw(st.integers(4, 6))
    rng = np.random.default_rng(draw(st.integers(0, 99)))

    def column(values, size=n):
        return st.lists(values, min_size=size, max_size=size)

    texts = st.sampled_from(AWKWARD)
    optional = {
        "y": column(texts) | column(st.integers(-3, 3)),
        "group": column(texts),
        "recording": column(texts | st.just("")),
        "start": column(st.integers(-1, 10**12)),
        "rpm": column(st.floats(0, 1e4) | st.just(np.nan)),
        "synthetic": column(st.booleans()),
        "parents": column(column(st.integers(-1, n - 1), 2)) | st.just(np.empty((n, 0), int)),
        "meta": st.dictionaries(
            st.sampled_from(["oil °C", "label", "=x", "t1"]),
            column(texts) | column(st.floats(-1, 1)) | column(st.booleans()),
        ),
        "changes": st.fixed_dictionaries({"gain": column(st.just(np.nan) | st.floats(0, 2))}),
        "channels": column(texts, channels),
        "units": column(texts | st.just(""), channels),
        "rate": st.floats(0.01, 1e6),
        "geometry": st.just((9, 8, 39, 0)),
        "bearing": st.just("6205"),
        "settings": st.just({"seed": 1, "note": "a,b"}),
    }
    X = rng.normal(size=(n, channels, length)).astype(draw(st.sampled_from(["f4", "f8"])))
    return Windows(X, **draw(st.fixed_dictionaries({}, optional=optional)))


@formats
@settings(seeded, max_examples=25)
@given(data=window_sets())
def test_every_part_survives_every_format(name, data):
    data.save(name)
    copy = augment.load(name)
    np.testing.assert_array_equal(copy.X, data.X, strict=True)
    np.testing.assert_equal(copy.stored().parts, data.stored().parts)


@formats
def test_a_set_is_written_in_batches(name, monkeypatch):
    monkeypatch.setattr(storage, "BATCH_VALUES", 2000)
    plant().save(name)
    np.testing.assert_array_equal(augment.load(name).X, plant().X)


def test_other_programs_find_the_samples_and_run_no_formula():
    data = Windows(plant(1).X, ["=cmd()", "leak", "hot"], channels=plant().channels)
    data.save("set.csv")
    data.save("set.mat")
    table = pd.read_csv("set.csv")
    assert table["label"][0] == "'=cmd()"
    np.testing.assert_array_equal(table["flow@3"].astype("f4"), data.X[:, 1, 3])
    np.testing.assert_array_equal(loadmat("set.mat")["X"], data.X)


@formats
def test_a_full_disk_leaves_the_old_file(name, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    Path(name).write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=name):
        plant(1).save(name)
    assert [path.read_bytes() for path in Path().iterdir()] == [b"old"]


@formats
def test_a_newer_format_version_is_refused(name, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(windows, "FORMAT_VERSION", windows.FORMAT_VERSION + 1)
        plant(1).save(name)
    with pytest.raises(InputError, match="newer than this release"):
        augment.load(name)


def test_a_table_that_lost_rows_is_refused_and_is_read_without_its_description():
    plant().save("set.csv")
    shorter = pd.read_csv("set.csv")[:15]
    with pytest.raises(InputError, match="15 of the 30 windows"):
        augment.load(shorter)
    data = augment.load(shorter.drop(columns="about"))
    np.testing.assert_array_equal(data.X.astype("f4"), plant().X[:15])
    assert data.channel_names == plant().channel_names
