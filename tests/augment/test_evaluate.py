from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier

import augment
from augment import InputError, Windows
from augment.evaluation.baselines import STRONG_BASELINES, predict_with_baseline
from augment.evaluation.folds import label_folds
from augment.evaluation.scores import event_scores, resampled_accuracy, scores
from tests.machines import plant


def three_sites():
    return replace(plant(12), group=np.arange(36) // 2, meta={"site": np.arange(36) // 2 % 3})


class NearestMean(BaseEstimator):
    fitted = []  # noqa: RUF012 (a record across clones)

    def fit(self, X, y):
        self.fitted.append(X.tobytes())
        self.classes_ = np.unique(y)
        self.means_ = np.array([X[y == label].mean((0, 2)) for label in self.classes_])
        return self

    def predict(self, X):
        return self.classes_[np.abs(X.mean(-1)[:, None] - self.means_).sum(-1).argmin(1)]


def test_changing_held_out_data_cannot_change_what_is_fitted():
    data, seen = three_sites(), []
    for noise in (0, 50):
        NearestMean.fitted.clear()
        changed = replace(data, X=data.X + noise * (data.meta["site"] == 0)[:, None, None].astype(np.float32))
        augment.evaluate(changed, hold_out="site", classifier=NearestMean(), seeds=1)
        seen.append(list(NearestMean.fitted))
    assert [first == second for first, second in zip(*seen, strict=True)] == [True] * 3 + [False] * 6


def test_a_generator_that_harms_is_said_to():
    def mislabel(train, seed):
        return replace(train, y=np.roll(train.y, len(train) // 3))

    result = augment.evaluate(
        three_sites(), hold_out="site", methods={"mine": mislabel}, classifier=NearestMean(), seeds=2
    )
    verdicts = result.summary.verdict
    assert (verdicts["none"], verdicts["balanced forest"]) == ("the baseline", "a strong baseline")
    assert verdicts["oversampling"].startswith("made no difference; tied with")
    assert verdicts["mine"] == (
        "made things worse by 100.0 points; lost to class weights by 100.0 points; "
        "false alarms rose from 0.0% to 100.0%"
    )
    assert len(result.runs) == 5 * 3 * 2
    assert np.diag(result.confusion("none")).tolist() == [100] * 3


def test_the_strong_baselines_find_a_rare_fault_that_is_only_stronger(rng):
    y = np.repeat(["normal", "rough"], [272, 40])
    X = rng.normal(size=(312, 1, 512)) * np.where(y == "rough", 2, rng.uniform(0.9, 1.1, 312))[:, None, None]
    data = Windows(X, y, group=np.arange(312) % 2, rate=10_000, kind="vibration")
    summary = augment.evaluate(data, methods=[], classifier=DummyClassifier(), seeds=1).summary
    assert summary.balanced_accuracy["none"] == 50
    assert summary.balanced_accuracy[["class weights", "balanced forest"]].min() > 85
    assert "lost to" in summary.verdict["oversampling"]


@pytest.mark.parametrize("name", STRONG_BASELINES)
def test_the_strong_baselines_favour_no_class_for_its_size(name, rng):
    # Nothing tells these classes apart, so an unweighted model would always name the larger.
    train, test = (
        Windows(rng.normal(size=(1000, 1, 4)), np.arange(1000) % 10 == 0, kind="process") for _ in range(2)
    )
    assert predict_with_baseline(name, train, test, 0).mean() > 0.15


@pytest.mark.parametrize("labels", [("normal", "leak", "hot"), (0, 2, 10)])
def test_unknown_is_an_error_and_no_false_alarm(labels, tmp_path):
    class Abstains(NearestMean):
        def predict(self, X):
            return np.where(np.arange(len(X)) % 2, "unknown", super().predict(X).astype(object))

    data = replace(three_sites(), y=np.repeat(labels, 12), healthy=labels[0])
    result = augment.evaluate(data, hold_out="site", methods=[], classifier=Abstains(), seeds=1)
    assert result.summary.loc["none", ["balanced_accuracy", "false_alarms", "unknown"]].tolist() == [
        50,
        0,
        50,
    ]
    assert result.confusion("none").loc[labels[0], [labels[0], "unknown"]].tolist() == [50, 50]
    result.save(tmp_path / "report.html")


def test_shots_limit_faults_and_not_healthy_windows():
    sizes = []
    augment.evaluate(
        three_sites(),
        hold_out="site",
        methods={"mine": lambda train, _: sizes.append(len(train)) or train},
        classifier=NearestMean(),
        shots=2,
        seeds=1,
    )
    assert sizes == [8 + 2 + 2] * 3


def test_one_recording_a_class_is_split_by_time_with_a_gap():
    y = np.repeat(["normal", "leak"], 60)
    data = Windows(np.zeros((120, 40)), y, recording=y, start=10 * np.tile(np.arange(60), 2))
    folds, _, notes = label_folds(data, None)
    assert "optimistic" in notes[0]
    assert sorted(np.concatenate([fold.test for fold in folds.values()])) == list(range(120))
    for train, test, _ in folds.values():
        assert np.abs(data.start[train][:, None] - data.start[test]).min() >= 40


def test_a_class_in_one_group_is_trained_on_and_named():
    folds, _, notes = label_folds(replace(plant(), group=np.r_[np.arange(20) % 2, [9] * 10]), "group")
    assert "hot" in notes[0]
    assert all(set(train) >= set(range(20, 30)) and test.max() < 20 for train, test, _ in folds.values())
    with pytest.raises(InputError, match="no class to learn from"):
        label_folds(replace(plant(), meta={"kind": plant().y}), "kind")


def test_scores_by_hand():
    found = scores(np.array([*"nnnnff"]), np.array([*"nnnffn"]), "n")
    assert found == pytest.approx(
        {
            "balanced_accuracy": 62.5,
            "macro_f1": 62.5,
            "false_alarms": 25,
            "unknown": 0,
            "recall_f": 50,
            "recall_n": 75,
        }
    )


def test_intervals_widen_when_windows_share_a_group():
    right, truth = np.repeat([1, 1, 1, 0], 100), np.zeros(400)
    by_group, by_window = (
        resampled_accuracy(truth, right, units).std() for units in (np.arange(400) // 100, np.arange(400))
    )
    assert by_group == pytest.approx(10 * by_window, rel=0.15)


def test_events_are_caught_and_runs_of_alarms_count_once():
    log = Windows(
        np.zeros((12, 60)), [*"nnnnffnnnnff"], recording="log", start=60 * np.arange(12), rate=1, healthy="n"
    )
    found = event_scores(log, np.arange(12), np.array([*"nffnnfnnfnnn"]))
    assert found == pytest.approx({"events": 2, "events_caught": 1, "false_alarms_per_hour": 2 / (8 / 60)})
    silent = event_scores(log, np.arange(12), np.full(12, "unknown"))
    assert (silent["events_caught"], silent["false_alarms_per_hour"]) == (0, 0)


def test_the_command_writes_a_page_and_a_row_per_run(run):
    data = three_sites()
    replace(data, y=np.where(data.y == "hot", "<b>hot", data.y)).save("plant.npz")
    result = run(
        "evaluate plant.npz --hold-out site --methods scaling,tca --classifier features --seeds 1 --out report.html"
    )
    assert "tca saw the held-out windows without their labels" in result.stdout
    assert (
        pd.read_csv("report.runs.csv").method.tolist()
        == ["none", "oversampling", "class weights", "balanced forest", "features", "scaling", "tca"] * 3
    )
    assert "against features: " in result.stdout
    page = Path("report.html").read_text("utf-8")
    assert "&lt;b&gt;hot" in page
    assert "<b>" not in page


def test_no_fold_takes_a_rare_class_whole():
    y, group = np.r_[["normal", "leak"] * 10, ["hot"] * 2], np.r_[np.arange(20) // 2, 0, 5]
    for train, test, _ in label_folds(Windows(np.zeros((22, 9)), y, group=group), "group")[0].values():
        assert "hot" in y[train]
        assert sorted([*train, *test]) == list(range(22))
