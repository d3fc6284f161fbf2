"""Remaining life on FEMTO-ST's six bearings, each left out in turn, beside the mean life less the age.

    python benchmarks/remaining_life.py DATA_FOLDER

`DATA_FOLDER/femto/manifest.csv` lists every twentieth snapshot, with its `group`, `rate` and `time`. Errors are mean
absolute ones, in minutes. "Late" is the last tenth of a life.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from timing import heading, row

import augment

SEEDS = range(3)


def scores(train, test, seed):
    lower, median, upper = augment.RemainingLife(seed=seed).fit(train).predict_quantiles(test).T / 60
    truth, age = test.value / 60, (test.time - test.time.min()) / 60
    lives = pd.Series(train.value / 60).groupby(train.group).max()
    plain, shortest, longest = (
        np.maximum(life - age, 0) for life in (lives.mean(), lives.min(), lives.max())
    )
    late = truth < 0.1 * truth.max()
    return {
        "Life": truth.max(),
        "Error": np.abs(median - truth).mean(),
        "Error, mean life": np.abs(plain - truth).mean(),
        "Late error": np.abs(median - truth)[late].mean(),
        "Late error, mean life": np.abs(plain - truth)[late].mean(),
        "Coverage (%)": 100 * np.mean((lower <= truth) & (truth <= upper)),
        "Width": np.mean(upper - lower),
        "Coverage, all lives (%)": 100 * np.mean((shortest <= truth) & (truth <= longest)),
        "Width, all lives": np.mean(longest - shortest),
    }


if __name__ == "__main__":
    data = augment.load(Path(sys.argv[1], "femto/manifest.csv"), remaining_life=True)
    found = {
        name: pd.DataFrame(
            scores(data[data.group != name], data[data.group == name], seed) for seed in SEEDS
        ).mean()
        for name in np.unique(data.group)
    }
    table = pd.DataFrame(found).T
    table.loc["Mean"] = table.mean()
    heading("Left out", *table)
    for name, own in table.iterrows():
        row(name, *(f"{value:.0f}" for value in own))
