"""Each instrument's time axis: its unit, its start, and whether it is time at all."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat, wavfile

import augment
from augment import InputError

pytestmark = pytest.mark.usefixtures("run")
NOON = np.datetime64("2024-03-05T12:00:00", "us")
STEPS = np.arange(64)


def write_tdms(channels):
    """Each channel is its values, the axis's unit, and its start and step in that unit."""
    nptdms = pytest.importorskip("nptdms")
    with nptdms.TdmsWriter("a.tdms") as writer:
        for name, (values, unit, start, step) in channels.items():
            facts = {"wf_xunit_string": unit, "wf_increment": float(step), "wf_start_offset": start / 2}
            facts["wf_start_time"] = NOON + np.timedelta64(int(start / 2), "ms")
            writer.write_segment([nptdms.ChannelObject("rig", name, values, facts)])
    return "a.tdms"


def write_uff(channels):
    pyuff = pytest.importorskip("pyuff")
    facts = {
        "type": 58,
        "binary": 0,
        "func_type": 1,
        "rsp_node": 1,
        "rsp_dir": 1,
        "ref_node": 1,
        "ref_dir": 1,
    }
    facts |= {"abscissa_spacing": 1, "abscissa_spec_data_type": 17, "ordinate_spec_data_type": 12}
    facts |= {"orddenom_spec_data_type": 0, "rsp_ent_name": "same", "ref_ent_name": "NONE"}
    for values, unit, start, step in channels.values():
        own = {
            "data": values,
            "x": start + step * np.arange(len(values), dtype=float),
            "abscissa_axis_units_lab": unit,
        }
        pyuff.UFF("a.uff").write_datasets(facts | own, "add")
    return "a.uff"


def write_mdf(channels):
    asammdf = pytest.importorskip("asammdf")
    with asammdf.MDF() as file:
        for name, (values, unit, start, step) in channels.items():
            file.append(
                [asammdf.Signal(values, start + step * np.arange(len(values), dtype=float), name=name)]
            )
            file.groups[-1].channels[0].unit = unit
        file.save("a.mf4")
    return "a.mf4"


instruments = pytest.mark.parametrize("write", [write_tdms, write_uff, write_mdf])


@instruments
def test_channels_are_aligned_by_their_starts_and_their_axis_unit(write):
    """Both sensors measure the time itself."""
    channels = {name: (start + 10 * STEPS + 0.5, "ms", start, 10) for name, start in (("a", 0), ("b", 160))}
    data = augment.load(write(channels), window=16)
    assert (data.rate, len(data), len(set(data.channel_names))) == (100, 3, 2)
    np.testing.assert_allclose(data.X[:, 0], data.X[:, 1])


@instruments
def test_the_fastest_clock_sets_the_rate_and_not_the_longest(write):
    channels = {"slow": (np.arange(200) / 1.5, "s", 0, 1), "fast": (STEPS / 15, "s", 0, 0.1)}
    data = augment.load(write(channels), window=64)
    np.testing.assert_allclose(data.X[0], [STEPS / 15] * 2, atol=1e-9)


@instruments
@pytest.mark.parametrize("unit", ["Hz", "deg"])
def test_an_axis_of_frequency_or_angle_is_refused(write, unit):
    with pytest.raises(InputError, match="no time record"):
        augment.load(write({"a": (STEPS / 3, unit, 0, 1)}))


def test_a_tdms_file_starts_when_it_says():
    data = augment.load(write_tdms({"a": (STEPS / 3, "s", 0, 1)}), window=32)
    assert (data.dated, data.time.tolist()) == (True, [1_709_640_000, 1_709_640_032])


def test_an_mdf_code_for_not_available_is_missing():
    asammdf = pytest.importorskip("asammdf")
    raw = np.where(STEPS == 5, 255, STEPS).astype(np.uint8)
    scaled = {"val_0": 255, "text_0": b"Not available", "default_addr": {"a": 0.5, "b": 0.25}}
    gears = {"val_0": 1, "text_0": b"first", "val_1": 255, "text_1": b"SNA"}
    with asammdf.MDF() as file:
        heat = asammdf.Signal(raw, STEPS / 10, name="heat", conversion=scaled)
        file.append(
            [heat, asammdf.Signal(np.where(raw == 255, raw, 1), STEPS / 10, name="gear", conversion=gears)]
        )
        file.save("a.mf4")
    np.testing.assert_allclose(augment.load("a.mf4", window=64).X[0], [STEPS / 2 + 0.25, np.ones(64)])


@pytest.mark.parametrize(
    ("dtype", "scale", "zero"), [("u1", 2**7, 128), ("i2", 2**15, 0), ("i4", 2**31, 0), ("f4", 1, 0)]
)
def test_every_depth_of_wav_has_one_scale(dtype, scale, zero):
    tone = 0.5 * np.sin(STEPS)
    wavfile.write("a.wav", 8000, (tone * scale + zero).astype(dtype))
    np.testing.assert_allclose(augment.load("a.wav", window=64).X[0, 0], tone, atol=0.01)


def test_a_model_that_learned_counts_still_reads_a_wav(rng):
    counts = rng.normal(0, 900, 64 * 40).astype("i2")
    wavfile.write("a.wav", 8000, counts)
    data = augment.load("a.wav", window=64)
    as_before = replace(data, X=counts.reshape(-1, 1, 64), units=["int16 counts"])
    detector = augment.Detector().fit(as_before)
    np.testing.assert_allclose(detector.score_samples(data), detector.score_samples(as_before))


def test_entries_of_a_struct_array_are_chosen_by_name_and_have_their_own_clocks(rng):
    def entries(*rows):
        return np.array([list(rows)], [(field, object) for field in ("Name", "Data", "Unit")])

    slow, fast = rng.normal(size=16), rng.normal(size=64)
    X = entries(("", STEPS[:16] / 100, "s"), ("", STEPS / 400, "s"))
    savemat("a.mat", {"rig": {"X": X, "Y": entries(("acc 10", slow, "N"), ("acc 1", fast, "g"))}})
    with pytest.raises(InputError, match="holds acc 10, acc 1; choose"):
        augment.load("a.mat")
    data = augment.load("a.mat", channels="acc 1", window=64)
    assert (data.X.ravel().tolist(), data.rate, data.quantities) == (fast.tolist(), 400, ["acc 1 (g)"])


def test_each_struct_has_its_own_rate_and_a_file_its_own_variable():
    savemat("a.mat", {"one": {"x": STEPS / 2, "fs": 10}, "two": {"x": STEPS / 3, "fs": 20}})
    assert [augment.load("a.mat", channels=name).rate for name in ("one.x", "two.x")] == [10, 20]
    savemat("99.mat", {"X098_DE_time": np.zeros(8), "X099_DE_time": np.ones(8)})
    assert augment.load("99.mat", channels="DE").X.all()


@pytest.mark.parametrize("shape", [(30, 1, 8), (1, 3, 8)])
def test_matlab_windows_keep_an_axis_of_one(shape, rng):
    savemat("a.mat", {"X": (X := rng.normal(size=shape))})
    np.testing.assert_array_equal(augment.load("a.mat").X, X)


def test_a_regression_ts_file_gives_values():
    pytest.importorskip("sktime")
    Path("a.ts").write_text(
        "@problemName p\n@timeStamps false\n@univariate true\n@targetLabel true\n@data\n1,2,3,4:0.5\n4,3,2,1:7\n"
    )
    data = augment.load("a.ts")
    assert (data.y, data.value.tolist()) == (None, [0.5, 7])
