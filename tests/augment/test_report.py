import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import augment
from augment import InputError, Windows
from augment.quality.report.figures import Comparison, RefusedWindows
from tests.machines import bearings, plant, process


def verdict_on(real, X, label="leak"):
    return augment.quality_report(real, Windows(X, np.full(len(X), label))).classes[0]


def test_each_verdict_is_given_for_its_cause(rng):
    real, good = plant(20), process("leak", 60, rng)
    shrunk = good.mean(-1, keepdims=True) + 0.2 * (good - good.mean(-1, keepdims=True))
    assert verdict_on(real, good).verdict == "use"
    assert verdict_on(real, np.r_[good, shrunk]).verdict == "filter"
    assert verdict_on(real, shrunk).verdict == "do not use"
    collapsed = verdict_on(real, good[:1] + 0.01 * (good - good.mean(0)))
    assert (collapsed.accepted, collapsed.set_refused_for, collapsed.usable_share) == (60, "collapse", 0)


def test_a_missed_operating_point_is_reported(rng):
    real = Windows(np.r_[process("leak", 20, rng), process("leak", 8, rng, load=1)], ["leak"] * 28)
    finding = verdict_on(real, process("leak", 60, rng))
    assert finding.verdict == "narrow"
    assert ("clusters covered", 1, 2) in [figure[:3] for figure in finding.figures]


def test_thin_evidence_and_the_impact_offset_are_noted():
    notes = " ".join(augment.quality_report(bearings(3), bearings(seed=1)).classes[0].notes)
    assert "Evidence is thin: 3 real windows" in notes
    assert re.search(r"inner impacts [+-]0\.\d% from the expected", notes)


def test_sets_need_no_labels_and_labels_need_no_common_type():
    real, new = plant(labels=("leak",)), plant(seed=1, labels=("leak",))
    expected = augment.quality_report(real, new).accepted
    for first, second in [(None, None), (real.y, None), (np.full(10, 3), np.full(10, "3"))]:
        assert (
            augment.quality_report(replace(real, y=first), replace(new, y=second)).accepted == expected
        ).all()


def test_sets_that_cannot_be_compared_are_refused():
    with pytest.raises(InputError, match="rates are 12000 and 48000"):
        augment.quality_report(bearings(), replace(bearings(), rate=48_000))
    with pytest.raises(InputError, match="no window is marked as synthetic"):
        augment.quality_report(plant())


@pytest.mark.parametrize("machine", [bearings, plant])
def test_the_command_writes_every_file_and_labels_stay_text(run, machine):
    labels = np.repeat(["=1+1", "<script>alert(1)</script>", r"$\bad{$ [red]"], 10)
    replace(machine(), y=labels).save("real.npz")
    X = machine(seed=1).X.copy()
    X[0, 0, 0], X[11] = np.nan, machine().X[11]
    np.savez("new.npz", X=X, y=labels)
    result = run("quality-report real.npz new.npz --out r.html --verdicts v.csv --json r.json --keep k.npz")
    assert result.exit_code == 0
    assert "[red]" in result.stdout

    rows, page = pd.read_csv("v.csv"), Path("r.html").read_text("utf-8")
    assert rows.reason[[0, 11]].tolist() == ["not finite", "copy"]
    assert rows.label[0] == "'=1+1"
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page))
    assert json.loads(Path("r.json").read_text())["accepted"] == rows.accepted.sum() > 20
    np.testing.assert_array_equal(augment.load("k.npz").X, X[rows.accepted])


def test_one_file_is_split_and_its_real_windows_are_kept(run):
    X = np.r_[plant().X, plant(seed=1).X[:9], plant().X[:1]]
    Windows(X, np.r_[plant().y, ["normal"] * 10], synthetic=np.arange(40) >= 30).save("both.npz")
    run("quality-report both.npz --verdicts v.csv --keep k.npz")
    assert pd.read_csv("v.csv").window.tolist() == list(range(30, 40))
    assert np.bincount(augment.load("k.npz").synthetic).tolist() == [30, 9]


@pytest.mark.parametrize(
    ("option", "status"), [("", 0), ("--fail-under 0.4", 0), ("--fail-under 0.6", 3), ("--fail-under 60", 3)]
)
def test_only_fail_under_sets_the_exit_status(run, option, status):
    plant().save("real.npz")
    Windows(np.r_[plant().X, plant(seed=1).X], np.tile(plant().y, 2)).save("new.npz")
    assert run(f"quality-report real.npz new.npz {option}").exit_code == status


def test_a_page_is_made_when_nothing_can_be_drawn_or_kept(run):
    plant().save("real.npz")
    np.savez("new.npz", X=np.r_[plant().X[:1], np.full((1, 4, 40), np.nan)], y=["unheard of", "leak"])
    result = run("quality-report real.npz new.npz --out r.html --keep k.npz")
    assert "unknown class" in Path("r.html").read_text("utf-8")
    assert "k.npz was not written" in result.stderr


def test_a_generator_that_was_tuned_on_the_gates_statistics_is_named():
    notes = augment.quality_report(augment.generate(plant(), method="surrogate", per_class=15)).notes
    assert "no independent judge" in " ".join(notes)


class TestUsefulness:
    """The fault shifts one channel of 24, which a few windows cannot tell from chance in the others."""

    def windows(self, rng, count, shift):
        X = rng.normal(size=(count, 24, 30)) + rng.normal(size=(count, 24, 1))
        return X + shift * (np.arange(24) == 0)[:, None]

    @pytest.fixture
    def real(self, rng):
        X = np.r_[self.windows(rng, 60, 0), self.windows(rng, 18, 3)]
        return Windows(X, ["normal"] * 60 + ["leak"] * 18, group=np.arange(78) % 3, kind="process")

    def test_windows_that_are_varied_on_purpose_and_help_are_not_rejected(self, real, rng):
        X = np.r_[self.windows(rng, 128, 0), self.windows(rng, 128, 3)]
        X[:, 1:] += 6 * rng.normal(size=(256, 23, 1))
        X[:, 1:] *= rng.lognormal(0, 1, (256, 23, 1))
        report = augment.quality_report(real, Windows(X, np.repeat(["normal", "leak"], 128)))
        assert report.accepted.mean() < 0.2
        assert report.usefulness.with_all < report.usefulness.real_only - 0.1
        assert report.classes[0].verdict == "varied"

    def test_mislabelled_windows_raise_the_error(self, real, rng):
        report = augment.quality_report(real, Windows(self.windows(rng, 90, -3), ["leak"] * 90))
        assert report.usefulness.with_all > report.usefulness.real_only
        assert report.usefulness.helped == []

    def test_copies_of_held_out_windows_do_not_leak(self, rng):
        real = Windows(rng.normal(size=(40, 6, 30)), ["a", "b"] * 20, kind="process")
        copies = replace(real, X=real.X + 0.05 * rng.normal(size=real.X.shape))
        assert augment.quality_report(real, copies).usefulness.with_all > 0.3

    def test_it_needs_enough_real_windows(self):
        assert augment.quality_report(plant(4), plant(seed=1)).usefulness is None


@pytest.mark.parametrize("machine", [bearings, plant])
def test_a_picture_keeps_nothing_of_the_class_that_was_drawn_before_it(machine):
    real, other = machine(), machine(seed=1)
    first, _, last = augment.quality_report(real, replace(other, X=other.X * np.float32(3)))._sections
    pictures, refused = Comparison(), RefusedWindows()
    pictures.png([first.pair])
    refused.png(first.refusals, first.pair.context)
    assert pictures.png([last.pair]) == Comparison().png([last.pair])
    shown = last.refusals[:1], last.pair.context
    assert refused.png(*shown) == RefusedWindows().png(*shown)
