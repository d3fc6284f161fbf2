from collections import Counter

import numpy as np
import pytest
import torch
from imblearn.pipeline import make_pipeline
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GroupKFold, cross_validate
from torch.utils.data import DataLoader, DistributedSampler, TensorDataset

import augment
from augment import AugmentedDataset, FaultOversampler, InputError
from tests.machines import bearings, plant

UNEVEN = np.r_[0:14, 20:23]


def epochs(loader, count=3):
    return [[window.numpy().tobytes() for batch, _ in loader for window in batch] for _ in range(count)]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"num_workers": 2, "multiprocessing_context": "fork"},
        {"num_workers": 2, "persistent_workers": True},
        {"num_workers": 1, "multiprocessing_context": "spawn", "persistent_workers": True},
    ],
    ids=["main", "fork", "persistent", "spawn"],
)
def test_no_draw_repeats_over_workers_and_epochs(settings):
    data = plant()[UNEVEN]
    served = Counter(
        window
        for epoch in epochs(DataLoader(AugmentedDataset(data, per_class=20), 8, shuffle=True, **settings))
        for window in epoch
    )
    assert Counter(served.values()) == {3: 17, 1: 3 * 43}


@pytest.mark.parametrize("workers", [0, 2])
def test_the_seed_decides_what_is_served(workers):
    first, again, other = (
        epochs(DataLoader(AugmentedDataset(bearings(3), per_class=9, seed=seed), 4, num_workers=workers), 2)
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_ranks_draw_different_windows(monkeypatch):
    synthetic = []
    for rank in (0, 1):
        monkeypatch.setenv("RANK", str(rank))
        dataset = AugmentedDataset(plant(), per_class=20)
        [served] = epochs(DataLoader(dataset, 8, sampler=DistributedSampler(dataset, 2, rank)), 1)
        synthetic += [window for window in served if window not in plant().X.tobytes()]
    assert len(set(synthetic)) == len(synthetic) == 30


@pytest.mark.parametrize(
    "given",
    [
        lambda X, y: (augment.Windows(X, y.astype(str)),),
        lambda X, y: (X[:, 0].astype(float), y.tolist()),
        lambda X, y: ((100 * X).astype(np.int16), y.astype(np.int8)),
        lambda X, y: (TensorDataset(torch.tensor(X).double(), torch.tensor(y)),),
        lambda X, y: (TensorDataset(torch.tensor(X), torch.eye(3)[y]),),
        lambda X, y: ([(torch.tensor(x), f"class {label}") for x, label in zip(X, y, strict=True)],),
    ],
)
def test_items_keep_their_shapes_and_types_and_classes_come_level(given):
    data = plant()[UNEVEN]
    items = list(AugmentedDataset(*given(data.X, np.unique(data.y, return_inverse=True)[1]), per_class=12))
    assert (
        len({(type(x), x.shape, x.dtype, type(label), getattr(label, "dtype", None)) for x, label in items})
        == 1
    )
    assert list(Counter(str(label) for _, label in items).values()) == [12] * 3


def test_time_may_be_the_first_axis():
    window, _ = AugmentedDataset(plant().X.swapaxes(1, 2), plant().y, time_axis=0, per_class=11)[-1]
    assert window.shape == (40, 4)
    assert (window[:, 3] == 50).all()


def test_a_large_dataset_is_sampled_and_read_on_demand():
    class Long(torch.utils.data.Dataset):
        def __len__(self):
            return 3000

        def __getitem__(self, index):
            return np.random.default_rng(index).normal(size=8), int(index < 5)

    dataset = AugmentedDataset(Long(), per_class=10)
    assert (len(dataset), len(dataset._items.windows)) == (3005, 261)
    np.testing.assert_array_equal(dataset[2999][0], Long()[2999][0])


def test_a_saved_generator_serves_the_pool(tmp_path):
    augment.generate(plant(), method="scaling", per_class=11, save_generator=tmp_path / "saved")
    window, label = AugmentedDataset(plant(), from_generator=tmp_path / "saved", per_class=12)[-1]
    assert np.corrcoef(window[0], plant().X[plant().y == label, 0])[0, 1:].max() > 0.9999


def test_a_class_that_nothing_passes_for_is_refused_at_once():
    with pytest.raises(InputError, match=r"Class hot is .* short"):
        AugmentedDataset(plant(), per_class=12, limits={"temperature": (None, 61.5)})


def test_the_oversampler_tops_up_training_folds_only():
    data = plant(12)[np.r_[0:16, 24:28]]
    pipeline = make_pipeline(FaultOversampler(per_class=20), DummyClassifier())
    folds = cross_validate(
        pipeline,
        data.X,
        data.y,
        groups=np.arange(20) % 4,
        cv=GroupKFold(2),
        scoring=lambda _, X, y: len(X),
        return_estimator=True,
        error_score="raise",
    )
    assert folds["test_score"].tolist() == [10, 10]
    for fitted in folds["estimator"]:
        np.testing.assert_allclose(fitted[-1].class_prior_, 1 / 3)
