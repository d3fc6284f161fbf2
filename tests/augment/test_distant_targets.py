"""Transfer through intermediate domains, and to a machine with other channels."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from augment import Diagnoser, InputError, Windows
from augment.models.diagnosis import analogy, transitive
from tests.machines import bearings, plant


def quick(method, **options):
    return Diagnoser(method=method, generator=None, steps=2, **options)


def turned(degrees, seed=0):
    """Two classes on opposite sides of a circle of levels, which each domain turns further."""
    rng, y = np.random.default_rng(seed), np.repeat(["normal", "leak"], 30)
    angles = np.radians(degrees + 180 * (y == "leak") + rng.normal(0, 8, 60))
    levels = 10 * np.c_[np.cos(angles), np.sin(angles)]
    return Windows(levels[..., None] + rng.normal(size=(60, 2, 8)), y, kind="process")


def test_intermediate_domains_lead_to_a_target_that_one_step_gets_backwards():
    domains, test = [turned(degrees, degrees) for degrees in (30, 60, 90, 120)], turned(120, 1)
    assert quick("ensemble").fit(turned(0), target=domains[-1]).score(test) < 0.2
    assert quick("transitive").fit(turned(0), target=domains).score(test) > 0.9


def test_only_sure_pseudo_labels_are_carried_and_no_true_ones():
    source, seen = turned(0), []

    def label(known, domain):
        seen.append(len(known))
        return np.tile(["normal", "leak"], 30), np.r_[np.linspace(0.6, 1, 40), np.full(20, 0.4)]

    carried = transitive.carried_through(source, [turned(30), turned(60)], label)
    assert seen == [60, 100]
    np.testing.assert_array_equal(carried.X[60:100], turned(30).X[:40])
    assert carried.y[60:64].tolist() == ["normal", "leak"] * 2


def test_several_targets_need_the_method_and_must_fit():
    with pytest.raises(InputError, match='method="transitive"'):
        quick("dann").fit(plant(), target=[plant(), plant()])
    with pytest.raises(InputError, match="target 1 does not fit"):
        quick("transitive").fit(plant(), target=[plant(length=30), plant()])


def test_the_command_takes_the_targets_in_turn(run):
    for rpm in (1800, 1900, 2000):
        bearings(5, rpm, rpm=rpm).save(f"{rpm}.npz")
    line = "train 1800.npz --target 1900.npz --target 2000.npz --generator none --steps 2 --out model"
    assert "Target 1: " in run(f"{line} --method transitive").output
    assert "adapts to one target" in run(line).output


ANALOGUES = {"T": "temperature", "SP": "set point", "P": "pressure", "Q": "flow"}


def other_plant(count, seed, names=tuple(ANALOGUES)):
    data = plant(count, seed)
    X = data.X[:, [2, 3, 0, 1]] * np.array([[1.8], [0.01], [14.5], [60]]) + np.array(
        [[32], [0], [-14.7], [0]]
    )
    return Windows(X[:, [list(ANALOGUES).index(name) for name in names]], data.y, channels=names)


@pytest.mark.parametrize("names", [("T", "SP", "P", "Q"), ("P", "T")])
def test_analogy_finds_the_pairs_and_a_class_that_the_target_has_no_label_of(names, tmp_path, caplog):
    caplog.set_level(logging.INFO, "augment")
    source, few = plant(20), other_plant(4, 1, names)
    model = quick("analogy").fit(source, labelled_target=few[few.y != "hot"])
    model.save(tmp_path / "model")
    assert Diagnoser.load(tmp_path / "model").pairs_ == {name: ANALOGUES[name] for name in names}
    assert " x pressure " in caplog.text
    assert model.score(other_plant(20, 2, names)) > 0.9


def test_a_channel_that_the_source_lacks_is_kept_and_named(caplog):
    caplog.set_level(logging.INFO, "augment")
    source = plant(20)
    source = replace(source, X=source.X[:, :3], channels=source.channels[:3])
    assert quick("analogy").fit(source, labelled_target=other_plant(4, 1)).score(other_plant(9, 2)) > 0.9
    assert "no analogue of SP" in caplog.text


def test_channels_that_are_alike_by_themselves_are_paired_by_how_they_depend_on_the_others(rng):
    def structure(order):
        leaders = rng.normal(size=(40, 4, 50))
        X = np.concatenate([leaders, 0.8 * leaders + 0.6 * rng.normal(size=leaders.shape)], 1)
        X[20:, :4] += np.array([[1], [-1], [3], [-3]])
        return analogy.Structure.of(np.split(X[:, order], 2))

    order = rng.permutation(8)
    source, target = structure(np.arange(8)), structure(order)
    assert analogy.paired(source, target)[1].tolist() == order.tolist()
    assert analogy.paired(source, target._replace(kernel=0 * target.kernel))[1].tolist() != order.tolist()


def test_units_are_found_from_labels_that_cover_only_one_operating_state(rng):
    def windows(states):
        slopes = np.array(states)[:, None, None] * np.linspace(-1, 1, 30)
        return 20 * np.array(states)[:, None, None] + slopes + rng.normal(0, 0.1, (len(states), 1, 30))

    gains, offsets = analogy.calibration([windows([-1, 1] * 20)], [3 * windows([1, 1, 1]) + 7])
    assert 20 * gains + offsets == pytest.approx(67, abs=0.5)
    assert gains == pytest.approx(3, rel=0.1)


def test_analogy_needs_two_shared_classes():
    with pytest.raises(InputError, match="two classes or more on both"):
        quick("analogy").fit(plant(), labelled_target=other_plant(4, 1)[:4])


def test_the_command_reads_logs_with_other_columns_and_prints_the_pairs(run):
    for name, data in {"old": plant(12), "few": other_plant(4, 1), "new": other_plant(5, 2)}.items():
        log = pd.DataFrame(np.concatenate(data.X.mT), columns=data.channels)
        log.assign(label=data.y.repeat(40)).to_csv(f"{name}.csv", index=False)
    options = "--window 40 --channels pressure,flow,temperature --generator none --steps 2"
    result = run(f"train old.csv --labelled-target few.csv --method analogy {options} --out model")
    assert " x temperature " in result.output.split("T = ")[1].splitlines()[0]
    run("predict model new.csv --out labels.csv")
    assert pd.read_csv("labels.csv").label.tolist() == other_plant(5, 2).y.tolist()
