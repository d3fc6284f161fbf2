from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import augment
from augment import InputError

pytestmark = pytest.mark.usefixtures("run")
seeded = settings(
    max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
VALUES = np.random.default_rng(0).normal(size=(32, 2)).round(4)
WINDOWS = VALUES.reshape(4, 8, 2).swapaxes(1, 2)
LABELS = np.repeat(["normal", "leak"], 16)


def load(text, name="table.csv", **options):
    Path(name).write_bytes(text.encode())
    return augment.load(name, **{"window": 8} | options)


def table(**columns):
    return pd.DataFrame({"a": VALUES[:, 0], "b": VALUES[:, 1]} | columns).to_csv(index=False)


@seeded
@given(
    delimiter=st.sampled_from([",", ";", "\t", "|", "  "]),
    comma=st.booleans(),
    ending=st.sampled_from(["\n", "\r\n"]),
    above=st.sampled_from(["", "\ufeff", "Pump test 7\n\n", "\ufeff# exported, by: bench 2\n"]),
    header=st.booleans(),
    padding=st.sampled_from(["", " "]),
    blank=st.integers(0, 32),
    seed=st.integers(0, 99),
)
def test_tables_as_people_save_them_give_the_same_windows(
    delimiter, comma, ending, above, header, padding, blank, seed
):
    values = np.random.default_rng(seed).normal(size=(32, 3))
    mark = "," if comma and delimiter != "," else "."
    rows = [[repr(v).replace(".", mark) for v in row] for row in values.tolist()]
    if header:
        rows = [[*row, label] for row, label in zip(rows, LABELS, strict=True)]
    lines = [delimiter.join(padding + cell + padding for cell in row) for row in rows]
    lines.insert(blank, "")
    lines = [delimiter.join(["A", "b ", "c", " Label"])] * header + lines
    data = load(above.replace("\n", ending) + ending.join(lines) + ending)
    np.testing.assert_array_equal(data.X, values.reshape(4, 8, 3).swapaxes(1, 2))
    assert not header or data.y.tolist() == LABELS[::8].tolist()


@seeded
@given(st.text('01.,;\t -e"\nlabetim:', max_size=80))
def test_any_text_is_read_or_gets_one_line(text):
    try:
        assert np.isfinite(load(text, window=4).X).all()
    except InputError as error:
        [line] = str(error).splitlines()
        assert line.startswith("table.csv: ")


@pytest.mark.parametrize(
    "column",
    [
        {"Time [ms]": np.arange(32) * 10},
        {"time_s": np.arange(32) / 100},
        {"Relative Time (ms)": np.arange(32) * 10, "sample_id": np.arange(32)},
        {"t": np.arange(32) / 100 + 5},
        {"stamp": pd.date_range("2024-01-31 23:59:59.9", periods=32, freq="10ms")},
        {"timestamp": 1_700_000_000_000 + np.arange(32) * 10},
        {"Date": "31.01.2024", "Time": [f"10:00:00,{i:02}" for i in range(32)]},
        {"Time": pd.date_range("2024-01-31 23:59:59.9", periods=32, freq="10ms").strftime("%H:%M:%S.%f")},
        {"index": np.arange(32), "fs": 100, "remark": "fine"},
    ],
)
def test_time_and_index_columns_give_the_rate_and_no_channel(column):
    data = load(table(**column))
    assert (data.rate, data.channel_names) == (100, ["a", "b"])
    np.testing.assert_array_equal(data.X, WINDOWS)


@pytest.mark.parametrize(
    "time",
    [
        45365.5 + np.arange(32) / 86_400,
        pd.date_range("2024-03-14", periods=32, freq="s").strftime("%d %b %Y %X"),
    ],
)
def test_dates_as_spreadsheets_write_them_give_the_rate(time):
    assert load(table(time=time)).rate == 1


def test_remarks_totals_and_an_empty_label_column_change_nothing():
    data = load(table(label="", remark="oil; warm, loud") + "Total,1.5,,\n")
    np.testing.assert_array_equal(data.X, WINDOWS)
    assert data.y is None


def test_a_reading_is_not_taken_for_a_time_or_an_index_by_its_name():
    assert load(table(T=VALUES[:, 0] + 20, NO=VALUES[:, 1])).channel_names == ["a", "b", "T", "NO"]


def test_units_and_a_rate_are_read_from_around_the_header():
    data = load("Sampling rate: 25.6 kHz\n" + table().replace("a,b", "a,b\nm/s²,bar"))
    assert (data.rate, data.units.tolist()) == (25_600, ["m/s²", "bar"])
    np.testing.assert_array_equal(data.X, WINDOWS)


def test_a_line_break_in_a_remark_and_a_row_of_no_units_change_nothing():
    text = table(time=np.arange(32), remark=["oil\nchanged"] + [""] * 31).replace(
        "remark\n", "remark\n-,-,,\n"
    )
    np.testing.assert_array_equal(load(text).X, WINDOWS)


def test_a_speed_column_gives_each_window_its_speed():
    data = load(table(rpm=np.repeat([600, 900], 16)))
    assert (data.rpm.tolist(), data.channel_names) == ([600, 600, 900, 900], ["a", "b"])
    assert augment.load("table.csv", channels="a,rpm").channel_names == ["a", "rpm"]


def test_no_window_crosses_a_change_of_label_or_run(caplog):
    data = load(table(run=np.repeat(["x", "y"], [10, 22]), label=np.repeat(["007", "NA", "007"], [20, 9, 3])))
    assert data.start.tolist() == [0, 10, 20]
    assert data.y.tolist() == ["007", "007", "NA"]
    assert data.group.tolist() == ["table.csv:x", "table.csv:y", "table.csv:y"]
    assert "left out 1 stretch shorter" in caplog.text


def test_labels_that_differ_in_case_or_spaces_are_one_class_and_one_stretch():
    labels = LABELS.astype(object)
    labels[[3, 16]] = "Normal", " LEAK "
    assert load(table(label=labels)).y.tolist() == ["normal", "normal", "leak", "leak"]


def test_rows_that_are_newest_first_or_take_turns_are_put_in_order():
    frame = pd.DataFrame({"time": np.arange(32), "a": VALUES[:, 0], "b": VALUES[:, 1]})
    np.testing.assert_array_equal(augment.load(frame[::-1], window=8).X, WINDOWS)
    turns = frame.assign(time=np.arange(32) % 16, machine=np.repeat(["p", "q"], 16)).sort_values("time")
    data = augment.load(turns, window=8)
    np.testing.assert_array_equal(data.X, WINDOWS)
    assert data.group.tolist() == list("ppqq")


def test_a_row_can_be_a_window(caplog):
    X = np.random.default_rng(0).normal(size=(5, 100))
    X[1, 7] = np.nan
    frame = pd.DataFrame(X).assign(label=list("aabbb"), load=[0, 1, 2, 3, 4])
    data = load(frame.to_csv(), window=None)
    np.testing.assert_array_equal(data.X[:, 0], X[[0, 2, 3, 4]])
    assert (data.y.tolist(), data.meta["load"].tolist()) == (list("abbb"), [0, 2, 3, 4])
    assert "left out 1 of 5 windows" in caplog.text


@pytest.mark.parametrize(("stem", "labels"), [("t", "aaaabbbb"), ("v", "abababab")])
def test_short_windows_are_known_by_their_names_or_labels(stem, labels):
    frame = pd.DataFrame(VALUES.reshape(8, 8)).add_prefix(stem).assign(label=list(labels))
    np.testing.assert_array_equal(augment.load(frame).X[:, 0], VALUES.reshape(8, 8))


def test_a_missing_value_in_a_single_column_is_not_a_blank_line():
    frame = pd.DataFrame({"a": np.where(np.arange(32) == 9, np.nan, VALUES[:, 0])})
    np.testing.assert_allclose(load(frame.to_csv(index=False)).X.ravel(), frame.a.interpolate())


def test_a_headerless_table_takes_its_label_by_position():
    text = "".join(
        f"{n % 2}\t" + "\t".join(map(str, row)) + "\n" for n, row in enumerate(VALUES.reshape(8, 8))
    )
    data = load(text, label_column="0", rows="windows")
    np.testing.assert_array_equal(data.X[:, 0], VALUES.reshape(8, 8))
    assert data.y.tolist() == [0, 1] * 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,125\n0,5\n1,25\n" * 4, "one number or two"),
        ("a\tb\n" + "1,234\t5\n" * 9, "'1,234' can be read two ways"),
        (table().replace(str(VALUES[9, 1]), "<0.1"), "line 11: '<0.1' in b"),
        (table().replace(str(VALUES[0, 1]), "5 V"), "line 2: '5 V' in b"),
        (table()[:-12], "cut off"),
        (table().replace("a,b", "a,A"), "two columns called A"),
        (table(fault=1, anomaly=0), "`label_column`"),
        (
            table(time=pd.date_range("2024-02-01 20:00", periods=32, freq="h").strftime("%d/%m/%Y %H:%M")),
            "day or the month",
        ),
        (table(time=np.random.default_rng(0).permutation(32)), "out of order"),
        (table(label=np.repeat(["normal", "leak"], [28, 4])), "class leak"),
        (table(label=LABELS, **{f"x{n}": VALUES[:, 0] for n in range(20)}), "`rows="),
        ("a,b\n", "no rows of plain numbers"),
        ("(1.5),(2.5),1.5\n" + "1.5,2.5,1.5\n" * 9, r"line 1: '\(1.5\)'"),
    ],
)
def test_a_doubtful_table_names_the_cause(text, cause):
    with pytest.raises(InputError, match=f"^table.csv: .*{cause}"):
        load(text)


def test_another_encoding_is_named_and_not_guessed():
    Path("old.csv").write_text(table().replace("a,b", "a [°C],b"), "cp1252")
    with pytest.raises(InputError, match="`encoding`"):
        augment.load("old.csv")
    assert augment.load("old.csv", encoding="cp1252").units[0] == "°C"
