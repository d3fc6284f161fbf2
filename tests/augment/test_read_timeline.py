from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import augment
from augment import InputError
from augment.io.loading import load_like

pytestmark = pytest.mark.usefixtures("run")
NOON = pd.Timestamp("2024-03-05 12:00").timestamp()


def snapshots(*names):
    for name in names:
        Path(name).parent.mkdir(exist_ok=True, parents=True)
        with Path(name).open("wb") as file:
            np.save(file, np.arange(20.0))


@pytest.mark.parametrize("suffix", ["npz", "csv", "mat"])
def test_times_count_pauses_and_dropped_rows_and_are_saved(suffix):
    times = pd.date_range("2024-03-05 12:00", periods=60, freq="s")
    frame = pd.DataFrame({"time": times, "a": np.arange(60) / 2}).drop([3, *range(20, 50)])
    augment.load(frame, window=10).save(f"set.{suffix}")
    data = augment.load(f"set.{suffix}")
    assert (data.dated, (data.time - NOON).tolist()) == (True, [0, 10, 50])


def test_a_clock_that_starts_again_gives_its_own_seconds():
    frame = pd.DataFrame({"run": np.repeat([1, 2], 20), "time": np.r_[5:25, :20], "a": np.arange(40) / 2})
    data = augment.load(frame, window=10)
    assert (data.dated, data.time.tolist()) == (False, [5, 15, 0, 10])
    assert augment.load(np.zeros(20), window=10).time is None


@pytest.mark.parametrize("form", ["%Y.%m.%d.%H.%M.%S", "%Y%m%dT%H%M%SZ", "%Y-%m-%d %H-%M", "%Y%m%d_%H%M%S"])
def test_a_folder_is_ordered_by_the_times_in_its_names(form):
    moments = pd.date_range("2024-03-05 12:00", periods=2, freq="h").strftime(form)
    snapshots(f"pump/b_{moments[0]}.npy", f"pump/a_{moments[1]}.npy")
    data = augment.load("pump", rate=10, window=10, hop=10, remaining_life=True)
    assert (data.dated, (data.time - NOON).tolist()) == (True, [0, 1, 3600, 3601])
    np.testing.assert_allclose(data.value, [3601, 3600, 1, 0], atol=1e-5)
    assert set(data.group) == {"pump"}


def test_each_group_of_a_manifest_is_one_life():
    snapshots("a.npy", "b.npy", "c.npy", "d.npy")
    Path("m.csv").write_text("path,group,time\na.npy,x,500\nb.npy,x,100\nc.npy,y,0\nd.npy,y,50\n")
    data = augment.load("m.csv", rate=10, window=20, remaining_life=True)
    assert (data.dated, data.time.tolist()) == (False, [100, 500, 0, 50])
    np.testing.assert_allclose(data.value, [400, 0, 50, 0], atol=1e-9)


def test_two_machines_in_one_folder_are_not_one_life():
    snapshots(*(f"all/{machine}_2024-03-0{day}.npy" for machine in "ab" for day in (1, 2)))
    with pytest.raises(InputError, match="give each machine a folder"):
        augment.load("all", rate=10, window=20, remaining_life=True)


@pytest.mark.parametrize("cell", ["", "Bad Input", "NaN"])
@pytest.mark.parametrize("dead", [["a"], ["a", "b"]])
def test_windows_with_missing_values_can_be_kept(cell, dead, rng):
    Path("logs").mkdir()
    for day in (1, 2):
        times = pd.date_range(f"2024-03-0{day}", periods=20, freq="s")
        frame = pd.DataFrame({"time": times, "a": rng.normal(size=20), "b": rng.normal(size=20)})
        frame.assign(**dict.fromkeys(dead * (day == 2), cell)).to_csv(f"logs/{day}.csv", index=False)
    data = load_like("logs", 10, 1, keep_missing=True)
    assert np.isnan(data.X).all(-1).sum(1).tolist() == [0, 0, len(dead), len(dead)]
    alone = load_like("logs/2.csv", 10, 1, keep_missing=True, expected_channels=("a", "b"))
    np.testing.assert_array_equal(alone.X, data.X[2:])
    with pytest.raises(InputError, match=r"2\.csv"):
        augment.load("logs", window=10)
