"""Logs as historians and SCADA systems export them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import augment
from augment import InputError
from tests.augment.test_read_tables import seeded

pytestmark = pytest.mark.usefixtures("run")
TIMES = pd.date_range("2024-03-05 06:00", periods=64, freq="10s")
TAGS = ["flow", "heat", "level"]


def wide(seed=0):
    values = np.random.default_rng(seed).normal([10, 60, 200], size=(64, 3)).round(3)
    return pd.DataFrame(values, columns=TAGS).assign(time=TIMES)


def long(frame, ids=("time",)):
    return frame.melt(list(ids), var_name="tag")


def load(frame, **options):
    frame.to_csv("log.csv", index=False)
    return augment.load("log.csv", **{"window": 16} | options)


def windows(frame):
    return frame[TAGS].to_numpy(float).reshape(-1, 16, 3).swapaxes(1, 2)


@settings(seeded, max_examples=50)
@given(
    seed=st.integers(0, 999),
    machines=st.integers(1, 3),
    form=st.sampled_from(["wide", "long"]),
    order=st.sampled_from(["as made", "by time", "newest first"]),
    machine=st.sampled_from(["machine", "Asset name", "pump_no"]),
    headings=st.sampled_from(
        [("tag", "value"), ("TagName", "Value"), ("_field", "_value"), ("Messstelle", "Messwert")]
    ),
    missing=st.sampled_from(["", "Bad Input", "#N/A", "-9999"]),
    clock=st.sampled_from(["naive", "zoned", "unix"]),
    marks=st.sampled_from([(",", "."), (";", ","), ("\t", ".")]),
)
def test_wide_long_and_shared_timestamps_give_the_same_windows(
    seed, machines, form, order, machine, headings, missing, clock, marks
):
    rng, frames, expected = np.random.default_rng(seed), [], []
    for number in range(1, machines + 1):
        frame = wide(seed + number).assign(**{machine: number if machine == "pump_no" else f"P{number}"})
        lost = rng.integers(1, 60) + np.arange(rng.integers(0, 4))
        frame.loc[lost, rng.choice(TAGS)] = np.nan
        expected.append(windows(frame[TAGS].interpolate()))
        frame[TAGS] = frame[TAGS].map(lambda v: missing if np.isnan(v) else str(v).replace(".", marks[1]))
        frames.append(frame)
    table = pd.concat(frames).drop(columns=[machine] * (machines == 1))
    if form == "long":
        table = long(table, ["time", *[machine] * (machines > 1)]).rename(
            columns=dict(zip(["tag", "value"], headings, strict=True))
        )
    if order != "as made":
        table = table.sort_values("time", kind="stable", ascending=order == "by time")
    stamps = {
        "zoned": table.time.dt.tz_localize("Asia/Kolkata"),
        "unix": (table.time - pd.Timestamp(0)).dt.total_seconds(),
    }
    table.assign(time=stamps.get(clock, table.time)).to_csv(
        "log.csv", sep=marks[0], decimal=marks[1], index=False
    )
    data = augment.load("log.csv", window=16)
    assert (data.channel_names, data.rate, len(set(data.group))) == (TAGS, 0.1, machines)
    np.testing.assert_allclose(data.X[np.lexsort([data.time, data.group])], np.concatenate(expected))


@pytest.mark.parametrize(("good", "bad"), [("Good", "Bad"), (192, 24), (0, 2**31), ("GOOD", "Uncertain")])
def test_bad_quality_is_missing_in_either_form(good, bad):
    frame = wide()
    flags = [bad if row in (5, 6) else good for row in range(64)]
    expected = windows(frame.assign(heat=frame.heat.mask(frame.index.isin([5, 6])).interpolate()))
    frame.loc[[5, 6], "heat"] = 0
    rows = long(frame).assign(
        quality=[good] * 64 + flags + [good] * 64, unit=np.repeat(["l/s", "K", "m"], 64)
    )
    data = load(rows)
    np.testing.assert_allclose(data.X, expected)
    assert data.units.tolist() == ["l/s", "K", "m"]
    np.testing.assert_allclose(load(frame.assign(heat_quality=flags)).X, expected)


def test_a_tag_whose_numbers_cannot_be_read_is_refused_and_not_lost():
    rows = long(wide().assign(level="1,234.5")).assign(quality=["Good"] * 191 + ["Bad"])
    with pytest.raises(InputError, match=r"'1,234\.5' in level"):
        load(rows)


def test_tags_may_start_with_digits_and_other_dates_may_stand_beside_the_time():
    rows = long(wide().assign(time=TIMES - pd.Timedelta("6h")))
    rows = rows.assign(tag="21-" + rows.tag, _start=rows.time.min(), _stop=rows.time.max())
    np.testing.assert_array_equal(load(rows.iloc[:, ::-1]).X, windows(wide()))


def test_a_machines_status_or_a_products_quality_is_no_flag(rng):
    data = load(wide().assign(status=np.repeat(["OK", "ERROR"], 32), quality=rng.normal(size=64)))
    assert data.X.shape == (4, 4, 16)


def test_tags_that_are_logged_at_their_own_times_are_aligned():
    seconds = {
        "fast": np.arange(0, 64.0),
        "slow": np.arange(-1.5, 68, 4),
        "late": np.arange(-0.7, 65, 1.0)[::2],
    }
    rows = pd.concat(
        pd.DataFrame({"time [s]": own + 2, "tag": tag, "value": own / 7}) for tag, own in seconds.items()
    )
    data = load(rows.sort_values("time [s]"), window=64, channels="fast,slow,late")
    np.testing.assert_allclose(data.X[0], [np.arange(64) / 7] * 3, atol=1e-9)


def test_a_long_export_keeps_its_labels_its_states_and_its_values():
    frame = wide().assign(
        valve=np.repeat(["CLOSED", "OPEN"], [20, 44]), label=np.repeat(["normal", "leak"], 32)
    )
    data = load(long(frame, ["time", "label"]), value_column="level", hop=16)
    assert (data.channel_names, data.y.tolist()) == (["flow", "heat", "valve"], ["normal"] * 2 + ["leak"] * 2)
    assert (data.X[:, 2].sum(), data.value.tolist()) == (44, frame.level[15::16].tolist())


def test_machines_that_report_seconds_apart_are_told_apart():
    frames = [wide(n).assign(time=TIMES + pd.Timedelta(seconds=5 * n), source=f"P{n}") for n in (0, 1)]
    data = load(pd.concat(frames).sort_values("time"))
    np.testing.assert_array_equal(data.X, np.concatenate([windows(frame) for frame in frames]))


@pytest.mark.parametrize("step", ["10s", "10ms"])
def test_repeated_times_are_no_faster_clock_unless_the_rate_says_so(step):
    times = pd.date_range("2024-03-05", periods=64, freq=step)
    frame = pd.concat([wide(0).assign(time=times), wide(1).assign(time=times)]).sort_values(
        "time", kind="stable"
    )
    with pytest.raises(InputError, match=r"times repeat.*`run_column`"):
        load(frame)
    rate = 2 / pd.Timedelta(step).total_seconds()
    np.testing.assert_array_equal(load(frame, rate=rate).X, windows(frame))


def test_rows_that_were_exported_twice_count_once():
    data = load(pd.concat([wide(), wide()]).sort_values("time"))
    np.testing.assert_array_equal(data.X, windows(wide()))
    assert data.rate == 0.1


def test_a_long_gap_is_not_filled_and_no_gap_is_filled_across_runs():
    frame = wide().drop(columns="time").assign(run=np.repeat([1, 2], 32))
    frame.loc[[*range(3, 8), 31], "flow"] = np.nan
    data = load(frame)
    assert (data.start.tolist(), data.X[0, 0, -1]) == ([16, 32, 48], frame.flow[30])


@pytest.mark.parametrize("cell", ["Bad Input", "I/O Timeout", -9999, ""])
def test_a_file_with_no_good_value_is_refused(cell):
    with pytest.raises(InputError, match="missing value in every window"):
        load(wide().assign(**dict.fromkeys(TAGS, cell)))


def test_inspect_names_codes_and_a_reading_near_one_is_kept():
    frame = wide().assign(force=np.linspace(-1030, -967, 64))
    frame.loc[7, ["flow", "heat"]] = -9999, 65535
    assert load(frame).X[1, 3, -1] == -999
    troubles = "\n".join(augment.inspect("log.csv", window=16).troubles)
    assert ("-9999 in flow" in troubles, "65535 in heat" in troubles, "force" in troubles) == (
        True,
        True,
        False,
    )


def test_states_are_channels_when_asked_for(caplog):
    frame = wide().assign(valve=["open"] * 10 + ["Bad Input"] + ["CLOSED"] * 53)
    assert (load(frame).channel_names, "valve holds states" in caplog.text) == (TAGS, True)
    assert load(frame, channels="valve").X.ravel().tolist() == [1] * 11 + [0] * 53


@pytest.mark.parametrize(
    "event",
    [
        "2024-10-27 05:00:00,2024-10-27 06:00:00",
        "2024-10-27T04:00Z,2024-10-27T05:00Z",
        "27.10.2024 05:00,27.10.2024 06:00",
    ],
)
def test_events_are_in_the_logs_own_time_zone_across_the_end_of_summer_time(event):
    times = pd.date_range("2024-10-27 00:00", periods=64, freq="10min", tz="Europe/Berlin")
    pd.DataFrame({"time": times, "hour": times.hour + 0.5}).to_csv("log.csv", index=False)
    Path("m.csv").write_text(f"path,label,start,end\nlog.csv,leak,{event}\n")
    assert augment.load("m.csv", window=6).X.ravel().tolist() == [5.5] * 6


def test_cycles_within_a_unit_are_its_age(rng):
    frame = pd.DataFrame(
        {"unit": np.repeat([1, 2], 32), "cycle": np.arange(64) % 32 // 8, "a": rng.normal(size=64)}
    )
    data = load(frame, remaining_life=True, hop=16)
    assert (data.value.tolist(), data.channel_names) == ([16, 0, 16, 0], ["a"])
    with pytest.raises(InputError, match="`run_column`"):
        load(frame.rename(columns={"unit": "engine"}), remaining_life=True)
