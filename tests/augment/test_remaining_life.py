from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from augment import InputError, RemainingLife, Windows
from augment.data.stopped import find_stopped

HOUR = 3600


def lives(lengths, seed=0):
    """Hourly snapshots. Each machine has its own RMS, which climbs over the last ten hours."""
    rng = np.random.default_rng(seed)
    left, age = (np.concatenate([np.arange(n)[::step] for n in lengths]) for step in (-1, 1))
    rms = rng.uniform(0.5, 2, len(lengths)).repeat(lengths) * np.exp(0.2 * np.maximum(10 - left, 0))
    return Windows(
        rms[:, None] * rng.normal(size=(len(left), 512)),
        value=left * HOUR,
        time=age * HOUR,
        group=np.char.mod("machine %d", np.arange(len(lengths)).repeat(lengths)),
        recording=np.char.mod("%d.npy", np.arange(len(left))),
        rate=10_000,
    )


@pytest.fixture(scope="module")
def model():
    return RemainingLife().fit(lives([20, 30, 45, 60, 35]))


def test_the_end_is_seen_coming_and_the_interval_holds(model, tmp_path):
    model.save(tmp_path / "model")
    test = lives([25, 55, 40], seed=1)
    lower, median, upper = RemainingLife.load(tmp_path / "model").predict_quantiles(test).T
    late = test.value < 8 * HOUR
    assert np.abs(median - test.value)[late].mean() < 1.5 * HOUR
    assert np.mean((lower <= test.value) & (test.value <= upper)) > 0.85
    assert (upper - lower)[late].mean() < (upper - lower)[~late].mean() / 3


def test_an_estimate_uses_only_the_machines_own_past(model, rng):
    test = lives([25, 30], seed=1)
    whole, order = model.predict(test), rng.permutation(55)
    np.testing.assert_array_equal(model.predict(test[:20]), whole[:20])
    np.testing.assert_array_equal(model.predict(test[order]), whole[order])


def test_age_is_used_where_lives_are_alike():
    test = lives([40], seed=1)
    assert np.abs(RemainingLife().fit(lives([40] * 4)).predict(test) - test.value).mean() < 2 * HOUR


def test_one_life_gives_no_interval(caplog):
    data = lives([30])
    assert np.isnan(RemainingLife().fit(data).predict_quantiles(data)[:, ::2]).all()
    assert "no interval" in caplog.text


def test_snapshots_need_their_times(model):
    with pytest.raises(InputError, match="each snapshot's time"):
        model.predict(replace(lives([9]), time=None))


def test_the_commands_go_from_a_manifest_to_an_interval(run):
    data = lives([15, 20])
    for name, X in zip(data.recording, data.X, strict=True):
        np.save(name, X[0])
    pd.DataFrame({"path": data.recording, "group": data.group, "time": data.time, "rate": data.rate}).to_csv(
        "lives.csv", index=False
    )
    assert "from condition indicators" in run("train lives.csv --remaining-life --out model").stdout
    np.save("3.npy", 0 * data.X[0, 0])
    result = run(
        "predict model lives.csv --remaining-life --out rows.csv --summary last.csv --report page.html"
    )
    rows = pd.read_csv("rows.csv")
    assert rows.reason.dropna().to_dict() == {3: "no signal"}
    assert rows.drop(3).eval("lower <= value <= upper").all()
    assert "the interval holds" in result.stdout
    assert (pd.read_csv("last.csv")["last"] < 4 * HOUR).tolist() == [True, True]
    assert "90% interval" in Path("page.html").read_text(encoding="utf-8")


def test_a_quiet_early_life_is_not_a_stopped_machine():
    def stopped(rms):
        return find_stopped(rms[:, None], np.zeros(len(rms)), np.full(len(rms), np.nan)).sum()

    assert stopped(np.r_[np.ones(150), np.geomspace(1, 50, 50)]) == 0
    assert stopped(np.r_[np.ones(150), 10, 30, np.linspace(40, 60, 48)]) == 150
