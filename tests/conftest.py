import multiprocessing

import numpy as np
import pytest
from typer.testing import CliRunner

from augment.cli import app
from augment.generators.gan import wgan

# Each of a DataLoader's workers would otherwise take seconds to import these.
multiprocessing.set_forkserver_preload(["augment.pipeline.dataset", "augment.generators.recipes.default"])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def brief_training(monkeypatch):
    """For tests of what surrounds the networks."""
    monkeypatch.setattr(wgan, "PRETRAINING_STEPS", 150)
    monkeypatch.setattr(wgan, "FINE_TUNING_STEPS", 20)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run `augment` in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)
