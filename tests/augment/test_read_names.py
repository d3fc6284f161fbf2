"""Roles of columns, labels from folders, and the settings above a table."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import augment
from augment import InputError
from tests.augment.test_read_tables import LABELS, VALUES, WINDOWS, load, table

pytestmark = pytest.mark.usefixtures("run")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("path,label,rate [Hz],rpm,start [s],end [s]", "100,900,1,3"),
        ("File,Fault type,Fs (kHz),Speed [rpm],start_ms,end_ms", "0.1,900,1000,3000"),
        ("path,class,sampling_rate,shaft_rpm,start_sample,end_sample", "100,900,100,300"),
    ],
)
def test_a_manifest_has_the_names_and_units_of_a_log(header, row):
    np.save("a", np.arange(400.0))
    write("m.csv", f"{header}\na.npy,leak,{row}\n")
    data = augment.load("m.csv", window=100)
    assert (data.X[:, 0, 0].tolist(), data.rate, data.rpm[0], data.y[0]) == ([100, 200], 100, 900, "leak")


def test_a_log_that_names_its_source_file_is_no_manifest():
    write("a.csv", table())
    np.testing.assert_array_equal(load(table(file="a.csv")).X, WINDOWS)


def test_rates_that_disagree_are_settled_by_rule_or_by_the_user(caplog):
    savemat("a.mat", {"x": VALUES[:, 0], "fs": 100, "rate": 5})
    write("a.csv", table(fs=100, rate=5))
    for name in ("a.mat", "a.csv"):
        with pytest.raises(InputError, match="could each be the rate"):
            augment.load(name)
        assert augment.load(name, rate=100).rate == 100
    write("m.csv", "path,fs,rate\na.mat,7,100\n")
    assert (augment.load("m.csv").rate, "the rate is from column rate" in caplog.text) == (100, True)
    assert load(table(**{"rate [l/s]": 5})).rate is None


@pytest.mark.parametrize("layout", ["{side}/{label}", "{label}/{side}", "rig/{side}/{label}"])
def test_labels_come_from_the_level_of_folders_that_has_the_healthy_class(layout):
    for side in ("slow", "fast"):
        for label in ("normal", "leak"):
            write(f"data/{layout.format(side=side, label=label)}/1.csv", table())
    assert set(augment.load("data").y) == {"normal", "leak"}
    assert set(augment.load("data", label_level=layout.split("/").index("{side}") + 1).y) == {"slow", "fast"}


def test_a_folder_names_the_fault_and_a_flag_says_when():
    write("data/leak/1.csv", table(anomaly=np.repeat([0, 1], 16)))
    write("data/valve/1.csv", table(anomaly=np.repeat([0, 1, 0], [8, 8, 16])))
    write("data/valve/2.csv", table(anomaly=0))
    expected = ["normal", "normal", "leak", "leak", "normal", "valve"] + ["normal"] * 6
    assert augment.load("data", window=8).y.tolist() == expected


def test_a_column_that_repeats_the_label_is_no_channel():
    assert load(table(label=LABELS, code=np.repeat([3, 7], 16))).channel_names == ["a", "b"]
    assert augment.load("table.csv", channels="a,code").channel_names == ["a", "code"]
    assert load(table(label=LABELS, gear=np.repeat([3, 7], [12, 20]))).channel_names == ["a", "b", "gear"]
    for code, label in enumerate(("normal", "leak")):
        write(f"data/{label}/1.csv", table(y=code))
    assert augment.load("data").channel_names == ["a", "b"]


def test_letter_case_matters_only_in_a_units_prefix():
    def frames(*headings):
        return {str(n): pd.DataFrame({heading: VALUES[:, n]}) for n, heading in enumerate(headings)}

    with pytest.raises(InputError, match="in MW, and in mW"):
        augment.load(frames("power [mW]", "power [MW]"))
    one, other = (augment.load(own, window=8) for own in frames("Pressure [Bar]", "pressure [bar]").values())
    assert one.mismatch(other) == ""


def rows(mark=",", first=""):
    return "".join(f"{first}{a}{mark}{b}\n" for a, b in VALUES)


@pytest.mark.parametrize(
    ("above", "names", "rate"),
    [
        ("Name:,ball\nSpeed,20\nLines,1600\nLegend,one,two\nOn,ON,ON\nGain,1,1\nData\n", None, None),
        ("[Setup]\nOperator,Ann\nSample rate,2 kHz\nBlocks,4\n\n[Data]\na,b\n", ["a", "b"], 2000),
        ("dt: 0.5 ms\nChannels,2\na,b\ng,g\n", ["a", "b"], 2000),
    ],
)
def test_settings_above_a_table_are_not_its_rows(above, names, rate):
    data = load(above + rows())
    np.testing.assert_array_equal(data.X, WINDOWS)
    assert (data.channels is not None and data.channel_names, data.rate) == (names or False, rate)


def test_a_labview_file_gives_its_rate_units_and_start_in_every_segment():
    segment = (
        "Channels\t2\t\t\nSamples\t32\t32\t\nDate\t2024/03/05\t2024/03/05\nTime\t10:00:00,5\t10:00:00,5\n"
    )
    segment += "Y_Unit_Label\tg\tV\t\nX_Dimension\tTime\tTime\t\nDelta_X\t3,906250E-5\t3,906250E-5\t\n"
    segment += "***End_of_Header***\t\t\t\nX_Value\tdrive\tfan\tComment\n" + rows("\t", "\t").replace(
        ".", ","
    )
    text = "LabVIEW Measurement\t\nSeparator\tTab\n***End_of_Header***\t\n\t\n" + segment + "\t\n" + segment
    data = load(text, "rig.lvm")
    np.testing.assert_array_equal(data.X, np.tile(WINDOWS, (2, 1, 1)))
    assert (data.quantities, data.rate) == (["drive (g)", "fan (V)"], 25_600)
    assert data.time[0] == pd.Timestamp("2024-03-05 10:00:00.5").timestamp()
    with pytest.raises(InputError, match="no time record"):
        load(text.replace("Time\tTime", "Frequency\tFrequency"), "rig.lvm")


def test_a_table_along_frequency_is_refused():
    with pytest.raises(InputError, match="its axis is Frequency"):
        load(pd.DataFrame({"Frequency [Hz]": np.arange(32) / 2, "a": VALUES[:, 0]}).to_csv(index=False))
