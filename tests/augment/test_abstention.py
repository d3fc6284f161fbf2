from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter, resample_poly

import augment
from augment import Diagnoser, SoftSensor, Windows
from tests.machines import RATE, bearings, plant, process, snapshots, vibration

VERSION_1 = Path(__file__).parents[1] / "stored/v1"


def fitted(data, method="features", **options):
    return Diagnoser(method=method, generator=None).fit(data, **options)


def reasons(model, windows):
    return set(model.assess(windows).windows.reason)


def changed(windows, change, **parts):
    return replace(windows, X=change(windows.X).astype(np.float32), **parts)


def with_channel(place, change):
    return lambda X: np.where(np.arange(X.shape[1])[:, None] == place, change(X), X)


def another_rig(**parts):
    """Its spectrum falls far more steeply, and its impacts ring elsewhere."""
    return changed(
        bearings(seed=1, length=4096, resonance_hz=1500), lambda X: lfilter([1, 1], [4], X), **parts
    )


@pytest.mark.parametrize(
    ("machine", "change", "reason"),
    [
        (bearings, lambda X: 0 * X + 2.5, "no signal"),
        (bearings, lambda X: 1e-4 * X, "no signal"),
        (bearings, lambda X: 1000 * X, "other units"),
        (plant, lambda X: 0 * X, "no signal"),
        (plant, lambda X: 0 * X + X[..., :1], "no signal"),
        (plant, with_channel(0, lambda X: 0), "no signal"),
        (plant, with_channel(0, lambda X: 198), "no signal"),
        (plant, lambda X: 1000 * X, "other units"),
        (plant, with_channel(0, lambda X: X / 100), "other units"),
        (plant, lambda X: X[:, [2, 1, 0, 3]], "channel order"),
        (plant, lambda X: X * np.c_[[15, 15, 1, 15]], "unfamiliar machine"),
    ],
)
def test_what_cannot_be_judged_gets_a_reason_and_no_probability(machine, change, reason, tmp_path):
    fitted(machine()).save(tmp_path / "model")
    model, test = Diagnoser.load(tmp_path / "model"), changed(machine(seed=1), change, channels=None)
    found = model.assess(test)
    assert set(found.windows.reason) == {reason}
    assert set(found.windows.label) == set(model.predict(test)) == {"unknown"}
    assert found.windows.p_normal.isna().all()
    assert f"No verdict for 30 windows: {reason}." in found.notes[0]


@pytest.mark.parametrize("gain", [0.1, 10])
def test_another_speed_with_a_tenfold_rms_is_judged(gain):
    assert reasons(
        fitted(bearings()), changed(bearings(seed=1, rpm=900), lambda X: gain * X, bearing=None)
    ) == {""}


def test_another_operating_point_is_judged():
    assert reasons(fitted(plant()), replace(plant(seed=1, load=2), channels=None)) == {""}


def test_a_window_is_refused_or_judged_whatever_lies_beside_it():
    model, test = fitted(bearings()), bearings(seed=1)
    mixed = changed(test, lambda X: X * (np.arange(30) > 24)[:, None, None])
    assert model.predict(mixed).tolist() == ["unknown"] * 25 + model.predict(test)[25:].tolist()


def test_a_lower_rate_is_judged_only_while_it_holds_what_tells_the_classes_apart():
    def halved(data):
        return changed(data, lambda X: resample_poly(X, 1, 2, axis=-1), rate=RATE / 2)

    def low(seed):
        return bearings(seed=seed, length=4096, resonance_hz=1200)

    assert reasons(fitted(bearings(length=4096)), halved(bearings(seed=1, length=4096))) == {"low bandwidth"}
    assert fitted(low(0), "lines").score(halved(low(1))) == 1


def test_another_rig_is_judged_only_with_its_bearing_or_after_it_was_a_target():
    model, healthy = fitted(bearings(length=4096), "lines"), another_rig(bearing=None)[:10]
    assert reasons(model, healthy) == {"unfamiliar machine"}
    assert model.score(another_rig()) == 1
    assert reasons(fitted(bearings(length=4096), "lines", target=healthy), healthy) == {""}


def test_another_bearing_is_judged_at_any_gain():
    other = changed(another_rig(bearing="6203"), lambda X: 1000 * X)
    assert reasons(fitted(bearings(length=4096), "lines"), other) == {""}


def test_a_simulated_fault_needs_its_frequency_or_a_higher_rms(rng):
    known = bearings(labels=("normal", "outer"))
    model = fitted(replace(known, synthetic=known.y == "outer"))
    impacts = vibration("outer", 1, rng, length=8192)
    ringing = vibration("normal", 1, rng, length=8192, resonance_hz=3800)

    def verdicts(X, gain):
        X = X.reshape(-1, 1, 1024) * gain * known.X[:10].std() / X.std()
        return set(model.assess(replace(snapshots([0]), X=X)).windows[["label", "reason"]].itertuples(False))

    assert verdicts(ringing, 1) == {("unknown", "unconfirmed fault")}
    assert verdicts(impacts, 1) == verdicts(ringing, 3) == {("outer", "")}


def test_integer_labels_stay_integers_with_and_without_abstention():
    model = Diagnoser(method="features", generator=None, healthy_label=0).fit(
        plant().X, np.repeat([0, 1, 2], 10)
    )
    X = plant(1, seed=1).X
    assert model.predict(X).dtype.kind == "i"
    assert model.predict(X * np.c_[[1, 0, 1]][..., None]).tolist() == [0, "unknown", 2]


@pytest.mark.parametrize("name", ["bearing", "pump"])
def test_models_of_version_1_abstain_too(name):
    model, data = Diagnoser.load(VERSION_1 / f"{name}.model"), augment.load(VERSION_1 / f"{name}.npz")
    assert reasons(model, data) <= {"", "new fault"}
    assert reasons(model, changed(data, lambda X: 0 * X)) == {"no signal"}
    assert reasons(model, changed(data, lambda X: 1000 * X)) == {"other units"}


def test_a_file_needs_a_rate_if_the_model_has_one(run):
    fitted(bearings()).save("model")
    np.save("today", bearings().X.ravel())
    [line] = run("predict model today.npy --out labels.csv").stderr.splitlines()
    assert "give its own with --rate" in line


def test_a_soft_sensor_leaves_out_the_estimates_that_it_cannot_make(run, rng):
    X = process("normal", 60, rng, length=8)
    SoftSensor(method="just-in-time").fit(Windows(X, value=X[:, 0, -1])).save("model")
    log = np.concatenate(X[:3].swapaxes(1, 2))
    log[9, 1], log[16:] = np.nan, 1000 * log[16:]
    np.save("today", log)
    assert run("predict model today.npy --hop 8 --out values.csv --report page.html").exit_code == 0
    rows = pd.read_csv("values.csv", keep_default_na=False)
    assert rows.reason.tolist() == ["", "missing data", "other units"]
    assert (rows.value == "").tolist() == [False, True, True]
    assert "other units" in Path("page.html").read_text(encoding="utf-8")
