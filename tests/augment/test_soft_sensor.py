"""Soft sensors, on a made-up plant whose late operation has other inputs and an offset in its value."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import augment
from augment.evaluation.folds import value_folds
from augment.evaluation.trials import Outcome
from augment.evaluation.values import ValueEvaluation, ValueTrials
from augment.models.regression.methods import NEED_LABELLED_TARGET, NEED_TARGET, REGRESSORS

STEPS = 60


def plant_log(count, seed, *, level=0.0, offset=0.0):
    flow, heat, spare = np.random.default_rng(seed).normal(size=(3, count))
    purity = 50 + offset + 2 * flow - np.roll(heat, 1)
    return pd.DataFrame({"flow": flow, "heat": heat, "spare": spare + level, "purity": purity})


def windows(log):
    return augment.load(log, window=8, value_column="purity")


@pytest.fixture(scope="module")
def early():
    return windows(plant_log(300, 0))


@pytest.fixture(scope="module")
def late():
    return windows(plant_log(200, 1, level=4, offset=3))


def rmse(model, data):
    return np.sqrt(np.square(model.predict(data) - data.value).mean())


@pytest.mark.parametrize("method", REGRESSORS)
def test_every_method_learns_saves_and_judges_each_window_alone(method, early, tmp_path):
    other = windows(plant_log(300, 2))
    model = clone(augment.SoftSensor(method=method, steps=STEPS))
    model.fit(early, target=other[:200], labelled_target=other[:200])
    test = other[210:]
    assert model.score(test) > 0.6
    model.save(tmp_path / "model")
    alone = augment.SoftSensor.load(tmp_path / "model").predict(test[[5]])
    np.testing.assert_allclose(alone, model.predict(test)[5], rtol=1e-5)


@pytest.mark.parametrize("method", ["pooled", "fine-tune", "da-elm"])
def test_a_few_target_values_correct_an_offset(method, early, late):
    model = augment.SoftSensor(method=method, steps=2 * STEPS).fit(early, labelled_target=late[:30])
    assert rmse(model, late[40:]) < 2  # The offset alone is 3.


def test_the_default_follows_a_drift_that_no_input_shows(early):
    drifted = windows(plant_log(200, 1, offset=3))
    model = augment.SoftSensor(steps=10).fit(early, labelled_target=drifted[:100:10])
    assert rmse(model, drifted[110:]) < 0.6


@pytest.mark.parametrize("method", NEED_TARGET)
def test_alignment_uses_the_targets_inputs_and_never_its_values(method, early, late):
    def estimates(target):
        return augment.SoftSensor(method=method, steps=15).fit(early, target=target).predict(late)

    np.testing.assert_array_equal(estimates(late), estimates(replace(late, value=-late.value)))
    assert not np.allclose(estimates(late), estimates(early))


def test_local_models_follow_a_curve_that_no_line_can(rng):
    X = rng.normal(0, 0.01, (2000, 1, 8)) + rng.uniform(-3, 3, (2000, 1, 1))
    value = np.sin(2 * X[:, 0, -1])
    model = augment.SoftSensor(method="just-in-time").fit(X[:1800], value[:1800])
    assert model.score(X[1800:], value[1800:]) > 0.9


@pytest.mark.parametrize("method", [*NEED_TARGET, *NEED_LABELLED_TARGET, "lmmd"])
def test_a_method_says_what_it_lacks(method, early):
    with pytest.raises(augment.InputError, match=r"`target`|`labelled_target`|choose from"):
        augment.SoftSensor(method=method).fit(early)


def test_too_few_values_are_refused(early):
    with pytest.raises(augment.InputError, match="only 3 windows have a value"):
        augment.SoftSensor().fit(early[:3])


def test_the_test_comes_later_and_shares_no_sample_with_training(early):
    for fold in value_folds(early, None).values():
        trained = np.r_[fold.train, fold.target]
        assert early.start[trained].max() + early.X.shape[-1] <= early.start[fold.test].min()
        assert set(ValueTrials(early, {}, {}, None, {}).labelled(fold, 0)) <= set(fold.target)


def test_no_machine_is_on_two_sides_of_a_fold(early):
    fleet = replace(early, group=np.arange(len(early)) // 50, meta={"site": np.arange(len(early)) // 100})
    for fold in value_folds(fleet, "site").values():
        machines = [set(fleet.group[rows]) for rows in fold]
        assert sum(map(len, machines)) == len(set.union(*machines))


def test_the_ratio_is_against_the_better_baseline():
    misses = {"target alone": 10, "target mean": 4, "ensemble": 2}
    outcomes = [
        Outcome(name, "late", 0, np.arange(3), np.arange(3.0) + miss) for name, miss in misses.items()
    ]
    summary = ValueEvaluation(augment.Windows(np.zeros((3, 8)), value=np.arange(3.0)), outcomes, []).summary
    assert summary.transfer_ratio.tolist() == pytest.approx([0.16, 1, 4])
    assert summary.verdict.tolist() == ["the weaker baseline", "the baseline", "helped"]


def test_train_and_predict_commands(run):
    plant_log(300, 0).to_csv("early.csv", index=False)
    late = plant_log(200, 1, level=4, offset=3)
    late.assign(purity=late.purity[:100:3]).to_csv("lab.csv", index=False)
    late[["spare", "heat", "flow"]].to_csv("today.csv", index=False)
    windows(late).save("set.csv")
    line = (
        "train early.csv --window 8 --value-column purity --labelled-target lab.csv --method da-elm --out m"
    )
    assert run(line).exit_code == 0
    assert run("predict m today.csv --out found.csv").exit_code == 0
    found = pd.read_csv("found.csv")
    assert found["sample"].tolist() == list(range(7, 200))
    assert np.abs(found.value - late.purity[7:].to_numpy()).mean() < 1
    assert "Against 193 measured values: RMSE" in run("predict m set.csv --out again.csv").output
    np.testing.assert_allclose(pd.read_csv("again.csv").value, found.value, rtol=1e-5)


def test_evaluate_command_finds_that_transfer_helps(run, tmp_path):
    pd.concat([plant_log(200, k).assign(machine=k) for k in range(2)]).to_csv("log.csv", index=False)
    line = (
        "evaluate log.csv --window 8 --value-column purity --methods da-elm --seeds 1 --steps 5 --out r.html"
    )
    assert run(line).exit_code == 0
    runs = pd.read_csv("r.runs.csv").set_index("method")
    assert {"rmse", "mae", "correlation"} < set(runs)
    assert (runs.transfer_ratio["da-elm"] > 2).all()
    assert "da-elm" in (tmp_path / "r.html").read_text()


def test_methods_without_a_network_need_no_torch():
    code = (
        "import sys, numpy, augment; X = numpy.random.default_rng(0).normal(size=(40, 1, 8));"
        "augment.SoftSensor(method='just-in-time').fit(X, X[:, 0, 0]).predict(X); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
