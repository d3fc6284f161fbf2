import os
import pickle
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from scipy.io import loadmat, savemat, wavfile

import augment
from augment import InputError
from augment.data import storage

pytestmark = pytest.mark.usefixtures("run")
SAMPLES = np.random.default_rng(0).normal(size=(512, 2)).round(4)
TIME = np.arange(512) / 1000
FRAME = pd.DataFrame({"time": TIME, "left [g]": SAMPLES[:, 0], "right [g]": SAMPLES[:, 1]})
CHANNELS = {"left": SAMPLES[:, 0], "right": SAMPLES[:, 1]}


def write_tdms(path):
    nptdms = pytest.importorskip("nptdms")
    facts = {"wf_increment": 0.001, "unit_string": "g"}
    with nptdms.TdmsWriter(path) as writer:
        writer.write_segment([nptdms.ChannelObject("rig", n, v.copy(), facts) for n, v in CHANNELS.items()])


def write_uff(path, function=1):
    pyuff = pytest.importorskip("pyuff")
    places = {"rsp_node": 1, "rsp_dir": 1, "ref_node": 1, "ref_dir": 1, "ref_ent_name": "NONE"}
    axes = {"abscissa_spacing": 1, "abscissa_spec_data_type": 17, "ordinate_spec_data_type": 12}
    axes |= {"orddenom_spec_data_type": 0, "ordinate_axis_units_lab": "g"}
    for name, values in CHANNELS.items():
        record = {
            "type": 58,
            "binary": 0,
            "func_type": function,
            "rsp_ent_name": name,
            "data": values,
            "x": TIME,
        }
        pyuff.UFF(path).write_datasets(record | places | axes, "add")


def write_mdf(path, *more):
    asammdf = pytest.importorskip("asammdf")
    with asammdf.MDF() as file:
        file.append([asammdf.Signal(values, TIME, "g", name) for name, values in CHANNELS.items()])
        for name, values, times in more:
            file.append([asammdf.Signal(values, times, name=name)])
        file.save(path)


def write_matlab_73(path):
    pytest.importorskip("pymatreader")
    with pytest.importorskip("h5py").File(path, "w", userblock_size=512) as file:
        file.create_group("rig").attrs["MATLAB_class"] = np.bytes_("struct")
        for name, values in {"acc": SAMPLES.T, "Fs": [[1000.0]]}.items():
            file["rig"].create_dataset(name, data=values).attrs["MATLAB_class"] = np.bytes_("double")
    with Path(path).open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def needing(module, write):
    return lambda path: (pytest.importorskip(module), write(path))


NAMED = {
    "a.csv": lambda path: FRAME.to_csv(path),
    "a.xlsx": needing("openpyxl", lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1)),
    "a.parquet": needing("pyarrow", lambda path: FRAME.set_index("time").to_parquet(path)),
    "a.tdms": write_tdms,
    "a.uff": write_uff,
    "a.mf4": write_mdf,
}
WRITERS = NAMED | {
    "a.npz": lambda path: np.savez_compressed(path, acc=SAMPLES, t=TIME),
    "a.mat": lambda path: savemat(path, {"bench": {"run": {"acc": SAMPLES, "fs": 1000}, "note": "text"}}),
    "new.mat": write_matlab_73,
    "a.wav": lambda path: wavfile.write(path, 1000, SAMPLES),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_its_values_and_its_rate(name):
    WRITERS[name](name)
    data = augment.load(name, window=512)
    np.testing.assert_allclose(data.X[0], SAMPLES.T, rtol=1e-12)
    assert data.rate == 1000
    if name in NAMED:
        assert (data.channel_names, data.units.tolist()) == (["left", "right"], ["g", "g"])


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", [name for name in WRITERS if name != "a.csv"])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda b: b[: len(b) * 3 // 4],
        lambda b: b"",
        lambda b: b"<html>404</html>" * 40,
        lambda b: pickle.dumps([1]),
    ],
)
def test_a_damaged_file_gets_one_line(run, name, spoil):
    WRITERS[name](name)
    Path(name).write_bytes(spoil(Path(name).read_bytes()))
    result = run(f"inspect {name}")
    [line] = result.output.splitlines()
    assert (result.exit_code, line.startswith(f"Error: {name}: ")) == (1, True)


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [("a.tdms", "nptdms", "tdms"), ("new.mat", "pymatreader", "matlab"), ("a.xlsx", "openpyxl", "excel")],
)
def test_a_missing_extra_names_its_install_command(name, module, extra, monkeypatch):
    WRITERS[name](name)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf'pip install "fault-augment\[{extra}\]"'):
        augment.load(name)


def test_mdf_channels_on_other_clocks_are_interpolated_or_held():
    slow = np.arange(12) / 20
    write_mdf("a.mf4", ("heat", 3 * slow, slow), ("gear", np.array([1, 4], np.uint8), np.array([0, 0.2995])))
    data = augment.load("a.mf4", window=512, channels="heat,gear,left")
    np.testing.assert_allclose(data.X[0], [3 * TIME, np.where(TIME < 0.2995, 1, 4), SAMPLES[:, 0]])


def test_a_window_set_can_come_from_matlab():
    savemat("a.mat", {"X": SAMPLES.T, "y": ["normal", "leak"], "fs": 100})
    data = augment.load("a.mat")
    np.testing.assert_array_equal(data.X[:, 0], SAMPLES.T)
    assert (data.y.tolist(), data.rate) == (["normal", "leak"], 100)


def test_a_spectrum_is_not_read_as_a_recording():
    write_uff("a.uff", function=9)
    with pytest.raises(InputError, match="no time record"):
        augment.load("a.uff")


def test_a_workbook_with_several_sheets_needs_a_choice():
    pytest.importorskip("openpyxl")
    with pd.ExcelWriter("a.xlsx") as book:
        pd.DataFrame({"About": ["Pump test"]}).to_excel(book, sheet_name="Read me", index=False)
        FRAME[:8].to_excel(book, sheet_name="Monday")
        FRAME[:16].to_excel(book, sheet_name="Tuesday")
    with pytest.raises(InputError, match="sheets Monday, Tuesday; choose one with `sheet`"):
        augment.load("a.xlsx")
    assert len(augment.load("a.xlsx", sheet="tuesday", window=8)) == 2


def test_ts_cases_keep_their_labels_and_stay_apart():
    pytest.importorskip("sktime")
    head = "@problemName p\n@timeStamps false\n@univariate false\n@classLabel true Worn ok\n@data\n"
    Path("a.ts").write_text(head + "1,2,3,4,0:5,6,7,8,0:Worn\n4,3,2,1:8,7,6,5:ok\n")
    data = augment.load("a.ts")
    assert data.X.tolist() == [[[1, 2, 3, 4], [5, 6, 7, 8]], [[4, 3, 2, 1], [8, 7, 6, 5]]]
    assert (data.y.tolist(), len(set(data.group))) == (["Worn", "ok"], 2)


def test_a_transposed_array_is_refused_until_its_rows_are_named():
    np.save("a", SAMPLES.T)
    with pytest.raises(InputError, match='`rows="channels"`'):
        augment.load("a.npy")
    np.testing.assert_array_equal(augment.load("a.npy", rows="channels", window=512).X[0], SAMPLES.T)


@pytest.mark.parametrize("order", "CF")
def test_a_large_compressed_archive_unpacks_to_disk_or_is_refused_with_its_size(order, monkeypatch):
    X = np.asarray(SAMPLES.reshape(8, 2, 64), order=order)
    np.savez_compressed("a", X=X)
    monkeypatch.setattr(storage, "IN_MEMORY_BYTES", 1000)
    mapped = augment.load("a.npz").X
    assert isinstance(mapped, np.memmap)
    np.testing.assert_array_equal(mapped, X)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2000))
    with pytest.raises(InputError, match=r"a.npz: needs [\d.]+ GB of memory"):
        augment.load("a.npz")


FOLDER = Path(os.environ.get("FAULT_AUGMENT_DATA", "")).resolve() / "files"
real = pytest.mark.skipif("FAULT_AUGMENT_DATA" not in os.environ, reason="FAULT_AUGMENT_DATA is not set")


def by_tdms(path):
    return [
        c[:] for group in pytest.importorskip("nptdms").TdmsFile.read(path).groups() for c in group.channels()
    ]


def by_uff(path):
    return [pytest.importorskip("pyuff").UFF(str(path)).read_datasets(0)["data"]]


@real
@pytest.mark.parametrize(
    ("name", "options", "read", "rate"),
    [
        ("cwru/174.mat", {"channels": "DE"}, lambda path: loadmat(path)["X173_DE_time"].T, None),
        ("hit/IR2_900.mat", {}, lambda path: [loadmat(path)["z15_1"].ravel()], None),
        ("tep/d00.dat", {"rows": "channels"}, np.loadtxt, None),
        ("tep/d01.dat", {}, lambda path: np.loadtxt(path).T, None),
        ("ims/2004.02.12.10.32.39", {}, lambda path: np.loadtxt(path).T, None),
        ("femto/bearing1_1.csv", {}, lambda path: np.loadtxt(path, delimiter=",").T[4:], 25_600),
        ("femto/bearing1_4.csv", {}, lambda path: np.loadtxt(path, delimiter=";").T[4:], 25_600),
        ("tdms/raw1.tdms", {}, by_tdms, 50_000),
        ("tdms/big_endian.tdms", {}, by_tdms, 1000),
        ("uff/Sample_UFF58b_bin.uff", {}, by_uff, 65_536),
        ("uff/time-history-not-all-columns-filled.uff", {}, by_uff, 20_000),
        ("mat73/testfile1.mat", {"channels": "secondvar"}, lambda path: [[1, 2, 3, 4]], None),
    ],
)
def test_published_recordings_give_their_own_values(name, options, read, rate):
    expected = np.array(read(FOLDER / name))
    data = augment.load(FOLDER / name, window=expected.shape[1], **options)
    np.testing.assert_array_equal(data.X[0], expected)
    assert data.rate == rate


@real
def test_published_logs_are_labelled_aligned_or_refused():
    skab = augment.load(FOLDER / "skab")
    assert (skab.X.shape[1], skab.rate, set(skab.y), len(set(skab.group))) == (8, 1, {0, 1}, 4)
    assert augment.load(FOLDER / "mf4/00000005-60FEB5A8.mf4").rate == pytest.approx(101, abs=1)
    assert augment.load(FOLDER / "ts/EqualMinimalJapaneseVowels_TRAIN.ts").X.shape == (20, 12, 25)
    for name in ("mf4/00000170.MF4", "uff/sample_dataset58_psd.uff"):
        with pytest.raises(InputError, match="no time record"):
            augment.load(FOLDER / name)
