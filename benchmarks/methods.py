"""Every generator: the error of a small CNN at operating conditions that it has not seen.

    python benchmarks/methods.py DATA_FOLDER [METHOD ...]

Each cell is the balanced error in per cent, the mean of three seeds, after topping up to 200 windows a class.
Only the default and `speed` are given the speeds of the test. A star marks a class left short by the gate.
A method such as "wgan-gp --select" adds VAE selection.
"""

import logging
import sys

import numpy as np
from classifiers import small_cnn
from rigs import SEEDS, balanced_error, few_faults, rpm_range, topped_up
from timing import heading, row

import augment
from augment.generators.methods import METHODS

RIGS = ("cwru", "hit", "tep", "hydraulic")
CLUSTERED = ("surrogate", "wgan-gp", "vae", "bigan", "bigan-mixture", "diffusion")
SELECT = " --select"


def cell(method, cases):
    name, errors, mark = method.removesuffix(SELECT), [], ""
    for seed, (train, test) in zip(SEEDS, cases, strict=True):
        speeds = rpm_range(train, test) if name in ("default", "speed") else None
        options = {
            "method": name,
            "select": name != method,
            "cluster": name in CLUSTERED,
            "rpm_range": speeds,
        }
        try:
            train, short = (train, False) if method == "none" else topped_up(train, seed, **options)
        except augment.InputError:
            return "n/a"
        mark = "*" if short else mark
        errors.append(balanced_error(test.y, small_cnn(train, test, seed)))
    return f"{np.mean(errors):.1f}{mark}"


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    cases = {name: [few_faults(name, seed) for seed in SEEDS] for name in RIGS}
    heading("Method", *RIGS)
    quick = [name for name in METHODS if name != "waveform-wgan-gp"]
    for method in sys.argv[2:] or ["none", *quick, f"wgan-gp{SELECT}"]:
        row(f"`{method}`", *(cell(method, own) for own in cases.values()))
