from dataclasses import replace

import numpy as np
import pytest

from augment import Diagnoser, InputError
from augment.models.diagnosis.shallow import Jda
from tests.machines import bearings, plant


def open_set(method="features", **options):
    return Diagnoser(method=method, generator=None, unknown=True, **options)


@pytest.mark.parametrize(("machine", "new"), [(bearings, "outer"), (plant, "hot")])
def test_a_new_fault_is_unknown_and_the_others_keep_their_labels(machine, new, tmp_path):
    source, test = machine(40), machine(20, seed=1)
    open_set().fit(source[source.y != new]).save(tmp_path / "model")
    model = Diagnoser.load(tmp_path / "model")
    labels = model.predict(test)
    assert set(labels[test.y == new]) == {"unknown"}
    assert np.mean(labels[test.y != new] == test.y[test.y != new]) >= 0.9
    assert model.score(test) == np.mean(labels == np.where(test.y == new, "unknown", test.y))
    np.testing.assert_allclose(model.novelty(test[:3]), model.novelty(test)[:3], rtol=1e-5)


def test_a_known_fault_at_another_speed_is_not_new():
    model = open_set().fit(bearings(20, labels=("normal", "inner")))
    assert model.score(bearings(seed=1, rpm=1400)) >= 0.9


def test_looking_for_new_faults_leaves_the_probabilities_alone():
    plain = Diagnoser(method="features", generator=None).fit(plant())
    np.testing.assert_array_equal(
        open_set().fit(plant()).predict_proba(plant(seed=1)), plain.predict_proba(plant(seed=1))
    )
    with pytest.raises(InputError, match="train it with `unknown`"):
        plain.novelty(plant())


def test_a_new_fault_in_the_target_is_kept_out_of_adaptation(monkeypatch, caplog):
    tasks, target = [], plant(20, seed=1)
    monkeypatch.setattr(Jda, "fit", lambda self, task: tasks.append(task))
    open_set("jda").fit(plant(40, labels=("normal", "leak")), target=target)
    kept = np.isin(target.X[:, 0, 0], tasks[0].target.X[:, 0, 0])
    assert not kept[target.y == "hot"].any()
    assert kept[target.y != "hot"].mean() >= 0.9
    assert "like no known class" in caplog.text


def test_integer_labels_stay_integers():
    model = open_set(healthy_label=0).fit(plant(40).X[:80], np.repeat([0, 1], 40))
    assert model.predict(plant(1, seed=1).X).tolist() == [0, 1, "unknown"]


def test_the_tables_report_new_faults():
    found = (
        open_set()
        .fit(plant(40, labels=("normal", "leak")))
        .assess(replace(plant(1, 1), recording=list("abc")))
    )
    assert found.windows.label.tolist() == found.recordings.label.tolist() == ["normal", "leak", "unknown"]
    assert found.windows.reason.tolist() == ["", "", "new fault"]
    assert (found.windows.novelty > 1).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("data", "message"),
    [(plant(labels=("normal", "unknown")), "rename it"), (plant(1), "two that do not overlap")],
)
def test_data_that_cannot_show_a_new_fault_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        open_set().fit(data)
