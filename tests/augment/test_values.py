"""Reading a value for each window, and keeping it true through files and augmentation."""

import numpy as np
import pandas as pd
import pytest
from torch.utils.data import DataLoader

import augment


def write(tmp_path, **columns):
    path = tmp_path / "log.csv"
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


@pytest.fixture
def skewed(rng):
    """High values are rare, and some are unknown. The value is linear in the window, so blends can be checked."""
    level = np.r_[rng.uniform(0, 1, 100), rng.uniform(4, 5, 20)]
    X = level[:, None, None] + rng.normal(0, 0.3, (120, 2, 16))
    return augment.Windows(X, value=np.where(np.arange(120) % 10 == 3, np.nan, X.mean((1, 2))))


def test_each_window_takes_the_value_at_its_last_sample(tmp_path):
    steps = np.arange(60.0)
    lab = np.where(steps % 5 == 0, 10 * steps, np.nan)
    data = augment.load(write(tmp_path, flow=steps, lab=lab, heat=-steps), window=8, value_column="lab")
    assert data.channel_names == ["flow", "heat"]
    np.testing.assert_array_equal(data.X[:, 0, -1], steps[7:])
    np.testing.assert_array_equal(data.value, lab[7:])


def test_values_follow_a_log_that_runs_backwards_and_drops_a_sample(tmp_path):
    time = np.delete(np.arange(60.0), 30)[::-1]
    data = augment.load(write(tmp_path, time=time, flow=2 * time, lab=3 * time), window=8, value_column="lab")
    known = np.isfinite(data.value)
    np.testing.assert_allclose(data.value[known], 1.5 * data.X[known, 0, -1])
    assert data.X[~known, 0, -1].tolist() == [60]


def test_remaining_life_counts_down_in_each_run(tmp_path, rng, caplog):
    caplog.set_level("INFO", "augment")
    path = write(tmp_path, unit=[1] * 12 + [2] * 10, time=np.r_[:12, :10], heat=rng.normal(size=22))
    data = augment.load(path, window=8, remaining_life=True, life_cap=3)
    assert data.value.tolist() == [3, 3, 2, 1, 0, 2, 1, 0]
    assert "end in failure" in caplog.text
    assert "pause" not in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"value_column": "note"}, "'<0.1' in note is not a plain number"),
        ({"value_column": "butane"}, "butane"),
        ({"value_column": "lab", "channels": ["flow", "lab"]}, "cannot also be an input"),
        ({"value_column": "lab", "remaining_life": True}, "leave one out"),
        ({"life_cap": 5}, "goes with `remaining_life`"),
    ],
)
def test_bad_value_options_are_explained(tmp_path, rng, options, message):
    path = write(tmp_path, flow=rng.normal(size=40), lab=rng.normal(size=40), note=["0.2"] * 39 + ["<0.1"])
    with pytest.raises(augment.InputError, match=message):
        augment.load(path, window=8, **options)


@pytest.mark.parametrize("suffix", [".npz", ".csv", ".parquet", ".mat"])
def test_values_survive_every_format(tmp_path, skewed, suffix):
    if suffix == ".parquet":
        pytest.importorskip("pyarrow")
    skewed.save(tmp_path / f"set{suffix}")
    np.testing.assert_allclose(augment.load(tmp_path / f"set{suffix}").value, skewed.value, rtol=1e-14)


def test_generate_fills_rare_values_in_with_true_ones(skewed):
    more = augment.generate(skewed)
    real, made = more[:120], more[120:]
    assert real.X.tobytes() == skewed.X.tobytes()
    np.testing.assert_array_equal(real.value, skewed.value)
    assert more.y is None
    assert made.is_synthetic.all()
    assert (made.value > 3).sum() > 20
    np.testing.assert_allclose(made.value, made.X.mean((1, 2)), atol=1e-4)
    assert np.isfinite(more.value[more.parents[120:]]).all()


def test_noise_keeps_the_parents_value(skewed):
    more = augment.generate(skewed, method="noise")
    np.testing.assert_array_equal(more.value[120:], more.value[more.parents[120:, 0]])


def test_a_generator_that_cannot_know_the_value_is_refused(skewed):
    with pytest.raises(augment.InputError, match="cannot give a new window its value"):
        augment.generate(skewed, method="wgan-gp")


def test_the_dataset_gives_true_values(skewed):
    dataset = augment.AugmentedDataset(skewed)
    X, value = next(iter(DataLoader(dataset, batch_size=len(dataset))))
    assert len(value) > 128
    assert value.numpy().dtype == np.float32
    np.testing.assert_allclose(value, X.mean((1, 2)), atol=1e-4)
