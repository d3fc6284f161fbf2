"""The manual's examples run as they are written, on small stand-ins for the files that they name."""

import re
import shlex
import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import augment
from augment.cli import app
from augment.generators.bearing import search
from augment.models.diagnosis import deep as diagnosing
from augment.models.diagnosis import training_set
from augment.models.regression import deep as regressing
from augment.nn.supervised import fit_network

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NEED_A_NETWORK = ("augment fetch", "--scheduler")
SMALLER = {"simulate": ["--per-class", "24"], "evaluate": ["--seeds", "1"]}


def examples_in(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def write_bearings(folder):
    rows = []
    for condition, rpm in enumerate((1750, 1800, 1850)):
        data = augment.examples.bearing(healthy=6, faulty=4, rpm=rpm, seed=condition)
        for label in np.unique(data.y):
            np.save(folder / f"{label}{condition}.npy", data.X[data.y == label].ravel())
            rows.append((f"{label}{condition}.npy", label, 12_000, rpm, 6205, condition))
    manifest = pd.DataFrame(rows, columns=["path", "label", "rate", "rpm", "bearing", "condition"])
    manifest.to_csv(folder / "manifest.csv", index=False)
    (folder / "cwru").mkdir()
    manifest.assign(path="../" + manifest.path).to_csv(folder / "cwru/manifest.csv", index=False)
    shutil.copy(folder / "inner0.npy", folder / "today.npy")
    data = augment.load(folder / "manifest.csv", window=1024)
    for name in ("real", "new-machine", "few-real"):
        data.save(folder / f"{name}.npz")
    more = augment.generate(data, per_class=50)
    more.save(folder / "balanced.npz")
    replace(more[more.synthetic], parents=None).save(folder / "synthetic.npz")
    for name in ("1200rpm", "1800rpm", "2400rpm"):
        data[::4].save(folder / f"{name}.npz")
    long = augment.load(folder / "manifest.csv", window=4096)
    long[long.y == "normal"].save(folder / "healthy.npz")


def write_lives(folder):
    rng, rows = np.random.default_rng(0), []
    for life, hour in product(range(3), range(8)):
        np.save(folder / f"life{life}-{hour}.npy", (1 + hour) * rng.normal(size=1024))
        rows.append((f"life{life}-{hour}.npy", f"bearing{life}", 10_000, 3600 * hour))
    pd.DataFrame(rows, columns=["path", "group", "rate", "time"]).to_csv(folder / "lives.csv", index=False)


def write_logs(folder):
    pump = augment.examples.pump(healthy=12, faulty=0)
    log = pd.DataFrame(np.concatenate(pump.X.swapaxes(1, 2)), columns=pump.channels)
    for name in ("early", "lab", "plant", "today", "tomorrow", "last-month"):
        log.assign(butane=log.flow / log.pressure).to_csv(folder / f"{name}.csv", index=False)
    pump = augment.examples.pump(healthy=12)
    pump.save(folder / "old-plant.npz")
    replace(pump, X=2 * pump.X[:, ::-1], channels=list("abcd"), units=None).save(folder / "new-plant.npz")
    log.assign(unit=log.index // 180).to_csv(folder / "engines.csv", index=False)


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-ins")
    write_bearings(folder)
    write_lives(folder)
    write_logs(folder)
    return folder


@pytest.mark.usefixtures("brief_training")
@pytest.mark.parametrize("page", [page for page in PAGES if examples_in(page)], ids=lambda page: page.name)
def test_the_examples_run(page, stand_ins, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(stand_ins, tmp_path / "work"))
    for module in (diagnosing, regressing):
        monkeypatch.setattr(
            module, "fit_network", lambda *given, **options: fit_network(*given, **options | {"steps": 2})
        )
    monkeypatch.setattr(training_set, "ADDED_PER_CLASS", (20, 20))
    monkeypatch.setattr(search, "GENERATIONS", 1)
    names = {}
    for language, code in examples_in(page):
        code = re.sub(r"(per[-_]class[ =])\d{3}", r"\g<1>40", code)
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in re.findall(r"^(?:augment|quality-report) .*", code, re.M):
            words = shlex.split(line.removeprefix("augment "), comments=True)
            words += ["--help"] if any(sign in line for sign in NEED_A_NETWORK) else []
            words += SMALLER.get(words[0], [])
            result = CliRunner().invoke(app, words, catch_exceptions=False)
            assert result.exit_code == 0, f"{line}\n{result.output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_shows_the_whole_api():
    reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert [name for name in augment.__all__ if f"`{name}" not in reference] == []


def test_every_public_name_has_an_example():
    modules = (augment, augment.metrics, augment.transforms)
    named = [getattr(module, name) for module in modules for name in module.__all__]
    assert [own for own in named if callable(own) and "Examples\n--------\n>>> " not in own.__doc__] == []
