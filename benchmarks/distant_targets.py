"""Transfer to a target that is far off in speed, and to one with other channels.

    python benchmarks/distant_targets.py DATA_FOLDER [transitive | analogy]

Cells are the balanced error in per cent, the mean of three seeds. The first half of each target recording is the
unlabelled target, or gives the few labels, and the second half is the test.
"""

import logging
import sys
from dataclasses import replace

import numpy as np
from rigs import RIGS, SEEDS, balanced_error, halves, load
from timing import heading, row

from augment import Diagnoser

SPEEDS = ("1200rpm", "1800rpm", "2400rpm", "3000rpm")
LABELS_PER_CLASS = (2, 5)


def transitive():
    data = load("rotor")
    source, *others = (data[data.meta["condition"] == speed] for speed in SPEEDS)
    targets, test = [halves(own)[0] for own in others], halves(others[-1])[1]
    heading("Training", "Direct", "`transitive`")

    def cell(method, target, options):
        models = (Diagnoser(method=method, seed=seed, **options).fit(source, target=target) for seed in SEEDS)
        errors = [balanced_error(test.y, model.predict(test)) for model in models]
        return f"{np.mean(errors):.1f} ({min(errors):.1f} to {max(errors):.1f})"

    for title, options in {"As by default": {}, "`--generator none`": {"generator": None}}.items():
        row(title, cell("ensemble", targets[-1], options), cell("transitive", targets, options))


def disguised(data, rng):
    """Other names, another order, gains from 0.01 to 100 and offsets. Also each new name's true analogue."""
    order = rng.permutation(data.X.shape[1])
    gains = 10 ** rng.uniform(-2, 2, (len(order), 1))
    X = gains * (data.X[:, order] + data.X.std((0, 2))[order, None] * rng.normal(0, 5, gains.shape))
    names = [f"sensor {number}" for number in range(len(order))]
    truth = dict(zip(names, np.array(data.channel_names)[order], strict=True))
    return replace(data, X=X.astype(np.float32), channels=names, units=None), truth


def analogy_trial(data, known, count, seed):
    rng, plain = np.random.default_rng(seed), data[~known]
    other, truth = disguised(plain, rng)
    (early, test), (plain_early, plain_test) = halves(other), halves(plain)
    rows = np.concatenate([rng.permutation(np.flatnonzero(early.y == k))[:count] for k in np.unique(early.y)])
    model = Diagnoser(method="analogy", seed=seed).fit(data[known], labelled_target=early[rows])
    alone = Diagnoser(seed=seed).fit(early[rows])
    told = Diagnoser(seed=seed).fit(data[known], labelled_target=plain_early[rows])
    found = sum(truth[name] == analogue for name, analogue in model.pairs_.items())
    tried = (model, test), (alone, test), (told, plain_test)
    return found, *(balanced_error(own.y, fitted.predict(own)) for fitted, own in tried)


def analogy():
    heading("Rig", "Labels a class", "Right pairs", "`analogy`", "The labels alone", "With the true channels")
    for name in ("tep", "hydraulic"):
        data = load(name)
        known = data.meta["condition"] == RIGS[name].known_condition
        for count in LABELS_PER_CLASS:
            found, *errors = np.mean([analogy_trial(data, known, count, seed) for seed in SEEDS], 0)
            row(name, count, f"{found:.1f} of {data.X.shape[1]}", *(f"{error:.1f}" for error in errors))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for part in sys.argv[2:] or ("transitive", "analogy"):
        {"transitive": transitive, "analogy": analogy}[part]()
