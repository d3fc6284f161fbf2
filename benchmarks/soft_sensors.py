"""Every soft sensor on public data, with 5% of the target's values.

    python benchmarks/soft_sensors.py DATA_FOLDER [METHOD ...]

docs/soft-sensors.md gives the protocol, and names the files that DATA_FOLDER/regression holds.
"""

import logging
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from timing import heading, row

import augment
from augment.evaluation.folds import transfer_fold
from augment.evaluation.values import SOURCE_ALONE, WITHOUT_TRANSFER, ValueEvaluation, ValueTrials
from augment.models.regression.methods import DEFAULT_REGRESSOR, REGRESSORS

SEEDS = range(3)
LIFE_CAP = 125  # cycles, as is usual for these engines


def table(name, **options):
    return pd.read_csv(Path(sys.argv[1], "regression", name), sep=r"\s+", header=None, **options)


def plant(log, inputs, output):
    """The first half of the log is the source."""
    data = augment.load(log[[*range(inputs), output]].add_prefix("column "), value_column=f"column {output}")
    return data, np.arange(len(data)) >= len(data) // 2


def engines():
    fleets = {name: table(f"cmapss_{name}.txt.gz").drop(columns=1) for name in ("FD001", "FD003")}
    logs = {name: log.add_prefix("column ") for name, log in fleets.items()}
    data = augment.load(logs, run_column="column 0", remaining_life=True, life_cap=LIFE_CAP)
    return replace(data, y=None), data.y == "FD003"


def tasks():
    sulphur = table("SRU_data.txt", skiprows=1)
    yield "Butane", *plant(table("debutanizer_data.txt"), 7, 7)
    yield "H2S", *plant(sulphur, 5, 5)
    yield "SO2", *plant(sulphur, 5, 6)
    yield "Engines", *engines()


def summary(data, target):
    methods = dict.fromkeys([*WITHOUT_TRANSFER, *(sys.argv[2:] or [SOURCE_ALONE, *REGRESSORS])])
    trials = ValueTrials(data, {"": transfer_fold(data, ~target, target)}, methods, None, {})
    return ValueEvaluation(data, trials.run(SEEDS), []).summary


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    results = pd.concat({name: summary(data, target) for name, data, target in tasks()})
    names = results.index.unique(0)
    heading("Method", *names, "Mean")
    for method, own in results.transfer_ratio.groupby(level=1, sort=False):
        row(method, *(f"{ratio:.2f}" for ratio in (*own, own.mean())))
    if DEFAULT_REGRESSOR in results.index.unique(1):
        default = results.xs(DEFAULT_REGRESSOR, level=1)
        heading("Task", "RMSE", "MAE", "Correlation", "Worst seed's ratio", "Best seed's ratio")
        for name, *figures in default[["rmse", "mae", "correlation", "low", "high"]].itertuples():
            row(name, *(f"{figure:.3g}" for figure in figures))
