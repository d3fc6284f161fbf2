from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.signal import resample_poly
from sklearn.model_selection import cross_val_score

from augment import Diagnoser, InputError, Windows
from augment.models.diagnosis import training_set
from augment.models.diagnosis.methods import ADAPTING_NETWORKS, DIAGNOSERS
from tests.machines import RATE, bearings, plant, vibration

CASES = [
    (name, machine)
    for name in DIAGNOSERS
    for machine in (bearings, plant)
    if machine is bearings or name not in ("lines", "matching")
]


@pytest.fixture(autouse=True)
def few_synthetic_windows(monkeypatch):
    monkeypatch.setattr(training_set, "ADDED_PER_CLASS", (24, 24))


def quick(method="source-only", **options):
    return Diagnoser(method=method, **{"steps": 60, "generator": None} | options)


def weights(model, part):
    return np.concatenate(
        [v.ravel() for k, v in model.method_.state["weights"].items() if k.startswith(part)]
    )


@pytest.mark.parametrize(("method", "machine"), CASES)
def test_every_method_learns_saves_and_labels_each_window_alone(method, machine, tmp_path):
    test = machine(seed=2)
    model = quick(method).fit(machine(), target=machine(seed=1), labelled_target=machine(2, seed=3))
    chances = model.predict_proba(test)
    assert model.score(test) >= 0.9
    np.testing.assert_allclose(chances.sum(1), 1)
    np.testing.assert_allclose(model.predict_proba(test[:3]), chances[:3], atol=1e-4)
    model.save(tmp_path / "model")
    np.testing.assert_allclose(Diagnoser.load(tmp_path / "model").predict_proba(test), chances, atol=1e-9)


def test_the_targets_labels_and_names_cannot_reach_the_model(tmp_path):
    target = bearings(seed=1)
    for name, given in (("a", target), ("b", replace(target, y=target.y[::-1], group=target.y))):
        Diagnoser(steps=20).fit(bearings(4), target=given).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize("method", [*ADAPTING_NETWORKS, "tca", "jda", "meda"])
def test_a_mostly_healthy_target_is_not_forced_into_the_sources_shares(method):
    target = plant(60, seed=1)[:63]
    assert (
        quick(method, steps=120).fit(plant(20), target=target).score(plant(seed=2, labels=("normal",))) >= 0.9
    )


def test_adaptation_undoes_a_sensor_offset():
    def drifted(seed):
        data = plant(30, seed)
        return replace(data, X=data.X + np.float32([-3.5, -0.175, 0, 0])[:, None])

    plain, adapted = (
        quick(method, steps=150).fit(plant(30), target=drifted(1)).score(drifted(2))
        for method in ("source-only", "adabn")
    )
    assert adapted > plain + 0.1


def test_a_model_accepts_another_rate_length_and_speed():
    model, test = (
        Diagnoser(steps=80, rpm_range=(1400, 1800)).fit(bearings(4)),
        bearings(seed=1, rpm=1450, length=3000),
    )
    assert model.score(replace(test, X=resample_poly(test.X, 5, 2, axis=-1), rate=2.5 * RATE)) >= 0.9


def test_on_another_machine_the_fault_lines_decide(rng):
    X = [
        vibration(label, 8, rng, length=4096, resonance_hz=hz)
        for label, hz in (("normal", 5300), ("inner", 3800), ("outer", 2500))
    ]
    other = Windows(
        np.diff(np.concatenate(X), 3),
        np.repeat(["normal", "inner", "outer"], 8),
        rate=2 * RATE,
        rpm=3600,
        bearing="6205",
    )
    assert Diagnoser(steps=40).fit(bearings(4, length=4096)).score(other) >= 0.9


def test_channels_are_matched_by_name():
    model, test = quick("features").fit(plant()), plant(seed=1)
    np.testing.assert_array_equal(
        model.predict_proba(replace(test, X=test.X[:, ::-1], channels=test.channels[::-1])),
        model.predict_proba(test),
    )
    with pytest.raises(InputError, match="the model has channels pressure"):
        model.predict(replace(test, channels=list("abcd")))


def test_synthetic_windows_are_used_as_they_are(monkeypatch):
    monkeypatch.setattr(training_set, "generate", None)
    assert (
        Diagnoser(method="features").fit(replace(plant(), synthetic=np.arange(30) % 2)).score(plant(seed=1))
        == 1
    )


def test_parts_are_frozen_tuned_or_retrained():
    start = quick().fit(plant())
    parts = {"input": "freeze", "features": "fine-tune", "classifier": "retrain"}
    model = quick(pretrained=start, parts=parts, steps=5, seed=1).fit(plant(seed=1))
    np.testing.assert_array_equal(weights(model, "input"), weights(start, "input"))
    assert 0.9 < np.corrcoef(weights(model, "features.1"), weights(start, "features.1"))[0, 1] < 1
    assert np.corrcoef(weights(model, "classifier"), weights(start, "classifier"))[0, 1] < 0.5


def test_a_pretrained_network_serves_other_channels_and_classes():
    start, data = (
        quick().fit(plant(labels=("normal", "leak"))),
        replace(plant(), X=plant().X[:, :3], channels=None),
    )
    assert quick(pretrained=start).fit(data).score(data) >= 0.9
    with pytest.raises(InputError, match="input cannot be frozen"):
        quick(pretrained=start, parts={"input": "freeze"}).fit(data)


def test_your_own_module_is_copied_trained_and_needed_again(tmp_path):
    module = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(160, 9))
    before = module[1].weight.clone()
    quick("dann", network=module).fit(plant(), target=plant(seed=1)).save(tmp_path / "model")
    assert torch.equal(module[1].weight, before)
    assert Diagnoser.load(tmp_path / "model", network=module).score(plant(seed=2)) >= 0.8
    with pytest.raises(InputError, match="your own network"):
        Diagnoser.load(tmp_path / "model")


def test_it_is_a_scikit_learn_classifier_of_arrays():
    assert (
        cross_val_score(
            Diagnoser(method="features", healthy_label=0), plant().X, np.repeat([0, 1, 2], 10), cv=2
        ).min()
        >= 0.9
    )


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("dann", "`target`"),
        ("tradaboost", "`labelled_target`"),
        ("magic", "choose from"),
        ("lines", "`bearing`"),
    ],
)
def test_a_method_says_what_it_needs(method, message):
    with pytest.raises(InputError, match=message):
        quick(method).fit(plant())


def test_the_commands_go_from_recordings_to_verdicts(run, rng):
    for label in ("normal", "inner"):
        np.save(label, vibration(label, 1, rng, length=8192)[0, 0])
    np.save("today", resample_poly(vibration("inner", 1, rng, length=4096)[0, 0], 2, 1))
    Path("manifest.csv").write_text("path,label\nnormal.npy,normal\ninner.npy,=inner\n")
    assert run("train manifest.csv --window 1024 --rate 12000 --steps 40 --out model").exit_code == 0
    result = run("predict model today.npy --rate 24000 --out labels.csv")
    rows = pd.read_csv("labels.csv")
    assert (set(rows.label), set(rows.recording)) == ({"'=inner"}, {"today.npy"})
    np.testing.assert_allclose(rows.start_s, np.arange(4) * 1024 / 12000)
    np.testing.assert_allclose(rows["p_=inner"] + rows.p_normal, 1, atol=1e-5)
    assert ["today.npy", "=inner", "4", "4", "none"] in map(str.split, result.stdout.splitlines())
    assert "cannot be read as a saved model" in run("predict manifest.csv today.npy --out labels.csv").stderr


def test_scarce_real_faults_survive_the_sample(monkeypatch, rng):
    monkeypatch.setattr(training_set, "MOST_PER_CLASS", 50)
    data = replace(plant(500), synthetic=np.arange(1500) % 500 >= 3)
    chosen = training_set.training_set(data, None, None, None, rng, None)
    assert (len(chosen), (~chosen.synthetic).sum()) == (150, 9)


def test_other_units_and_a_mistyped_healthy_label_are_refused():
    model = quick("features").fit(replace(plant(), units=["kPa", "l/s", "C", ""]))
    with pytest.raises(InputError, match="in kPa, and the data has it in bar"):
        model.predict(replace(plant(), units=["bar", "l/s", "C", ""]))
    with pytest.raises(InputError, match="'fine' has no windows"):
        quick("features", healthy_label="fine").fit(plant())


def test_process_data_at_a_rate_that_does_not_divide_the_window():
    model, test = quick("features").fit(replace(plant(), rate=3)), plant(seed=1)
    assert model.predict(replace(test, X=test.X[..., 1::3], rate=1)).shape == (30,)


def test_the_false_alarm_share_is_checked_and_saved(tmp_path):
    with pytest.raises(InputError, match=r"between 0 and 0\.5"):
        quick("features", false_alarms=5).fit(plant())
    quick("features", false_alarms=0.02).fit(plant()).save(tmp_path / "model")
    assert Diagnoser.load(tmp_path / "model").false_alarms == 0.02
