"""What sets each method apart, on data where only its own idea can work."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from augment import Diagnoser
from augment.models.detection.base import Task
from augment.models.detection.methods import detector_named
from augment.models.diagnosis import matching, meda
from tests.machines import bearings, plant

SOURCE = plant(30)


def fitted(method, source=SOURCE, steps=120, **targets):
    return Diagnoser(method=method, steps=steps, generator=None).fit(source, **targets)


def shifted(by_class):
    """The plant with an offset on each class's set point."""
    target = plant(30, seed=1)
    return replace(
        target, X=target.X + np.float32(np.outer(np.repeat(by_class, 30), [0, 0, 0, 1]))[..., None]
    )


def projected_gap(method, target):
    """The squared distance between a class's centres in the two domains, as a share of the variance."""
    model = fitted(method, target=target).method_
    Z = np.array([model.describe(own) @ model.state["axes"] for own in (SOURCE, target)])
    ours, theirs = Z.reshape(2, 3, 30, -1).mean(2)
    return np.square(ours - theirs).sum(1).mean() / Z.var((0, 1)).sum()


def test_tca_loses_a_gap_that_all_classes_share():
    assert projected_gap("tca", shifted([1, 1, 1])) < 0.3


def test_jda_also_loses_gaps_that_differ_by_class():
    target = shifted([0, 1, -1])
    assert projected_gap("jda", target) < 0.5 * projected_gap("tca", target)


def test_medas_alignment_closes_the_gap(monkeypatch):
    target = replace(SOURCE, X=plant(30, seed=1).X + np.float32([-1.5, -0.075, 0.4, 0])[:, None])
    aligned = projected_gap("meda", target)
    monkeypatch.setattr(meda, "ALIGNMENT", 0)
    assert aligned < 0.5 * projected_gap("meda", target)


@pytest.mark.parametrize(("method", "accuracy"), [("fine-tune", 0.9), ("tradaboost", 0.7)])
def test_the_targets_labels_win_where_the_source_misleads(method, accuracy):
    def swapped(count, seed):
        return replace(plant(count, seed), y=np.repeat(["normal", "hot", "leak"], count))

    model, test = fitted(method, steps=180, labelled_target=swapped(8, 1)), swapped(20, 2)
    assert model.score(test) >= accuracy


def test_sae_lk_pretrains_a_sparse_code_from_its_seed_alone():
    state = torch.get_rng_state()
    model = fitted("sae-lk", steps=300, target=SOURCE).method_
    assert model.trained.layer(model.inputs(SOURCE), 0).mean() < 0.43  # Activity starts at a half.
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("rpm", [900, 1800])
def test_matching_gives_an_impact_the_same_samples_at_any_speed(rpm):
    data = bearings(3, rpm=rpm, length=4096)
    model = fitted("matching", data, steps=1, target=data).method_
    spectrum = np.abs(np.fft.rfft(model.inputs(data[data.y == "inner"])[:, 0])).mean(0)
    assert matching.MOST_POINTS / spectrum.argmax() == pytest.approx(matching.POINTS_PER_IMPACT, rel=0.03)


@pytest.mark.parametrize("method", ["linear", "autoencoder"])
def test_a_detector_forgives_the_patterns_of_healthy_windows_and_no_others(method, rng):
    usual, other = rng.choice([-1.0, 1.0], (2, 1, 1, 100))
    scorer = detector_named(method)(None)
    scorer.fit(rng.normal(size=(200, 1, 1)) * usual, Task(None, None, rng=rng, steps=100))
    assert scorer.errors(usual).item() < 0.1 * scorer.errors(other).item()
