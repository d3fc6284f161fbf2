"""Fixed classifiers. Each takes (train, test, seed), and returns the test's labels."""

import numpy as np
import torch
from imblearn.ensemble import BalancedRandomForestClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn

from augment.signal.indicators import condition_indicators
from augment.signal.spectra import log_spectrum

STEPS = 300


def small_cnn(train, test, seed):
    if train.rate:
        inputs = [
            (data.X - data.X.mean(-1, keepdims=True)) / data.X.std(-1, keepdims=True).mean(1, keepdims=True)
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
    optimiser, weights = (
        torch.optim.Adam(network.parameters(), fused=True),
        1 / np.bincount(y)[y] / len(classes),
    )
    for step, batch in enumerate(np.random.default_rng(seed).choice(len(y), (STEPS, 32), p=weights)):
        optimiser.param_groups[0]["lr"] = 0.01 * (1 - step / STEPS)
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(X[batch]), torch.tensor(y[batch])).backward()
        optimiser.step()
    return classes[network.eval()(unseen).argmax(1).numpy()]


def on_indicators(classifier, train, test):
    origin, unit = train.X.mean((0, 2))[:, None], train.X.std((0, 2))[:, None]
    kind = "vibration" if train.rate else "process"
    known, unseen = (
        condition_indicators((own.X - origin) / unit, kind).reshape(len(own), -1) for own in (train, test)
    )
    return classifier.fit(known, train.y).predict(unseen)


def extra_trees(train, test, seed):
    return on_indicators(ExtraTreesClassifier(class_weight="balanced", random_state=seed), train, test)


def balanced_forest(train, test, seed):
    return on_indicators(BalancedRandomForestClassifier(200, random_state=seed), train, test)


def linear(train, test, seed):
    """On the log spectrum of vibration, or the condition indicators of process data."""
    classifier = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=500))
    if not train.rate:
        return on_indicators(classifier, train, test)
    known, unseen = (
        log_spectrum(own.X / own.X.std(-1, keepdims=True).mean(1, keepdims=True)).reshape(len(own), -1)
        for own in (train, test)
    )
    return classifier.fit(known, train.y).predict(unseen)
