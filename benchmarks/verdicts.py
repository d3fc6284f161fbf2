"""How often a diagnoser abstains on real and on spoiled windows, and how early a natural failure is caught.

    python benchmarks/verdicts.py DATA_FOLDER

`DATA_FOLDER/ims` holds every fifth snapshot of the IMS Center's test 2, in the folders `bearing1` and `bearing2`.
"""

import logging
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from rigs import RIGS, few_faults
from scipy.signal import resample_poly
from timing import heading, row

import augment

IMS = {"rate": 20_480, "rpm": 2000}
IMS_BEARING, HEALTHY_SNAPSHOTS = "16,0.331in,2.815in,15.17", 58


def abstentions():
    heading(
        "Rig", "Other conditions", "Dead", "Faint noise", "Times 1,000", "Quarter rate", "Channels reversed"
    )
    for name in RIGS:
        train, test = few_faults(name, seed=0)
        model, X = augment.Diagnoser(method="features", generator=None).fit(train), test.X
        noise = 1e-3 * train.X.std(-1).mean(0)[:, None] * np.random.default_rng(0).normal(size=X.shape)
        sets = [replace(test, X=own) for own in (X, 0 * X, noise, 1000 * X)]
        slow = test.rate and replace(test, X=resample_poly(X, 1, 4, axis=-1), rate=test.rate / 4)
        sets += [slow, X.shape[1] > 1 and replace(test, X=X[:, ::-1], channels=None)]
        row(name, *(f"{100 * np.mean(model.predict(own) == 'unknown'):.1f}" if own else "" for own in sets))


def early_warning():
    life, beside = (augment.load(Path(sys.argv[1], "ims", name), **IMS) for name in ("bearing1", "bearing2"))
    number = pd.factorize(life.recording)[0]
    healthy = life[number < HEALTHY_SNAPSHOTS]

    def report(name, flagged):
        calls = pd.Series(np.asarray(flagged)).groupby(number).mean() > 0.5
        first = calls.rolling(3).min().idxmax() - 2
        row(name, first, calls[:first].sum())

    heading("Method", "First of three snapshots running", "Snapshots flagged before it")
    rms = pd.Series(life.X.std(-1)[:, 0]).groupby(number).mean()
    usual = rms[:HEALTHY_SNAPSHOTS]
    report("RMS at four standard deviations", (rms > usual.mean() + 4 * usual.std())[number])
    detector = augment.Detector().fit(healthy)
    report("`detect`", detector.assess(life).windows.alarm)
    report("`Detector.predict`, window by window", detector.predict(life) == -1)
    model = augment.Diagnoser().fit(augment.simulate(healthy=healthy, bearing=IMS_BEARING, rollers=True))
    report("`predict`, as `outer`", model.assess(life).windows.label == "outer")
    report("`Diagnoser.predict`, window by window", model.predict(life) == "outer")
    print("\nThe healthy bearing beside it:", model.assess(beside).recordings.label.value_counts().to_dict())


if __name__ == "__main__":
    logging.getLogger("augment").setLevel(logging.ERROR)
    abstentions()
    early_warning()
