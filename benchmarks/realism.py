"""How well a judge tells each generator's windows from unseen real ones, and what each part of training adds.

    python benchmarks/realism.py DATA_FOLDER [RIG ...]

Half the windows of two classes of a rig train the generator. The judge is a random forest on the gate's features,
which it cross-validates on the other half against as many new windows, made without the gate.
"""

import sys
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from rigs import RIGS, load
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
from timing import heading, row

import augment
from augment.generators.codecs import neighbourhoods
from augment.generators.gan import wgan
from augment.generators.surrogates import Surrogates
from augment.nn.weights import weights_of
from augment.quality.gate.features import Units

CLASSES, LEAST, MOST, DRAWS = 2, 30, 120, 4


def untrained(self, rng, progress):
    return weights_of(self.build(rng))


def unselected(self, key, rng):
    def codes(guides, anchors):
        weights = neighbourhoods.candidates(len(guides), rng)[:, 0]
        return (weights - neighbourhoods.EQUAL_SHARE) / neighbourhoods.CODE_UNIT

    return codes


# Each row's options, and what is swapped in the package for it.
VARIANTS = {
    "`wgan-gp`": ({}, {}),
    "untrained": ({}, {"learn": untrained}),
    "`--no-pretrain`": ({"pretrain": False}, {}),
    "one step of fine-tuning": ({}, {"FINE_TUNING_STEPS": 1}),
    "`--no-screen`": ({"screen": False}, {}),
    "`surrogate`": ({"method": "surrogate"}, {}),
    "random candidates": ({"method": "surrogate"}, {"sampler": unselected}),
} | {
    f"`{method}`": ({"method": method}, {})
    for method in ("cgan", "vae", "bigan", "bigan-mixture", "diffusion")
}
OWNERS = {"learn": wgan.ClusterGAN, "FINE_TUNING_STEPS": wgan, "sampler": Surrogates}


def halves(name):
    data, rng = load(name), np.random.default_rng(0)
    data = data[data.meta["condition"] == RIGS[name].known_condition]
    classes = [np.flatnonzero(data.y == label) for label in np.unique(data.y)]
    large = [rng.permutation(rows)[:MOST] for rows in classes if len(rows) >= LEAST][-CLASSES:]
    return [data[np.concatenate([rows[side::2] for rows in large])] for side in (0, 1)]


def area(made, unseen, rng):
    """Under the ROC curve: 0.5 is chance. A mean over draws, as one scatters by several hundredths."""
    units, areas = Units.fit([unseen.X], unseen.speeds, unseen.kind), []
    for _ in range(DRAWS):
        X = np.r_[rng.permutation(made.X)[: len(unseen)], unseen.X]
        seen = units.see(X, np.full(len(X), np.nan))
        features, y = np.c_[seen.features, seen.indicators], np.repeat([0, 1], len(unseen))
        areas += [
            *cross_val_score(RandomForestClassifier(30, random_state=0), features, y, cv=3, scoring="roc_auc")
        ]
    return np.mean(areas)


def score(known, unseen, options):
    more, rng = (
        augment.generate(known, cluster=True, per_class=300, gate=False, **options),
        np.random.default_rng(0),
    )
    made = more[more.synthetic]
    return np.mean([area(made[made.y == k], unseen[unseen.y == k], rng) for k in np.unique(known.y)])


cases = {name: halves(name) for name in sys.argv[2:] or ("cwru", "hit", "actuator")}
heading("Generator", *cases, "Mean")
for variant, (options, swaps) in VARIANTS.items():
    with ExitStack() as stack:
        for name, value in swaps.items():
            stack.enter_context(patch.object(OWNERS[name], name, value))
        areas = [score(*case, options) for case in cases.values()]
    row(variant, *(f"{value:.2f}" for value in (*areas, np.mean(areas))))
