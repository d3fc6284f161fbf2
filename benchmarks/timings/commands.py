"""Seconds and peak memory of each command, from its start to its end, with kernels already compiled."""

from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import heading, row
from timings.made_up import CASES
from timings.processes import measured

SHORTEST_SIMULATION = 512  # samples, to hold a few impacts
# Each may read what an earlier one wrote.
COMMANDS = {
    "inspect": "inspect data.npz",
    "generate": "generate data.npz --per-class {per_class} --out more.npz",
    "generate --cluster": "generate data.npz --cluster --per-class {per_class} --out gan.npz",
    "quality-report": "quality-report more.npz --out report.html",
    "simulate": "simulate --bearing 6205 --window {window} --rpm 3000 --per-class {tenth} --out simulated.npz",
    "train": "train data.npz --out labels.model",
    "predict": "predict labels.model data.npz --out labels.csv",
    "evaluate": "evaluate data.npz --classifier features --seeds 1 --out evaluation.html",
    "detect": "detect data.npz --healthy data.npz --out alarms.csv",
    "train, for values": "train values.npz --out values.model",
}


@contextmanager
def commands_on(case):
    """Give a function that runs one of the commands on the case's windows."""
    with TemporaryDirectory() as folder:
        data = case.make()
        data = replace(data, group=np.arange(len(data)) % 3)
        data.save(Path(folder, "data.npz"))
        replace(data, y=None, healthy=None, value=data.X[:, 0].std(-1)).save(Path(folder, "values.npz"))
        sizes = {
            "per_class": case.per_class,
            "tenth": case.per_class // 10,
            "window": max(case.length, SHORTEST_SIMULATION),
        }
        yield lambda name, **environment: measured(
            "augment", *COMMANDS[name].format(**sizes).split(), folder=folder, **environment
        )


def main():
    columns = []
    for case in CASES.values():
        with commands_on(case) as run:
            columns.append([run(name) for name in COMMANDS])
    heading("Command", *CASES)
    for name, *cells in zip(COMMANDS, *columns, strict=True):
        row(f"`{name}`", *cells)
