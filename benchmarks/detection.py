"""Anomaly detection from healthy windows alone, beside PCA monitoring and an isolation forest.

    python benchmarks/detection.py DATA_FOLDER

Each condition's healthy windows train in turn, and all windows of the other condition are the test. Cells are
per cent of windows, as the mean of both directions, for one seed.
"""

import logging
from functools import partial

import numpy as np
from rigs import RIGS, load
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.preprocessing import StandardScaler
from timing import heading, row

import augment

FALSE_ALARMS = 0.01
# A healthy run of tep has only 25 or 48 windows end to end. Those of hydraulic are cycles.
HOPS = {"tep": 5, "hydraulic": None}
KNOWN_FAULT_STRIDE = 4
VIEWS = {
    "samples": lambda X: X.swapaxes(1, 2).reshape(-1, X.shape[1]),
    "means and spreads": lambda X: np.c_[X.mean(-1), X.std(-1)],
    "whole windows": lambda X: X.reshape(len(X), -1),
}


def pca_monitoring(healthy):
    """Hotelling's T² on 90% of the variance plus the squared prediction error, each over its own limit."""
    scaler = StandardScaler().fit(healthy)
    pca = PCA(0.9).fit(scaler.transform(healthy))

    def statistics(F):
        Z = scaler.transform(F)
        T = pca.transform(Z)
        return np.c_[(T**2 / pca.explained_variance_).sum(1), ((Z - pca.inverse_transform(T)) ** 2).sum(1)]

    limits = np.quantile(statistics(healthy), 1 - FALSE_ALARMS, 0)
    return lambda F: (statistics(F) / limits).sum(1)


def isolation_forest(healthy):
    forest = IsolationForest(random_state=0).fit(healthy)
    return lambda F: -forest.score_samples(F)


def baseline(train, test, *, model, view, generator=None):
    """Its threshold is the usual one: a quantile of the training windows' own scores."""
    healthy = train[train.y == "normal"]
    if generator:
        healthy = augment.generate(healthy, method=generator, per_class=3 * len(healthy) // 2, gate=False)
    score = model(VIEWS[view](healthy.X))
    known, new = (score(VIEWS[view](own.X)).reshape(len(own), -1).mean(1) for own in (healthy, test))
    return new / np.quantile(known, 1 - FALSE_ALARMS)


def detector(train, test, false_alarms=FALSE_ALARMS, **options):
    return -augment.Detector(false_alarms=false_alarms, **options).fit(train).score_samples(test)


def tasks(name):
    """Beside the healthy windows there are a few of every fourth fault, which only dual-mgan learns from."""
    data, rng = load(name, hop=HOPS[name]), np.random.default_rng(0)
    faults, count = np.setdiff1d(data.y, ["normal"])[::KNOWN_FAULT_STRIDE], RIGS[name].windows_per_fault
    for condition in np.unique(data.meta["condition"]):
        known = data.meta["condition"] == condition
        few = [rng.permutation(np.flatnonzero(known & (data.y == f)))[:count] for f in faults]
        yield data[np.concatenate([np.flatnonzero(known & (data.y == "normal")), *few])], data[~known]


def rates(scores, test):
    """Detection at exactly 1% of the test's false alarms, then detection and false alarms at a score of 1."""
    healthy, faulty = scores[test.y == "normal"], scores[test.y != "normal"]
    return np.mean(faulty > np.quantile(healthy, 1 - FALSE_ALARMS)), np.mean(faulty > 1), np.mean(healthy > 1)


METHODS = {
    "`linear`": detector,
    "`linear`, set for 2%": partial(detector, false_alarms=0.02),
    "`linear` with `rare-normals`": partial(detector, generator="rare-normals"),
    "`autoencoder`": partial(detector, method="autoencoder"),
    "`autoencoder` with `rare-normals`": partial(detector, method="autoencoder", generator="rare-normals"),
    "`dual-mgan`": partial(detector, method="dual-mgan"),
    **{
        f"{title}, {view}": partial(baseline, model=model, view=view)
        for title, model in (("PCA monitoring", pca_monitoring), ("Isolation forest", isolation_forest))
        for view in VIEWS
    },
    "The last with `rare-normals`": partial(
        baseline, model=isolation_forest, view="whole windows", generator="rare-normals"
    ),
}

logging.disable(logging.WARNING)
rigs = [list(tasks(name)) for name in HOPS]
heading("Method", *(f"{name}: {what}" for name in HOPS for what in ("at 1%", "detected", "false")))
for title, method in METHODS.items():
    cells = [np.mean([rates(method(train, test), test) for train, test in own], 0) for own in rigs]
    row(title, *(f"{100 * cell:.1f}" for cell in np.concatenate(cells)))
