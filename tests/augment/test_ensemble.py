"""The default diagnoser weighs its members by evidence, and is honest about what it does not know."""

from dataclasses import replace

import numpy as np
import pytest

import augment
from augment import Diagnoser, InputError, Windows
from augment.models.diagnosis import training_set
from augment.models.diagnosis.base import Labelled
from augment.models.diagnosis.ensemble import method, stacking
from augment.models.diagnosis.held_out import HeldOut
from tests.machines import ORDERS, RATE, RPM, bearings, plant, vibration


@pytest.fixture(autouse=True)
def few_windows(monkeypatch):
    monkeypatch.setattr(training_set, "ADDED_PER_CLASS", (30, 30))


def fitted(data, steps=2, **options):
    """With a network that has learned nothing, so that the other members decide."""
    target = options.pop("target", None)
    return Diagnoser(steps=steps, **options).fit(data, target=target)


def weights_of(model):
    return model.method_.state["member_weights"]


def overlapping_classes(rng, count, shift=1.5):
    X = rng.normal(size=(2 * count, 2, 16)) + rng.normal(size=(2 * count, 2, 1))
    X[count:, 0] += shift
    return Windows(X, np.repeat(["normal", "leak"], count), kind="process")


def test_a_fault_that_is_only_stronger_is_seen_by_the_members_that_have_rms(rng):
    def machine():
        X = vibration("normal", 24, rng) * np.repeat([10, 20], 12)[:, None, None]
        return Windows(X, np.repeat(["normal", "worn"], 12), rate=RATE)

    model = fitted(machine())
    assert model.score(machine()) > 0.9
    assert weights_of(model)["waveform indicators"] > 2 * weights_of(model)["spectrum"]


def test_the_envelope_spectrum_gets_the_weight_where_only_it_tells_faults_apart(rng):
    def machine():
        X = [vibration("inner", 9, rng, order=order) for order in (ORDERS["inner"], 1.15 * ORDERS["inner"])]
        return Windows(np.concatenate(X), np.repeat(["a", "b"], 9), rate=RATE, rpm=RPM)

    weights = weights_of(fitted(machine(), rpm_range=(1300, 2300)))
    assert weights["envelope spectrum"] > 1.5 * max(weights["spectrum"], weights["spectrum, real only"])


def test_synthetic_windows_are_held_out_with_their_parents():
    more = augment.generate(bearings(), per_class=30)
    fold = HeldOut.of([Labelled(more, np.unique(more.y, return_inverse=True)[1])]).fold
    assert (fold[more.synthetic] == fold[more.parents[more.synthetic, 0]]).all()
    assert set(fold) == {0, 1, 2}


def test_probabilities_are_about_as_sure_as_they_are_right(rng):
    model, test = fitted(overlapping_classes(rng, 150), false_alarms=0.49), overlapping_classes(rng, 500)
    assert 0.7 < model.score(test) < 0.8
    assert model.predict_proba(test).max(1).mean() == pytest.approx(model.score(test), abs=0.06)


def test_a_window_unlike_all_in_training_gets_a_less_sure_answer(rng):
    model, test = fitted(plant(20)), plant(seed=1)
    strange = replace(test, X=test.X + 40 * rng.normal(size=test.X.shape))
    assert model.predict_proba(strange).max(1).mean() < 0.55 < 0.8 < model.predict_proba(test).max(1).mean()


@pytest.mark.parametrize("name", ["ensemble", "features"])
def test_false_alarms_are_held_to_the_share_that_is_set(name, rng, tmp_path):
    data, healthy = overlapping_classes(rng, 300), overlapping_classes(rng, 600)[:600]

    def alarms(share):
        fitted(data, method=name, generator=None, false_alarms=share).save(tmp_path / "model")
        return (Diagnoser.load(tmp_path / "model").predict(healthy) == "leak").mean()

    assert 0.01 < alarms(0.05) < 0.1 < 0.15 < alarms(0.45)


def test_a_limit_on_false_alarms_needs_healthy_windows():
    with pytest.raises(InputError, match="needs a few real healthy windows"):
        fitted(plant(labels=("leak", "hot")), method="features", false_alarms=0.05)


def test_members_that_disagree_with_the_rest_on_the_target_lose_weight():
    consensus = np.array([0, 0, 0, 1])
    by_member = {"agrees": np.eye(2)[consensus], "all healthy": np.eye(2)[[0, 0, 0, 0]]}
    weights = stacking.by_agreement(dict.fromkeys(by_member, 1.0), by_member, consensus)
    assert weights == pytest.approx({"agrees": 1.6, "all healthy": 0.4}, abs=0.01)


def test_self_training_makes_the_target_surer(monkeypatch):
    def certainty():
        target, test = (
            replace(own, X=own.X + 0.4 * np.roll(own.X, 2, -1) + 3 * np.sin(np.arange(1024))) for own in sets
        )
        model = fitted(replace(bearings(), bearing=None), target=target, generator=None)
        return model.predict_proba(test)[np.arange(len(test)), np.searchsorted(model.classes_, test.y)].mean()

    sets = [replace(bearings(15, seed), bearing=None) for seed in (1, 2)]
    adapted = certainty()
    monkeypatch.setattr(method, "SELF_TRAINING_ROUNDS", 0)
    assert adapted > certainty() + 0.02


def test_fault_frequencies_choose_among_faults_that_were_only_simulated(rng):
    """Each simulated fault rings a resonance of its own, and the real one rings the other's."""
    data = bearings(length=4096)
    model = fitted(replace(data, synthetic=data.y != "normal"))
    X = vibration("inner", 10, rng, length=4096, resonance_hz=3800)
    probabilities = model.predict_proba(Windows(X, rate=RATE, rpm=RPM))
    assert probabilities[:, model.classes_.tolist().index("inner")].min() > 0.75


def test_a_shift_that_all_classes_share_is_taken_out_of_the_target(monkeypatch, rng):
    """Wear doubles the RMS twice, and the target's sensor reads nearly halfway to the next stage."""

    def machine(gain):
        sizes = gain * np.repeat([1, 2, 4], 30) * rng.lognormal(0, 0.07, 90)
        X = vibration("normal", 90, rng) * sizes[:, None, None]
        return Windows(X, np.repeat(["normal", "worn", "failing"], 30), rate=RATE, kind="vibration")

    source, target, test = machine(1), machine(1.4), machine(1.4)
    adapted = fitted(source, target=target, generator=None).score(test)
    monkeypatch.setattr(method, "SHIFT_ROUNDS", 0)
    assert adapted > fitted(source, target=target, generator=None).score(test) + 0.05


def test_the_network_trains_briefly_only_where_held_out_windows_leave_it_nothing_to_mend(monkeypatch, rng):
    monkeypatch.setattr(method, "STEPS", 20)
    monkeypatch.setattr(method, "FEWEST_STEPS", 3)

    def steps(data, **given):
        totals = {}
        Diagnoser().fit(data, progress=lambda stage, done, total: totals.update({stage: total}), **given)
        return totals["Training"]

    clear = overlapping_classes(rng, 20, shift=30)
    assert steps(clear) == 3
    assert steps(clear, target=clear) == steps(overlapping_classes(rng, 20, shift=0)) == 20


def test_the_shift_alone_does_not_relabel_a_class_of_a_few_windows():
    shifted, unshifted = (
        np.repeat([[0.7, 0.2, 0.1], [0.1, 0.6, 0.3]], [8, 3], 0),
        np.tile([0.01, 0.01, 0.98], (11, 1)),
    )
    assert method._hedged(shifted, unshifted).argmax(1).tolist() == [0] * 8 + [2] * 3
