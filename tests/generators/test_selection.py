"""VAE selection keeps a subset of candidates that cover the class, and none of those that do not."""

from dataclasses import replace

import numpy as np
import pytest

import augment
from augment import InputError
from augment.generators.latent import selection
from augment.generators.latent.selection import Selector
from augment.generators.samples import Samples
from tests.machines import plant, process, vibration


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr(selection, "STEPS", 60)


def selector_of(X, kind, rng):
    return Selector(X, np.full(len(X), np.nan), np.arange(len(X)), kind, rng)


def candidates(X):
    zeros = np.zeros(len(X), int)
    return Samples(X, zeros, np.full(len(X), np.nan), zeros, np.arange(len(X))[:, None])


@pytest.mark.parametrize(
    ("windows", "kind", "label", "other"),
    [(vibration, "vibration", "inner", "outer"), (process, "process", "leak", "hot")],
)
def test_only_candidates_that_teach_the_real_windows_are_kept(rng, windows, kind, label, other):
    selector = selector_of(windows(label, 12, rng), kind, rng)
    assert selector(candidates(windows(label, 30, rng)), rng).sum() == 24
    assert not selector(candidates(windows(other, 30, rng)), rng).any()


def test_candidates_must_cover_every_state_together_with_those_kept_earlier(rng):
    def at_loads(*loads):
        return np.concatenate([process("leak", 10, rng, load=load) for load in loads])

    selector = selector_of(at_loads(0, 1), "process", rng)
    assert not selector(candidates(at_loads(0, 0)), rng).any()
    assert selector(candidates(at_loads(1, 0, 0)), rng, kept=10).sum() == 16


def test_the_one_odd_window_of_a_small_class_always_counts_in_the_threshold(rng, monkeypatch):
    monkeypatch.setattr(Selector, "_worst_error", lambda self, trained, tested, rng: tested.max())
    X = np.concatenate([process("leak", 4, rng), process("leak", 1, rng, load=1)])
    selectors = [selector_of(X, "process", rng) for _ in range(5)]
    assert [own.threshold for own in selectors] == pytest.approx([selectors[0].real.max(1).mean()] * 5)


def test_a_change_is_allowed_for_only_if_it_is_declared(rng):
    real = process("leak", 12, rng)
    selector, moved = selector_of(real, "process", rng), candidates(real + 30)
    assert not selector(moved, rng).any()
    assert selector(replace(moved, changes={"operating_point": np.ones(12)}), rng).any()


def test_generate_counts_what_selection_leaves_out_and_a_saved_generator_keeps_it(tmp_path):
    data = plant(labels=("normal",))
    more = augment.generate(data, select=True, per_class=50, save_generator=tmp_path / "saved")
    assert len(more) == 50
    assert more.settings["classes"][0]["refused"]["selection"] > 0
    again = augment.generate(data, from_generator=tmp_path / "saved", per_class=50)
    assert again.settings["select"]
    np.testing.assert_array_equal(again.X, more.X)


def test_a_class_that_selection_leaves_short_is_told_so(monkeypatch):
    monkeypatch.setattr(selection, "ATTEMPTS", 0)
    with pytest.raises(augment.ShortfallError, match=r"refused for selection(.|\n)*leave out `select`"):
        augment.generate(plant(labels=("normal",)), method="noise", select=True, per_class=20)


def test_selection_needs_the_gate_and_two_windows_of_each_class():
    with pytest.raises(InputError, match="`select` and `gate=False`"):
        augment.generate(plant(), select=True, gate=False)
    with pytest.raises(InputError, match="class hot has one window"):
        augment.generate(plant()[:21], select=True)
