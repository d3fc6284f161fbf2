"""Every method on every rig: the error of a small CNN at operating conditions that it has not seen.

    python benchmarks/methods.py DATA_FOLDER [METHOD ...]

Each cell is the balanced error in per cent, the mean of three seeds, after topping up to 200 windows a class.
Only the default and `speed` are given the speeds of the test. A star marks a class left short by the gate.
A method such as "wgan-gp --select" adds VAE selection.
The row `train` is the default diagnoser in place of the small CNN.
"""

import logging
import sys

import numpy as np
import torch
from rigs import RIGS, balanced_error, few_faults, rpm_range
from timing import heading, row
from torch import nn

import augment
from augment.generators.methods import METHODS

SEEDS, STEPS, PER_CLASS = (0, 1, 2), 300, 200
CLUSTERED = ("surrogate", "wgan-gp", "vae", "bigan", "diffusion")
SELECT = " --select"


def classify(train, test, seed):
    if train.rate:
        inputs = [
            (data.X - data.X.mean(-1, keepdims=True)) / data.X.std(-1, keepdims=True)
            for data in (train, test)
        ]
    else:
        healthy = train.X[train.y == "normal"]
        inputs = [
            np.arcsinh((data.X - healthy.mean((0, 2))[:, None]) / healthy.std((0, 2))[:, None])
            for data in (train, test)
        ]
    X, unseen = map(torch.tensor, inputs)
    classes, y = np.unique(train.y, return_inverse=True)
    torch.manual_seed(seed)
    layers, width = [], X.shape[1]
    for kernel, stride in [(48, 8), (5, 3), (5, 3)] if train.rate else [(5, 2), (3, 2)]:
        layers, width = (
            [*layers, nn.Conv1d(width, 32, kernel, stride, kernel // 2), nn.BatchNorm1d(32), nn.ReLU()],
            32,
        )
    network = nn.Sequential(*layers, nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(32, len(classes)))
    optimiser, chances = (
        torch.optim.Adam(network.parameters(), fused=True),
        1 / np.bincount(y)[y] / len(classes),
    )
    for step, batch in enumerate(np.random.default_rng(seed).choice(len(y), (STEPS, 32), p=chances)):
        optimiser.param_groups[0]["lr"] = 0.01 * (1 - step / STEPS)
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(X[batch]), torch.tensor(y[batch])).backward()
        optimiser.step()
    return classes[network.eval()(unseen).argmax(1).numpy()]


def cell(method, cases):
    name, errors, mark = method.removesuffix(SELECT), [], ""
    for seed, (train, test) in zip(SEEDS, cases, strict=True):
        speeds = rpm_range(train, test) if name in ("default", "speed") else None
        if method == "train":
            model = augment.Diagnoser(rpm_range=rpm_range(train, test), seed=seed).fit(train)
            errors.append(balanced_error(test.y, model.predict(test)))
            continue
        try:
            if method != "none":
                train = augment.generate(
                    train,
                    method=name,
                    select=name != method,
                    cluster=name in CLUSTERED,
                    per_class=PER_CLASS,
                    rpm_range=speeds,
                    seed=seed,
                )
        except augment.ShortfallError as short:
            train, mark = short.partial, "*"
        except augment.InputError:
            return "n/a"
        errors.append(balanced_error(test.y, classify(train, test, seed)))
    return f"{np.mean(errors):.1f}{mark}"


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    cases = {name: [few_faults(name, seed) for seed in SEEDS] for name in RIGS}
    heading("Method", *RIGS)
    quick = [name for name in METHODS if name != "waveform-wgan-gp"]
    for method in sys.argv[2:] or ["none", *quick, f"wgan-gp{SELECT}", "train"]:
        row(f"`{method}`", *(cell(method, own) for own in cases.values()))
