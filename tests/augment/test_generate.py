from dataclasses import replace

import numpy as np
import pytest

import augment
from augment import InputError, ShortfallError, Windows
from augment.data import storage
from augment.generators.gan.wgan import ClusterGAN
from tests.machines import bearings, plant

pytestmark = pytest.mark.usefixtures("brief_training")


def counts(data):
    return np.unique(data.y, return_counts=True)[1].tolist()


@pytest.mark.parametrize("machine", [bearings, plant])
def test_classes_are_topped_up_and_real_windows_pass_through(machine):
    data = replace(machine(), group=np.arange(30), meta={"site": np.arange(30) % 2})
    more = augment.generate(data, cluster=True, per_class=25)
    assert counts(more) == [25, 25, 25]
    assert more.X[~more.synthetic].tobytes() == data.X.tobytes()
    made, kin = more[more.synthetic], more.parents[more.synthetic, 0]
    np.testing.assert_array_equal([made.y, made.group, made.meta["site"]], [data.y[kin], kin, kin % 2])
    assert set(made.method) == {"wgan-gp"}
    for row in more.settings["classes"]:
        assert row["generated"] == row["kept"] + sum(row["refused"].values())


def test_classes_are_levelled_and_none_is_cut():
    data = plant(20)[np.r_[0:20, 20:26, 40:49]]
    assert counts(augment.generate(data, cluster=True)) == [20, 20, 20]
    assert counts(augment.generate(data, cluster=True, per_class=12)) == [12, 12, 20]


def test_the_seed_decides_the_windows():
    first, again, other = (
        augment.generate(bearings(), cluster=True, per_class=14, seed=s).X for s in (1, 1, 2)
    )
    assert first.tobytes() == again.tobytes() != other.tobytes()


def test_integer_labels_and_double_precision_are_kept():
    data = Windows(plant().X.astype(float) + 1e9, np.repeat([7, -1, 3], 10))
    more = augment.generate(data, cluster=True, per_class=12)
    assert (more.X.dtype, set(more.y.tolist())) == (np.float64, {7, -1, 3})
    assert more.X[more.synthetic, 2].std(-1).min() > 0.1


def test_a_stopped_machine_passes_through_and_seeds_nothing(caplog):
    data = bearings()
    X = data.X.copy()
    X[10:13] *= 1e-3
    more = augment.generate(replace(data, X=X), cluster=True, per_class=20)
    assert more.X[:30].tobytes() == X.tobytes()
    assert not np.isin(more.parents, [10, 11, 12]).any()
    assert "3 windows are from a stopped machine" in caplog.text


def test_a_class_that_the_gate_leaves_short_is_not_padded():
    with pytest.raises(ShortfallError, match=r"Class hot is 10 short.*limit") as caught:
        augment.generate(plant(), cluster=True, per_class=20, limits={"temp": (None, 62)})
    assert counts(caught.value.partial) == [10, 20, 20]
    assert augment.quality_report(caught.value.partial).accepted.all()


def test_a_generator_that_repeats_itself_fills_nothing(monkeypatch):
    draw = ClusterGAN.draw
    monkeypatch.setattr(
        ClusterGAN,
        "draw",
        lambda self, label, n, *_: draw(self, label, 1, np.random.default_rng(0), {}).take([0] * n),
    )
    with pytest.raises(ShortfallError, match="repeat") as caught:
        augment.generate(plant(), cluster=True, per_class=20)
    assert max(counts(caught.value.partial)) == 11


def test_a_saved_generator_refuses_other_data(tmp_path):
    augment.generate(plant(), cluster=True, per_class=11, save_generator=tmp_path / "g")
    assert counts(augment.generate(from_generator=tmp_path / "g", per_class=4)) == [4, 4, 4]
    with pytest.raises(InputError, match="does not fit the data"):
        augment.generate(bearings(), from_generator=tmp_path / "g")


def test_results_are_the_same_on_disk(monkeypatch):
    expected = augment.generate(plant(), cluster=True, per_class=20)
    monkeypatch.setattr(storage, "IN_MEMORY_BYTES", 1000)
    on_disk = augment.generate(plant(), cluster=True, per_class=20)
    assert isinstance(on_disk.X, np.memmap)
    assert on_disk.X.tobytes() == expected.X.tobytes()


def test_a_request_that_cannot_fit_is_refused_with_its_size():
    with pytest.raises(InputError, match=r"need 12,288,000\.0 GB"):
        augment.generate(bearings(), per_class=10**12)


def test_topping_up_again_repeats_nothing():
    more = augment.generate(augment.generate(plant(), per_class=30), per_class=50)
    assert len({window.tobytes() for window in more.X}) == 150


def test_levelling_leaves_a_class_of_a_stopped_machine_alone():
    data = replace(bearings(), rpm=np.repeat([1800, 1800, 0], 10))
    assert counts(augment.generate(data)) == [110, 110, 10]


def test_a_clean_bearing_reaches_speeds_at_which_its_lines_are_weaker():
    more = augment.generate(augment.examples.bearing(), per_class=50, rpm_range=(900, 1100))
    assert all(row["generated"] < 2 * row["kept"] for row in more.settings["classes"])
