from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import augment
from augment import InputError
from augment.data import storage
from augment.io.loading import read

pytestmark = pytest.mark.usefixtures("run")


def manifest(*lines, **options):
    Path("manifest.csv").write_text("\n".join(lines) + "\n")
    return augment.load("manifest.csv", **options)


def test_dropped_samples_are_interpolated_and_states_are_held(caplog):
    time = np.delete(np.arange(100.0), [10, 11, 50])
    data = augment.load(
        pd.DataFrame({"time": time, "level": time / 2, "gear": 1 + 2 * (time > 50)}), window=100
    )
    np.testing.assert_allclose(data.X[0], [np.arange(100) / 2, 1 + 2 * (np.arange(100) > 50)])
    assert "interpolated 3 dropped samples" in caplog.text


def test_jitter_is_interpolated_on_a_slow_clock_but_leaves_fast_samples_alone(rng, caplog):
    ticks = np.arange(400) + np.r_[0, rng.uniform(-0.2, 0.2, 398), 0]
    frame = pd.DataFrame({"time": ticks / 10, "level": ticks})
    slow = augment.load(frame, window=400)
    np.testing.assert_allclose(slow.X[0, 0], np.arange(400))
    assert (slow.rate, "jittered samples" in caplog.text) == (10, True)
    np.testing.assert_array_equal(augment.load(frame.assign(time=ticks / 1e4), window=400).X[0, 0], ticks)


@pytest.mark.parametrize(("rate", "digits"), [(12_000, 3), (800, 3), (1200, 3), (25_600, 5), (12_000, 4)])
def test_times_rounded_to_coarse_ticks_still_give_the_rate(rate, digits, rng):
    samples = rng.normal(size=20_000)
    data = augment.load(
        pd.DataFrame({"time": (np.arange(20_000) / rate).round(digits), "a": samples}), window=100
    )
    assert data.rate == rate
    np.testing.assert_array_equal(data.X.ravel(), samples)


@pytest.mark.parametrize("restart", [1e6, 0])
def test_no_window_crosses_a_pause_or_a_restart(restart):
    frame = pd.DataFrame({"time": np.r_[np.arange(25), restart + np.arange(25)], "a": np.arange(50) / 2})
    assert (2 * augment.load(frame, window=10).X[:, 0, 0]).tolist() == [0, 10, 25, 35]


def test_a_slower_column_is_aligned_to_the_fastest(caplog):
    time = np.arange(101) / 10
    frame = pd.DataFrame(
        {"time": time, "slow": np.where(np.arange(101) % 10, np.nan, time / 4), "fast": time}
    )
    np.testing.assert_allclose(augment.load(frame, window=101).X[0], [time / 4, time])
    assert "to the fastest clock, 10 Hz" in caplog.text


def test_each_channel_follows_the_time_column_to_its_left():
    slow, fast = pd.Series(np.arange(11) + 0.0), pd.Series(np.arange(101) / 10)
    frame = pd.DataFrame({"time 1": slow, "slow": slow / 4, "time 2": fast, "fast": fast / 2})
    np.testing.assert_allclose(augment.load(frame, window=101).X[0], [fast / 4, fast / 2])
    with pytest.raises(InputError, match="`time_column`"):
        augment.load(frame.assign(label="leak"))


def test_events_are_cut_padded_or_named(caplog):
    samples = np.arange(1000.0)
    samples[805] = np.nan
    np.save("log", samples)
    rows = ["0,30,normal", "50,51,knock", "80,81,knock"]
    data = manifest("start,end,label,path,rate", *(f"{row},log.npy,10" for row in rows), window=100)
    assert data.start.tolist() == data.X[:, 0, 0].tolist() == [0, 100, 200, 455]
    assert data.y.tolist() == ["normal"] * 3 + ["knock"]
    assert "dropped the event 'knock' at 80" in caplog.text
    rest = read("manifest.csv", window=100).unlabelled()
    assert (rest.y, rest.start.tolist()) == (None, [300, 400, 510, 610, 810])


def test_a_short_event_takes_no_context_from_another_class():
    np.save("log", np.arange(1000.0))
    data = manifest("path,label,start,end", "log.npy,normal,0,200", "log.npy,knock,200,210", window=100)
    assert data.start.tolist() == [0, 100, 200]


@pytest.mark.parametrize(
    ("clock", "event"),
    [
        (pd.date_range("2024-05-01 08:00", periods=100, freq="s"), "2024-05-01 08:01:10,2024-05-01 08:01:20"),
        (pd.date_range("2024-05-01 08:00", periods=100, freq="s"), "70,80"),
        (500 + np.arange(100), "570,580"),
    ],
)
def test_events_follow_the_clock_of_the_log_across_a_pause(clock, event):
    pd.DataFrame({"time": clock, "a": np.arange(100) / 2}).drop(range(20, 50)).to_csv("log.csv", index=False)
    assert manifest("path,label,start,end", f"log.csv,leak,{event}", window=10).X[:, 0, 0].tolist() == [35]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["a,0,60", "b,50,90"], "labelled 'a' and 'b'"),
        (["a,0,500"], "between 0 and 100"),
        (["a,9,3"], "in order"),
    ],
)
def test_events_that_cannot_be_right_are_refused(rows, cause):
    np.save("log", np.arange(100.0))
    with pytest.raises(InputError, match=cause):
        manifest("path,label,start,end", *(f"log.npy,{row}" for row in rows), window=10)


@pytest.mark.parametrize("fast", [4000, 2560])
def test_mixed_rates_are_resampled_in_batches_without_seams(fast, monkeypatch, caplog):
    def tone(rate):
        return 500 + np.sin(2 * np.pi * 50 * np.arange(2 * rate) / rate)

    monkeypatch.setattr(storage, "BATCH_VALUES", 300)
    np.save("slow", tone(1000))
    np.save("fast", tone(fast))
    data = manifest("path,label,rate", "slow.npy,a,1000", f"fast.npy,b,{fast}", window=100)
    np.testing.assert_allclose(data.X[data.y == "b"].ravel()[20:-20], tone(1000)[20:-20], atol=0.003)
    assert "Resampled 1 of 2" in caplog.text


def test_windows_with_missing_values_are_left_out_and_counted(caplog):
    np.save("gap", np.where(np.arange(40) == 15, np.nan, np.arange(40)))
    data = augment.load("gap.npy", window=10)
    assert (data.y, data.start.tolist(), data.X[:, 0, 0].tolist()) == (None, [0, 20, 30], [0, 20, 30])
    assert "gap.npy: left out 1 of 4 windows" in caplog.text


@pytest.mark.parametrize(
    ("samples", "options", "window"),
    [
        (99_999, {"rate": 12_000}, 1024),
        (99_999, {"rate": 12_000, "rpm": 600}, 4096),
        (700, {"rate": 12_000}, 512),
        (999, {"rate": 1}, 32),
    ],
)
def test_a_window_is_chosen_when_none_is_given(samples, options, window):
    assert augment.load(np.zeros(samples), **options).X.shape[-1] == window


def test_a_folder_has_a_class_in_each_of_its_folders(caplog):
    for name in ("normal/1.npy", "normal/day 2/1.npy", "inner/1.npy", "inner/.hidden.npy", "loose.npy"):
        Path("data", name).parent.mkdir(parents=True, exist_ok=True)
        np.save(Path("data", name), np.arange(10))
    data = augment.load("data", window=10)
    assert data.y.tolist() == ["inner", "normal", "normal"]
    assert data.group.tolist() == ["inner/1.npy", "normal/1.npy", "normal/day 2/1.npy"]
    assert "loose.npy" in caplog.text
    assert augment.load("data/inner", window=10).y is None
    Path("data/outer").mkdir()
    with pytest.raises(InputError, match="outer: is an empty class"):
        augment.load("data")


def test_a_hop_that_cannot_fit_is_refused_with_its_size():
    with pytest.raises(InputError, match=r"need 400,000\.0 GB"):
        augment.load(np.broadcast_to(np.float32(1), 10**9 + 10**5 - 1), window=10**5, hop=1)


def test_window_sets_in_a_folder_keep_their_groups():
    for label in ("leak", "normal"):
        augment.Windows(np.arange(24).reshape(3, 8), group=[f"{label}{n // 2}" for n in range(3)]).save(
            f"data/{label}/set.npz"
        )
    data = augment.load("data")
    assert data.X[:3].ravel().tolist() == list(range(24))
    assert data.group.tolist() == ["leak0", "leak0", "leak1", "normal0", "normal0", "normal1"]


def test_a_manifest_needs_no_labels():
    np.save("a", np.arange(10))
    data = manifest("path,rpm", "a.npy,900", window=10)
    assert (data.y, data.rpm.tolist()) == (None, [900])
    assert manifest("path,class", "a.npy,leak").y.tolist() == ["leak"]


def test_a_listed_label_does_not_silently_overrule_a_label_column():
    pd.DataFrame({"a": np.arange(20) / 2, "anomaly": np.repeat([0.0, 2.0], 10)}).to_csv(
        "log.csv", index=False
    )
    with pytest.raises(InputError, match="`label_column` anomaly"):
        manifest("path,label", "log.csv,valve")
    assert augment.load("manifest.csv", window=10, label_column="anomaly").y.tolist() == [0, 2]


def test_channels_are_matched_across_files_by_name():
    one = pd.DataFrame({"Flow [l/s]": np.full(8, 0.5), "Heat": 1.5})
    data = augment.load({"a": one, "b": one.iloc[:, ::-1].rename(columns=str.lower)}, window=8)
    assert data.X[:, :, 0].tolist() == [[0.5, 1.5]] * 2
    with pytest.raises(InputError, match="has the channels Flow, Cold"):
        augment.load({"a": one, "b": one.rename(columns={"Heat": "Cold"})})
    with pytest.raises(InputError, match="is in l/min, and in l/s"):
        augment.load({"a": one, "b": one.rename(columns={"Flow [l/s]": "Flow [l/min]"})})


def test_variables_are_listed_and_chosen_by_part_of_their_name():
    for number in (1, 2):
        variables = {f"X{number}_DE_time": np.full(8, number), f"X{number}_FE_time": np.zeros(8)}
        savemat(f"{number}.mat", variables | {f"X{number}RPM": 1797})
    with pytest.raises(InputError, match="holds X1_DE_time, X1_FE_time; choose"):
        manifest("path,label", "1.mat,a", "2.mat,b")
    with pytest.raises(InputError, match="'time' matches 2 channels"):
        augment.load("manifest.csv", channels="time")
    data = augment.load("manifest.csv", channels="FE,DE")
    assert (data.X[:, :, 0].tolist(), data.channel_names, data.rpm[0]) == (
        [[0, 1], [0, 2]],
        ["FE", "DE"],
        1797,
    )


def resident_bytes():
    [line] = [line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmRSS")]
    return int(line.split()[1]) * 1024


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs Linux to count resident pages")
def test_a_disk_backed_set_does_not_stay_in_memory(monkeypatch):
    monkeypatch.setattr(storage, "IN_MEMORY_BYTES", 2**20)
    monkeypatch.setattr(storage, "BATCH_VALUES", 2**16)
    np.save("long", np.ones(2**24, np.float32))
    before = resident_bytes()
    data = augment.load("long.npy", window=1024)
    data.save("set.npz")
    again = augment.load("set.npz")
    assert resident_bytes() - before < data.X.nbytes / 2
    assert again.X.all()
