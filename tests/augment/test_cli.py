import re
import subprocess
import sys
from inspect import signature
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command

import augment
from augment.cli import app
from augment.pipeline.generation.request import Request
from tests.machines import plant, vibration

pytestmark = pytest.mark.usefixtures("brief_training")
COMMANDS = get_command(app).commands
GENERATE = "generate manifest.csv --window 1024 --cluster --per-class 12 --out out.npz"


@pytest.fixture
def recordings(run, rng):
    for label in ("normal", "inner"):
        np.save(label, vibration(label, 1, rng, length=8192)[0, 0])
    Path("manifest.csv").write_text("path,label,rate\nnormal.npy,normal,12000\ninner.npy,inner,12000\n")


def heavy_imports_of(line):
    script = f"import sys\nfrom augment.cli import app\napp({line.split()}, standalone_mode=False)\nprint(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    return {"numpy", "torch", "tslearn"} & set(loaded)


@pytest.mark.usefixtures("recordings")
def test_the_main_job_ends_with_a_table(run):
    result = run(GENERATE)
    assert result.exit_code == 0
    assert "Kind of data: vibration" in result.stderr
    assert ["Class", "Real", "Clusters", "Generated", "Refused", "Kept"] in map(
        str.split, result.stdout.splitlines()
    )
    assert np.load("out.npz")["X"].shape == (24, 1, 1024)


@pytest.mark.usefixtures("recordings")
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (
            lambda: np.save("inner", np.r_[np.ones(1000), np.nan, np.ones(99)]),
            "NaN or an infinite value at sample 1000",
        ),
        (lambda: np.save("inner", np.zeros(0)), "empty"),
        (lambda: np.save("inner", np.ones(100)), "fewer than one window"),
        (lambda: Path("inner.npy").unlink(), "no such file"),
        (lambda: Path("inner.npy").write_bytes(b"\x93NUMPY"), "cannot be read"),
    ],
)
def test_bad_input_gets_one_line_and_costs_nothing(run, spoil, cause):
    Path("out.npz").write_bytes(b"old")
    spoil()
    result = run(GENERATE)
    [line] = result.stderr.splitlines()
    assert result.exit_code == 1
    assert "inner.npy" in line
    assert cause in line
    assert Path("out.npz").read_bytes() == b"old"


@pytest.mark.usefixtures("brief_training")
def test_a_short_class_goes_to_the_partial_file(run):
    plant().save("plant.npz")
    result = run("generate plant.npz --cluster --per-class 12 --limit temperature=:62 --out out.npz")
    assert result.exit_code == 3
    assert "Class hot is 2 short" in result.stderr
    assert len(augment.load("out.partial.npz")) == 34
    assert not Path("out.npz").exists()


@pytest.mark.parametrize(
    "line", ["generate plant.npz --out plant.npz", "quality-report plant.npz --keep ./plant.npz"]
)
def test_no_command_overwrites_its_input(run, line):
    plant().save("plant.npz")
    assert "choose another name" in run(line).stderr


@pytest.mark.usefixtures("recordings")
@pytest.mark.parametrize(
    "line",
    [
        "generate manifest.csv --out manifest.csv",
        "generate manifest.csv --out out.npz --save-generator inner.npy",
        "quality-report . manifest.csv --json normal.npy",
        "generate classes --out classes/leak/a.csv",
    ],
)
def test_no_command_overwrites_a_listed_recording(run, line):
    Path("classes/leak").mkdir(parents=True)
    Path("classes/leak/a.csv").write_text("1\n2\n")
    assert "choose another name" in run(line).stderr


def test_the_suffix_chooses_the_format_before_any_work(run):
    assert "end its name with .npz, .csv" in run("generate missing.npz --out out.xls").stderr
    plant().save("plant.npz")
    assert run("generate plant.npz --per-class 12 --out out.csv").exit_code == 0
    assert augment.load("out.csv").synthetic.sum() == 6


def test_the_demo_says_that_it_is_simulated_and_draws(run):
    assert "simulated" in run("demo").stdout
    assert Path("augment-demo/comparison.png").read_bytes().startswith(b"\x89PNG")
    assert augment.load("augment-demo/balanced.npz").synthetic.sum() > 300


@pytest.mark.usefixtures("run")
def test_commands_import_only_what_they_need():
    plant().save("real.npz")
    assert heavy_imports_of("generate --help") == set()
    assert heavy_imports_of("quality-report real.npz real.npz") == {"numpy"}
    script = (
        "import sys, augment; augment.load('real.npz').save('copy.npz'); sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.usefixtures("recordings")
def test_unlabelled_stretches_serve_pre_training_only(run):
    Path("manifest.csv").write_text(
        "path,label,start,end\nnormal.npy,normal,0,4096\ninner.npy,inner,0,4096\n"
    )
    assert "Pre-training also uses 8 unlabelled windows" in run(GENERATE).stderr
    more = augment.load("out.npz")
    assert (~more.synthetic).sum() == 8
    assert more.X.tobytes() != augment.generate(more[~more.synthetic], cluster=True, per_class=12).X.tobytes()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_has_an_example_whose_options_exist(run, name):
    examples = re.findall(rf"^\s+(?:augment )?{name} .*", run(f"{name} --help").stdout, re.M)
    spellings = {spelling for option in COMMANDS[name].params for spelling in option.opts}
    assert examples
    assert set(re.findall(r"--[\w-]+", " ".join(examples))) <= spellings


@pytest.mark.parametrize(
    ("name", "functions", "files"),
    [
        ("generate", [augment.generate, Request], []),
        ("quality-report", [augment.quality_report], ["verdicts", "json", "keep", "fail_under"]),
        ("simulate", [augment.simulate], []),
        ("train", [augment.Diagnoser, augment.Diagnoser.fit], ["data"]),
        ("evaluate", [augment.evaluate], []),
        (
            "detect",
            [augment.Detector],
            ["data", "healthy", "saved", "save_detector", "summary", "events", "report"],
        ),
    ],
)
def test_options_have_the_names_that_they_have_in_python(name, functions, files):
    in_python = {part for function in (augment.load, *functions) for part in signature(function).parameters}
    assert {option.name for option in COMMANDS[name].params} - in_python == {"out", *files}
