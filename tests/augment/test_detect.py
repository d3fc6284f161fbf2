from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from augment import Detector, InputError, Windows
from augment.models.detection import dual_mgan, threshold
from augment.models.detection.profiles import are_cycles
from tests.machines import bearings, plant, process, vibration

NAMES = ["pressure", "flow", "temperature", "=set point"]


def healthy(machine=plant, count=120, seed=0, **options):
    return machine(count, seed, labels=("normal",), **options)


def alarms(detector, windows):
    return np.mean(detector.predict(windows) == -1)


@pytest.fixture
def logs(run, rng):
    """A healthy log, and one in which a leak starts at sample 400."""
    good, bad = (process(label, 1, rng, length=n)[0].T for label, n in (("normal", 6400), ("leak", 200)))
    pd.DataFrame(good[:6000], columns=NAMES).to_csv("good.csv", index=False)
    pd.DataFrame(np.r_[good[6000:], bad], columns=NAMES).to_csv("today.csv", index=False)


@pytest.mark.parametrize("method", ["linear", "autoencoder"])
@pytest.mark.parametrize("machine", [plant, bearings])
def test_faults_are_found_from_healthy_windows_alone(method, machine, tmp_path):
    detector, test = Detector(method=method, steps=30).fit(healthy(machine)), machine(20, seed=1)
    assert alarms(detector, test[test.y != "normal"]) == 1
    assert alarms(detector, test[test.y == "normal"]) <= 0.1
    scores = detector.score_samples(test)
    np.testing.assert_allclose(detector.score_samples(test[:3]), scores[:3], rtol=1e-4)
    detector.save(tmp_path / "detector")
    np.testing.assert_allclose(Detector.load(tmp_path / "detector").score_samples(test), scores, rtol=1e-6)


@pytest.mark.parametrize("share", [0.02, 0.2])
def test_new_healthy_windows_raise_the_share_of_alarms_asked_for(share):
    detector = Detector(false_alarms=share).fit(healthy(count=1000))
    assert alarms(detector, healthy(count=2000, seed=1)) == pytest.approx(share, rel=0.5)


def test_a_broken_relation_is_found_though_every_level_is_usual():
    detector, test = Detector().fit(healthy()), healthy(count=20, seed=1)
    X = test.X.copy()
    X[:, 1] = X[::-1, 1]
    table = detector.table(replace(test, X=X))
    assert table.alarm.all()
    assert set(table.channel) <= {"pressure", "flow"}


def test_cycles_are_judged_by_their_course(rng):
    X = np.sin(np.linspace(0, 2 * np.pi, 40)) + 0.1 * rng.normal(size=(130, 2, 40))
    assert are_cycles(X)
    assert not are_cycles(healthy().X)
    assert alarms(Detector().fit(X[:120]), X[120:, :, ::-1]) == 1


def test_labelled_faults_are_not_learned_as_healthy():
    data = plant(120)
    labels = Detector(healthy_label=0).fit_predict(data.X, np.repeat([0, 1, 2], 120))
    assert (labels[120:] == -1).all()


@pytest.mark.usefixtures("brief_training")
def test_dual_mgan_learns_a_faint_fault_and_still_finds_others(monkeypatch, tmp_path):
    monkeypatch.setattr(dual_mgan, "MADE", 32)

    def faint(count, seed):
        return healthy(count=count, seed=seed).X + np.float32([0, 0, 0.2, 0])[:, None]

    X, y = np.r_[healthy().X, faint(8, 1)], np.repeat(["normal", "warm"], [120, 8])
    plain, taught = (Detector(method=name, false_alarms=0.05).fit(X, y) for name in ("linear", "dual-mgan"))
    taught.save(tmp_path / "detector")
    taught = Detector.load(tmp_path / "detector")
    assert alarms(taught, faint(200, 2)) > alarms(plain, faint(200, 2)) + 0.1
    assert alarms(taught, plant(labels=("leak",)).X) == 1


def test_rare_normals_train_the_models_and_stay_out_of_the_threshold(monkeypatch):
    seen = []
    monkeypatch.setattr(
        "augment.models.detection.committee.threshold", lambda scores, *_, **__: seen.append(scores) or 1.0
    )
    for generator in (None, "rare-normals"):
        Detector(generator=generator, steps=10).fit(healthy(count=40))
    assert [len(scores) for scores in seen] == [40, 40]
    assert not np.allclose(*seen)


def test_held_out_windows_share_no_sample_with_the_training_ones(rng):
    start = rng.permutation(200) * 10
    windows = Windows(rng.normal(size=(200, 1, 40)), recording=np.full(200, "log"), start=start)
    splits = threshold.folds(windows)
    assert (sum(test for _, test in splits) == 1).all()
    assert all(np.abs(start[train, None] - start[test]).min() >= 40 for train, test in splits)
    assert threshold.separate_windows(windows) == 50


def test_the_threshold_is_the_conformal_quantile(caplog):
    assert threshold.threshold(np.arange(1.0, 201), 200, 0.05) == 191
    assert not caplog.text


@pytest.mark.parametrize(
    ("scores", "note"), [(np.linspace(1, 2, 30), "extrapolated"), (np.r_[np.ones(98), 50, 50], "start-ups")]
)
def test_a_doubtful_threshold_is_cautious_and_says_so(scores, note, caplog):
    assert threshold.threshold(scores, len(scores), 0.01) >= scores.max()
    assert note in caplog.text


@pytest.mark.parametrize(
    ("options", "data", "message"),
    [
        ({"false_alarms": 1}, healthy(), "write 1% as 0.01"),
        ({"method": "magic"}, healthy(), "choose from"),
        ({"method": "dual-mgan"}, healthy(), "needs a few known faults"),
        ({}, healthy(count=9), "record for longer"),
        ({}, plant(labels=("leak", "hot")), "`healthy_label`"),
    ],
)
def test_bad_input_says_what_to_do(options, data, message):
    with pytest.raises(InputError, match=message):
        Detector(**options).fit(data)


def test_vibration_that_is_only_louder_is_an_alarm(rng):
    assert alarms(Detector().fit(healthy(bearings)), 3 * vibration("normal", 10, rng)) == 1


@pytest.mark.usefixtures("logs")
def test_the_command_finds_where_a_fault_starts_and_keeps_its_detector(run):
    first = "detect today.csv --healthy good.csv --window 40 --false-alarms 1% --save-detector d --out a.csv"
    assert run(first).exit_code == 0
    assert run("detect today.csv --from d --out b.csv --summary s.csv").exit_code == 0
    assert Path("a.csv").read_text() == Path("b.csv").read_text()
    assert pd.read_csv("a.csv").alarm.tolist() == [False] * 10 + [True] * 5
    assert pd.read_csv("s.csv").loc[0, ["alarms", "first_alarm"]].tolist() == [5, 400]
    assert (
        "keeps its method and threshold"
        in run("detect today.csv --from d --false-alarms 5% --out b.csv").stderr
    )


@pytest.mark.usefixtures("logs")
def test_a_channels_name_stays_text(run):
    pd.read_csv("today.csv").assign(**{"=set point": 70}).to_csv("today.csv", index=False)
    run("detect today.csv --healthy good.csv --window 40 --out a.csv")
    assert pd.read_csv("a.csv").channel[0] == "'=set point"


@pytest.mark.usefixtures("logs")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "give either"),
        ("--healthy good.csv --false-alarms few", "not a share"),
        ("--from good.csv", "cannot be read as a saved detector"),
    ],
)
def test_the_command_refuses_in_one_line(run, options, message):
    [line] = run(f"detect today.csv --out a.csv {options}").stderr.splitlines()
    assert message in line
    assert not Path("a.csv").exists()


@pytest.mark.usefixtures("logs")
def test_only_the_windows_that_are_used_are_announced(run):
    result = run("detect today.csv --healthy good.csv --rate 10 --out a.csv")
    assert result.exit_code == 0
    assert result.stderr.count("Windows have") == 1
