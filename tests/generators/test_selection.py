"""VAE selection keeps a subset of candidates that cover the class, and none of those that do not."""

import subprocess
import sys

import numpy as np
import pytest

from augment import InputError
from generators.latent.selection import Selector
from tests.machines import process, vibration

UNKNOWN = np.full(30, np.nan)


@pytest.mark.parametrize(
    ("windows", "kind", "label", "other"),
    [(vibration, "vibration", "inner", "outer"), (process, "process", "leak", "hot")],
)
def test_only_candidates_that_teach_the_real_windows_are_kept(rng, windows, kind, label, other):
    selector = Selector.fit(windows(label, 12, rng), UNKNOWN[:12], kind, rng)
    good = windows(label, 30, rng)
    assert selector(good, UNKNOWN, rng).sum() == 24
    assert not selector(windows(other, 30, rng), UNKNOWN, rng).any()
    assert selector(good[:0], UNKNOWN[:0], rng).shape == (0,)


def test_candidates_that_miss_a_state_of_the_class_are_refused(rng):
    def at_both_loads(count):
        return np.concatenate([process("leak", count // 2, rng, load=load) for load in (0, 1)])

    selector = Selector.fit(at_both_loads(20), UNKNOWN[:20], "process", rng)
    assert selector(at_both_loads(30), UNKNOWN, rng).any()
    assert not selector(process("leak", 30, rng), UNKNOWN, rng).any()


def test_one_real_window_cannot_set_a_threshold(rng):
    with pytest.raises(InputError, match="two real windows"):
        Selector.fit(process("leak", 1, rng), UNKNOWN[:1], "process", rng)


def test_importing_it_does_not_import_torch():
    code = "import sys, generators.latent.selection; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
