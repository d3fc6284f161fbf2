from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from augment import Detector, Diagnoser, Windows
from augment.models.monitoring.events import episodes
from augment.models.monitoring.evidence import envelope_of
from augment.models.monitoring.timeline import timelines_of
from augment.models.segments import steady_segments
from tests.machines import LENGTH, ORDERS, RATE, RPM, bearings, plant, process, snapshots, vibration

NAMES = ["pressure", "flow", "temperature", "set point"]


def found_in(text, steps=None):
    """Episodes of a timeline that is written with a letter a window: `.` is healthy, and `?` unknown."""
    labels = np.array([{"?": "unknown"}.get(letter, letter) for letter in text], object)
    steps = np.arange(len(text)) if steps is None else np.array(steps)
    return [(labels[rows[0]], rows[0], rows[-1]) for rows in episodes(labels, steps, ".")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("..a...aa...a..", []),
        ("..aa..a...bbb", [("a", 2, 6), ("b", 10, 12)]),
        ("aaa...aaa", [("a", 0, 2), ("a", 6, 8)]),
        ("a" * 40 + "...a", [("a", 0, 43)]),
        ("aa????a.", [("a", 0, 6), ("unknown", 2, 5)]),
        ("aa", [("a", 0, 1)]),
    ],
)
def test_an_episode_persists_through_short_gaps(text, expected):
    assert found_in(text) == expected


def test_windows_that_share_their_evidence_count_once():
    assert found_in("..aaaa..", [0, 0, 1, 1, 1, 1, 2, 2]) == []


@pytest.mark.parametrize(
    ("recordings", "groups", "times", "expected"),
    [
        (["a/1", "a/2", "b/1", "b/2"], None, [0, 60, 0, 60], ["a", "a", "b", "b"]),
        (["1", "2", "3", "4"], list("xyxy"), [0, 0, 60, 60], list("xyxy")),
        (["1", "2", "3", "4"], None, [0, 0, 0, 0], ["1", "2", "3", "4"]),
    ],
)
def test_recordings_that_take_turns_are_one_timeline(recordings, groups, times, expected):
    data = Windows(np.zeros((4, 8)), recording=recordings, group=groups, time=times, rate=1)
    assert timelines_of(data).tolist() == expected


def test_segments_are_the_recording_itself_and_cross_no_gap_pause_or_jump(rng):
    signal = rng.normal(size=1000)
    signal[700:] *= 5
    start = np.delete(np.arange(0, 901, 50), 4)
    time = start / 1000 + 60 * (start >= 500)
    data = Windows(
        signal[start[:, None] + np.arange(100)], recording=["a"] * 18, start=start, time=time, rate=1000
    )
    [(rows, segments)] = steady_segments(data[rng.permutation(18)], 250, 250)
    assert segments.start.tolist() == [0, 250, 300, 700, 750]
    for first, segment in zip(segments.start, segments.X, strict=True):
        np.testing.assert_array_equal(segment[0], signal[first : first + 250])
    assert rows.shape == (5, 4)


def test_a_diagnoser_finds_a_faint_fault_in_a_whole_snapshot():
    model, life = Diagnoser(method="lines", generator=None).fit(bearings()), snapshots([0] * 5 + [0.06] * 5)
    found = model.assess(life)
    assert found.recordings.label.tolist() == ["normal"] * 5 + ["outer"] * 5
    assert np.mean(model.predict(life[40:]) == "outer") < 0.5
    [event] = found.events.itertuples()
    assert (event.label, event.start, event.ongoing) == (
        "outer",
        pd.Timestamp(1e9 + 5 * 3600, unit="s"),
        True,
    )
    unplaced = Windows(life.X, rate=RATE, rpm=RPM, bearing="6205")
    assert model.assess(unplaced).windows.label.tolist() == model.predict(life).tolist()


def test_a_trace_that_the_healthy_recordings_had_too_is_no_fault():
    known = snapshots([0.06] * 20 + [1] * 2)
    model = Diagnoser(method="lines", generator=None).fit(known, np.repeat(["normal", "outer"], [160, 16]))
    labels = model.assess(snapshots([0.05] * 5 + [0.3] * 2, seed=1)).recordings.label
    assert labels.tolist() == ["normal"] * 5 + ["outer"] * 2


def test_a_fault_does_not_flicker_at_its_onset(monkeypatch):
    model = Diagnoser(method="features", generator=None).fit(bearings(labels=("normal", "outer")))
    faulty = np.array([0.3, 0.3, 0.6, 0.3, 0.1, 0.3])

    def predict(windows):
        own = faulty if len(windows) == len(faulty) else np.zeros(len(windows))
        return np.c_[1 - own, own]

    monkeypatch.setattr(model.method_, "predict", predict)
    assert (model.assess(snapshots([0] * 6)).recordings.label == "outer").tolist() == [0, 0, 1, 1, 0, 0]


def test_a_detector_finds_a_faint_fault_in_a_whole_snapshot_and_keeps_its_false_alarms(tmp_path):
    Detector(false_alarms=0.1).fit(snapshots([0] * 100)).save(tmp_path / "detector")
    detector, faint = Detector.load(tmp_path / "detector"), snapshots([0.05] * 10, seed=1)
    assert detector.table(faint).alarm.mean() > 0.9 > 2 * np.mean(detector.predict(faint) == -1)
    assert detector.table(snapshots([0] * 100, seed=2)).alarm.mean() < 0.15


@pytest.mark.parametrize(
    ("drifted", "warned"), [(slice(0), False), (slice(60, None), False), (slice(None), True)]
)
def test_a_detector_says_when_the_start_is_unlike_its_healthy_data(drifted, warned):
    new = plant(100, 1, ("normal",))
    X = new.X.copy()
    X[drifted, 2] += 0.3
    found = (
        Detector()
        .fit(plant(200, 0, ("normal",)))
        .assess(replace(new, X=X, y=None, start=np.arange(100) * 40))
    )
    assert ("does not resemble the start" in str(found.notes)) == warned


@pytest.fixture
def log(run, rng):
    """Ten windows each of health, a leak and health; an hour's pause; and five with a blank channel."""
    parts = [
        process(label, 1, rng, length=n)[0].T
        for label, n in (("normal", 400), ("leak", 400), ("normal", 600))
    ]
    table = pd.DataFrame(np.concatenate(parts), columns=NAMES)
    table.loc[1200:, "flow"] = np.nan
    seconds = table.index + 3600 * (table.index >= 1200)
    table.assign(time=pd.Timestamp("2024-03-01") + pd.to_timedelta(seconds, "s")).to_csv(
        "today.csv", index=False
    )
    known = replace(plant(120), rate=1)
    Diagnoser(method="features", generator=None).fit(known).save("model")
    Detector().fit(known).save("detector")


@pytest.mark.usefixtures("log")
@pytest.mark.parametrize(
    ("command", "label"), [("predict model", "leak"), ("detect --from detector", "anomaly")]
)
def test_the_commands_say_what_since_when_and_why(run, command, label):
    result = run(f"{command} today.csv --out rows.csv --events events.csv --report page.html")
    rows, events = pd.read_csv("rows.csv", keep_default_na=False), pd.read_csv("events.csv")
    assert rows.reason.tolist() == [""] * 30 + ["missing data"] * 5
    assert rows.loc[30, ["start", "start_s", "time"]].tolist() == [1200, 4800, "2024-03-01 01:20:00"]
    assert events[["label", "start", "end", "ongoing"]].to_numpy().tolist() == [
        [label, "2024-03-01 00:06:40", "2024-03-01 00:13:20", False],
        ["unknown", "2024-03-01 01:20:00", "2024-03-01 01:23:20", True],
    ]
    assert f"Episode: {label} from 2024-03-01 00:06:40 to 2024-03-01 00:13:20." in result.stdout
    page = Path("page.html").read_text(encoding="utf-8")
    assert (
        page.index("00:06:40")
        < page.index("<img")
        < page.index("<td>pressure")
        < page.index("<td>temperature")
    )


@pytest.mark.usefixtures("log")
def test_a_summary_does_not_hide_an_episode_behind_its_majority(run):
    run("predict model today.csv --out rows.csv --summary summary.csv")
    assert pd.read_csv("summary.csv").iloc[0].tolist() == [
        "today.csv",
        "leak",
        35,
        10,
        "normal 20, unknown 5",
    ]


@pytest.mark.usefixtures("log")
@pytest.mark.parametrize("command", ["predict model", "detect --from detector"])
def test_a_log_with_no_complete_window_still_gets_its_rows_and_its_page(run, command):
    pd.read_csv("today.csv").assign(flow=np.nan).to_csv("today.csv", index=False)
    run(f"{command} today.csv --out rows.csv --report page.html")
    assert pd.read_csv("rows.csv").reason.tolist() == ["missing data"] * 35
    assert "a fault cannot be ruled out" in Path("page.html").read_text(encoding="utf-8")


def test_labels_in_the_data_are_scored():
    test = plant(seed=1)
    test = replace(test, y=np.where(np.arange(30) // 5 == 2, "Normal", np.char.title(test.y)))
    [note] = Diagnoser(method="features", generator=None).fit(plant(30)).assess(test).notes
    assert (
        "balanced accuracy 88.9%, false alarms 33.3%. Recall: hot 100.0%, leak 100.0%, normal 66.7%" in note
    )


def test_the_envelope_spectrum_peaks_on_the_mark_and_the_healthy_one_does_not():
    detector = Detector().fit(snapshots([0] * 4))
    found = envelope_of(detector.preprocessor_, detector.baseline_, snapshots([1] * 2), 0)
    assert found.marks["BPFO"] == pytest.approx(ORDERS["outer"] * RPM / 60)
    assert found.hz[found.depth.argmax()] == pytest.approx(found.marks["BPFO"], abs=2)
    assert found.healthy[1].max() < found.depth.max() / 3


def test_a_folder_of_snapshots_is_one_timeline_and_its_names_stay_text(run, rng):
    Path("today").mkdir()
    for day in range(1, 7):
        signal = vibration("outer" if day > 3 else "normal", 1, rng, length=2 * LENGTH)
        np.save(f"today/{7 - day}_2024-03-0{day}.npy", signal.ravel())
    known = bearings(labels=("normal", "outer"))
    Diagnoser(method="features", generator=None).fit(known, np.repeat(["normal", "<i>$_$"], 10)).save("model")
    result = run(f"predict model today --rate {RATE} --rpm {RPM} --out rows.csv --report page.html")
    assert "Episode: <i>$_$ since 2024-03-04 00:00:00." in result.stdout
    page = Path("page.html").read_text(encoding="utf-8")
    assert "<i>" not in page
    assert "BPFO is the rate" in page
    assert "http" not in page.split("base64")[0]
