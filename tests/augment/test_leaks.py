"""Ways in which a test window could reach the training set."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from torch.utils.data import DataLoader

import augment
from augment import InputError, Windows
from tests.machines import plant

pytestmark = pytest.mark.usefixtures("run")


def shared(one, other):
    return {w.tobytes() for w in one} & {w.tobytes() for w in other}


@pytest.mark.parametrize("seed", range(4))
def test_copies_of_a_recording_stay_on_one_side(seed, rng):
    X = np.tile(rng.normal(size=(24, 1, 16)), (2, 1, 1))
    data = Windows(X, np.arange(48) % 24 // 12, group=np.arange(48) // 4)
    train, test = data.split(seed=seed)
    assert (shared(train.X, test.X), len(train) + len(test)) == (set(), 48)
    assert not shared(*(side.X for side in data.split(hold_out=[seed])))


def test_an_evaluation_does_not_learn_noise_from_copies(rng):
    X = np.tile(rng.normal(size=(60, 1, 16)), (2, 1, 1))
    data = Windows(X, np.arange(120) % 60 // 30, group=np.arange(120) // 10)
    runs = augment.evaluate(data, classifier="features", methods=["none"], seeds=1).runs
    assert runs.balanced_accuracy.mean() < 70


def test_a_split_names_a_class_that_one_side_lacks(caplog):
    replace(plant(), group=np.r_[np.arange(20) // 5, [9] * 10]).split()
    assert f"the test set has no window of {plant().y[-1]}" in caplog.text


@pytest.fixture
def exported(run):
    more = augment.generate(plant(), per_class=14, method="noise")
    more.save("set.csv")
    return more, pd.read_csv("set.csv", keep_default_na=False)


def test_parents_survive_a_sorted_export(exported):
    more, table = exported
    order = np.random.default_rng(0).permutation(len(more))
    table.iloc[order].to_csv("sorted.csv", index=False)
    np.testing.assert_array_equal(augment.load("sorted.csv").parents, more[order].parents)


@pytest.mark.parametrize("first", [0, 1])
def test_a_sorted_export_with_no_row_numbers_is_refused(exported, first):
    more, table = exported
    table = table.drop(columns="row").assign(about=table.about.str.replace('"row": ["row", "<i8"], ', ""))
    table["about"] = table.about.str.replace(', "row": ["row", "<i8"]', "")
    np.testing.assert_array_equal(augment.load(table).parents, more.parents)
    with pytest.raises(InputError, match="reordered"):
        augment.load(table.iloc[[*range(first), *range(len(more) - 1, first - 1, -1)]])


def test_a_saved_generator_that_holds_other_windows_says_so(caplog):
    augment.generate(plant(), per_class=11, method="noise", save_generator="g")
    augment.generate(plant(), per_class=11, from_generator="g")
    assert "not in the data" not in caplog.text
    augment.generate(plant()[::2], per_class=11, from_generator="g")
    augment.AugmentedDataset(plant()[::3], per_class=11, from_generator="g")
    assert all(f"{count} of its 30 real windows are not in the data" in caplog.text for count in (15, 20))


def new_windows(dataset, workers=0):
    return next(iter(DataLoader(dataset, batch_size=len(dataset), num_workers=workers)))[0][30:].numpy()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda dataset: pickle.loads(pickle.dumps(dataset))])
def test_copies_of_a_dataset_repeat_neither_an_epoch_nor_each_other(duplicate):
    dataset = augment.AugmentedDataset(plant(), per_class=12, method="noise")
    one, other = duplicate(dataset), duplicate(dataset)
    epochs = [new_windows(own, workers) for own in (dataset, one, other) for workers in (0, 1, 1)]
    assert len({window.tobytes() for epoch in epochs for window in epoch}) == 9 * 6


def test_a_spawned_worker_keeps_its_rank_without_the_process_group(monkeypatch):
    def sent_to_worker(rank):
        with monkeypatch.context() as patch:
            patch.setattr(torch.distributed, "is_initialized", lambda: True)
            patch.setattr(torch.distributed, "get_rank", lambda: rank)
            return pickle.dumps(augment.AugmentedDataset(plant(), per_class=12, method="noise"))

    first, again, second = (new_windows(pickle.loads(sent_to_worker(rank))) for rank in (0, 0, 1))
    assert (len(shared(first, again)), len(shared(first, second))) == (6, 0)
