"""Files that a release wrote must open whole in every later one.

A folder holds the files of one format version, and is never rewritten. For a new version, run this module with the
new folder's name.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import augment
from augment.data.context import Context
from augment.generators.gan.wgan import ClusterGAN
from augment.pipeline.generation.generator_file import read_generator, write_generator
from augment.signal import spectra

HERE = Path(__file__).parent
FOLDERS = sorted(path.parent for path in HERE.glob("*/answers.npz"))
# Each model's class, and the method that gives its answer.
MODELS = {
    "bearing.model": (augment.Diagnoser, "predict_proba"),
    "pump.model": (augment.Diagnoser, "novelty"),
    "pump.detector": (augment.Detector, "score_samples"),
    "pump.sensor": (augment.SoftSensor, "predict"),
}
every_version = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def answer(folder, name):
    kind, method = MODELS[name]
    return getattr(kind.load(folder / name), method)(augment.load((folder / name).with_suffix(".npz")))


def drawn(path):
    return augment.generate(from_generator=path, per_class=20)


@every_version
@pytest.mark.parametrize("name", MODELS)
def test_a_model_answers_as_it_did(folder, name):
    np.testing.assert_allclose(
        answer(folder, name), np.load(folder / "answers.npz")[name], rtol=1e-3, atol=1e-4
    )


@every_version
@pytest.mark.parametrize("name", ["bearing.npz", "pump.npz"])
def test_a_window_set_keeps_every_part(folder, name, tmp_path):
    augment.load(folder / name).save(tmp_path / name)
    stored, again = np.load(folder / name), np.load(tmp_path / name)
    for key in stored.keys() - {"format_version"}:
        np.testing.assert_array_equal(again[key], stored[key])


@every_version
@pytest.mark.usefixtures("brief_training")
@pytest.mark.parametrize("name", ["bearing", "pump"])
def test_a_generator_makes_windows_like_their_class(folder, name):
    real = augment.load(folder / f"{name}.npz")
    real, made = real[~real.synthetic], drawn(folder / f"{name}.gen")
    assert made.X.shape == (40, *real.X.shape[1:])
    view = spectra.log_spectrum if real.kind == "vibration" else lambda X: X / real.X.std((0, 2))[:, None]
    labels = np.unique(real.y)
    ours, theirs = (np.array([view(own.X[own.y == k]).mean(0) for k in labels]) for own in (made, real))
    distances = np.square(ours[:, None] - theirs).sum((2, 3))
    assert (distances.diagonal() < 0.5 * distances.max(1)).all()
    for label in labels:
        ours, theirs = (own.X[own.y == label].std(-1).mean(0) for own in (made, real))
        np.testing.assert_allclose(ours, theirs, rtol=0.45, atol=1e-6)


@pytest.mark.usefixtures("brief_training")
@pytest.mark.parametrize("name", ["bearing.gen", "pump.gen"])
def test_a_network_of_format_1_is_trained_again_once(name, tmp_path, caplog):
    first = augment.generate(from_generator=HERE / "v1" / name, per_class=5, save_generator=tmp_path / name)
    assert caplog.text.count("trained again") == 1
    np.testing.assert_array_equal(augment.generate(from_generator=tmp_path / name, per_class=5).X, first.X)
    assert caplog.text.count("trained again") == 1


@every_version
@pytest.mark.usefixtures("brief_training")
@pytest.mark.parametrize("name", ["bearing.gen", "pump.gen"])
def test_a_generator_draws_through_its_stored_weights(folder, name, tmp_path):
    augment.generate(from_generator=folder / name, per_class=1, save_generator=tmp_path / name)
    with read_generator(tmp_path / name) as state:
        # Without the gate, which would refuse what the spoiled network makes.
        state = state._replace(request=replace(state.request, gate=False))
    write_generator(state, tmp_path / "whole")
    write_generator(
        state._replace(weights={k: v + 0.1 for k, v in state.weights.items()}), tmp_path / "spoiled"
    )
    assert not np.allclose(drawn(tmp_path / "spoiled").X, drawn(tmp_path / "whole").X)
    real = state.real
    gan = ClusterGAN().fit(real.X, real.y, Context(real.kind), clusters=real.cluster, weights=state.weights)
    for stored, loaded in zip(state.weights.values(), gan.network.parameters(), strict=True):
        np.testing.assert_array_equal(loaded, stored)


def lives():
    left = np.tile(np.arange(12.0)[::-1], 2)
    X = np.random.RandomState(0).normal(size=(24, 512)) * (1 + 9 / (1 + left[:, None]))
    return augment.Windows(
        X, value=left, group=np.repeat([1, 2], 12), recording=np.arange(24), time=12 - left
    )


@pytest.mark.parametrize("path", sorted(HERE.glob("*/life.model")), ids=lambda path: path.parent.name)
def test_remaining_life_is_as_it_was(path):
    found = augment.RemainingLife.load(path).predict(lives())
    np.testing.assert_allclose(found, np.load(path.with_suffix(".npy")), rtol=1e-3)


def write_life(folder):
    model = augment.RemainingLife().fit(lives())
    model.save(folder / "life.model")
    np.save(folder / "life.npy", model.predict(lives()))


def write(folder):
    folder.mkdir()
    bearing, pump = augment.examples.bearing(healthy=5, faulty=5), augment.examples.pump(healthy=12)
    bearing = replace(bearing, X=bearing.X[..., :1024])[:10]
    pump = replace(pump, X=pump.X[..., :16])[:17]
    for name, data, per_class in (("bearing", bearing, 6), ("pump", pump, 13)):
        more = augment.generate(
            data, cluster=True, per_class=per_class, save_generator=folder / f"{name}.gen"
        )
        more.save(folder / f"{name}.npz")
    augment.Diagnoser(steps=100).fit(bearing).save(folder / "bearing.model")
    augment.Diagnoser(method="features", generator=None, unknown=True).fit(pump).save(folder / "pump.model")
    augment.Detector().fit(pump).save(folder / "pump.detector")
    augment.SoftSensor(steps=20).fit(pump.X, pump.X[:, 0, -1]).save(folder / "pump.sensor")
    write_life(folder)
    np.savez(folder / "answers.npz", **{name: answer(folder, name) for name in MODELS})


if __name__ == "__main__":
    write(HERE / sys.argv[1])
