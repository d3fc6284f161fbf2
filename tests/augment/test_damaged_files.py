"""Stored files that were damaged, and outputs that would cost a file."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import augment
from augment import InputError
from augment.core.files import replacing
from augment.data import storage
from augment.io.bundles import HEADER_KEY
from tests.machines import plant

pytestmark = pytest.mark.usefixtures("run")
V1 = Path(__file__).parents[1] / "stored" / "v1"
OPENERS = {
    "model": augment.Diagnoser.load,
    "detector": augment.Detector.load,
    "sensor": augment.SoftSensor.load,
    "gen": lambda path: augment.generate(from_generator=path, per_class=1),
}


def damages(whole, count):
    """Copies with a bit flipped, a block zeroed or overwritten, or the end cut off."""
    rng = np.random.default_rng(0)
    for trial in range(count):
        at, spoiled = int(len(whole) * rng.random() ** 2), bytearray(whole)  # More often in the header.
        size = len(whole[at : at + 64])
        if trial % 4 == 3:
            del spoiled[at:]
        else:
            spoiled[at : at + size] = [
                bytes([whole[at] ^ 1 << rng.integers(8)]) + whole[at + 1 : at + size],
                bytes(size),
                rng.bytes(size),
            ][trial % 4]
        if spoiled != whole:
            yield bytes(spoiled)


@pytest.mark.parametrize("kind", OPENERS)
def test_random_damage_to_a_model_or_generator_gets_one_line(kind):
    if kind == "gen":
        augment.generate(plant(), per_class=11, save_generator="whole")
    else:
        OPENERS[kind](V1 / f"pump.{kind}").save("whole")
    for spoiled in damages(Path("whole").read_bytes(), 60):
        Path("file").write_bytes(spoiled)
        with pytest.raises(InputError, match=r"^file: [^\n]+$"):
            OPENERS[kind]("file")


@pytest.mark.parametrize("mapped", [False, True])
def test_random_damage_to_a_window_set_is_refused_or_changes_nothing(mapped, monkeypatch):
    monkeypatch.setattr(storage, "IN_MEMORY_BYTES", 1000 if mapped else 2**28)
    plant().save("whole.npz")
    refused = 0
    for number, spoiled in enumerate(damages(Path("whole.npz").read_bytes(), 200)):
        Path(f"{number}.npz").write_bytes(spoiled)
        refused += 1
        with suppress(InputError):
            np.testing.assert_equal(augment.load(f"{number}.npz").stored(), plant().stored())
            refused -= 1  # An archive holds dates and the like, which nothing reads.
    assert refused > 150


def test_a_window_set_that_numpy_saved_again_still_opens(monkeypatch):
    monkeypatch.setattr(storage, "IN_MEMORY_BYTES", 1000)
    plant().save("set.npz")
    np.savez("again", **dict(np.load("set.npz")) | {"X": 2 * plant().X})
    np.testing.assert_array_equal(augment.load("again.npz").X, 2 * plant().X)


@pytest.mark.parametrize(
    ("part", "value"),
    [("children", 0), ("children", 30_000), ("roots", 10**9), ("threshold", np.nan), ("feature", 10**8)],
)
def test_the_arrays_of_a_file_with_no_checksum_are_validated(part, value):
    with safetensors.safe_open(V1 / "pump.model", "numpy") as file:
        metadata, forests = file.metadata(), []
    json.loads(metadata[HEADER_KEY], object_hook=lambda node: forests.append(node) or node)
    tensors = safetensors.numpy.load_file(V1 / "pump.model")
    tensors[next(node for node in forests if "roots" in node)[part]["$tensor"]][0] = value
    safetensors.numpy.save_file(tensors, "old.model", metadata)
    with pytest.raises(InputError, match="is damaged"):
        augment.Diagnoser.load("old.model").predict(augment.load(V1 / "pump.npz"))


@pytest.mark.parametrize("out", ["a.csv", "link.csv"])
def test_no_output_replaces_a_recording_however_it_was_listed(run, out):
    Path("a.csv").write_text(text := "v\n" + "\n".join(map(str, np.arange(99) / 7)) + "\n", "shift_jis")
    Path("link.csv").hardlink_to("a.csv")
    Path("m.csv").write_text("path,label\na.csv,異常\n", "shift_jis")
    result = run(f"generate m.csv --encoding shift_jis --window 8 --method noise --out {out}")
    assert ("also reads or writes" in result.stderr, Path(out).read_text()) == (True, text)


def test_a_killed_writers_draft_is_removed_and_a_running_ones_is_not():
    Path(".set.npz.0123abcd.tmp").write_bytes(b"half")
    with replacing("set.npz") as file:
        file.write(b"last")
        plant().save("set.npz")
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [("set.npz", b"last")]


def test_escape_codes_in_labels_do_not_reach_the_terminal(run):
    replace(plant(), y=np.strings.add("\x1b]0;\x9b2J\x07", plant().y)).save("set.npz")
    for command in ("inspect set.npz --no-plot", "inspect set.npz --healthy-label x"):
        output = run(command).output
        assert "\\x1b]0;" in output
        assert not {"\x1b", "\x9b", "\x07"} & set(output)


def test_nor_do_they_through_pythons_warnings_and_errors(caplog):
    with pytest.raises(InputError, match=r"labels are \\x1bA$"):
        augment.load({"\x1bA": np.zeros(16), "\x1ba": np.zeros(8)}, window=8, healthy_label="x")
    assert r"Read the label '\x1ba'" in caplog.messages[0]
