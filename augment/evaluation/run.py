"""`augment.evaluate`: train each method in each fold, from that fold's training windows alone."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import clone

from augment.diagnosers.methods import (
    DEFAULT_DIAGNOSER,
    DIAGNOSERS,
    NEED_LABELLED_TARGET,
    NEED_TARGET,
    WITHOUT_NETWORK,
)
from augment.diagnosers.training_set import training_set
from augment.diagnosis import Diagnoser
from augment.evaluation.folds import plan_folds
from augment.evaluation.result import BASELINE, Evaluation, Outcome
from augment.evidence import described, gather_evidence, labels_of, require_windows, stopped_windows
from augment.windows import Windows
from generators.methods import DEFAULT_METHOD, METHODS
from quality.errors import InputError
from quality.progress import Progress, silent

OVERSAMPLING = "oversampling"
ADAPTING = (DEFAULT_DIAGNOSER, *NEED_TARGET)
REAL_PER_CLASS, REAL_VALUES = 1000, 2**24

log = logging.getLogger("augment")

OwnGenerator = Callable[[Windows, int], Windows]


def evaluate(
    data: Windows,
    *,
    hold_out: str | None = None,
    methods: Iterable[str] | Mapping[str, OwnGenerator | None] = (DEFAULT_METHOD,),
    classifier: Any = DEFAULT_DIAGNOSER,
    shots: int | None = None,
    seeds: int = 2,
    steps: int = 300,
    seed: int = 0,
    device: str = "auto",
    progress: Progress = silent,
) -> Evaluation:
    """Compare no augmentation, plain oversampling and the chosen methods, on groups that training never sees.

    Args:
        data: Labelled windows. Synthetic ones are left out, as their parents may be in the test. So are
            those from a stopped machine.
        hold_out: The column whose values are held out in turn; `group` by default.
        methods: Names of generators and of diagnosis methods. In a mapping, a name may stand for your own
            function, from training `Windows` and a seed to the `Windows` to train on.
        classifier: What the generators' windows train: a diagnosis method's name, or your own scikit-learn
            classifier of (n, channels, length) arrays.
        shots: Train on only this many windows of each fault.
        seeds: How many times to repeat it all.
        steps: How long each network trains. Comparing methods needs fewer than a final model does.
        seed: The first seed.
        device: Where networks run: `auto`, `cpu` or `cuda`.
        progress: Called with a stage's name, the work done, and the work in all.
    """
    require_windows(data)
    chosen: dict[str, OwnGenerator | None] = {BASELINE: None, OVERSAMPLING: oversampled}
    baselines = {}
    for name in methods:
        own = methods[name] if isinstance(methods, Mapping) else None
        if own is None and name in NEED_TARGET:
            baselines[name] = "features" if name in WITHOUT_NETWORK else "source-only"
            chosen.setdefault(baselines[name], None)
        chosen.setdefault(name, own)
    _check_options(chosen, shots, seeds)
    unusable = data.is_synthetic | stopped_windows(data)
    data = described(data[~unusable] if unusable.any() else data)
    if shots and data.healthy is None:
        log.warning("No class is marked as healthy, so --shots limits every class; see --healthy-label.")
    plan, outcomes = plan_folds(data, hold_out), list[Outcome]()
    options = {"steps": steps, "device": device}
    with _quietly():
        for (fold, (training, testing)), own_seed in product(plan.folds.items(), range(seed, seed + seeds)):
            train, test = _training_windows(data[training], shots, own_seed), data[testing]
            for name, own in chosen.items():
                progress("Evaluating", len(outcomes), len(plan.folds) * seeds * len(chosen))
                predicted = _train_and_predict(
                    name, own, classifier, train, replace(test, y=None), own_seed, options
                )
                outcomes.append(Outcome(name, fold, own_seed, np.flatnonzero(testing), predicted))
    notes = [
        f"{name} saw the held-out windows without their labels, as transfer does in use."
        for name in chosen
        if name in ADAPTING
    ]
    judge = classifier if isinstance(classifier, str) else type(classifier).__name__
    notes.append(f"The baselines and the generators' windows trained the classifier {judge}.")
    if data.kind == "vibration" and data.rpm is not None:
        notes.append("Generators were told the range of the held-out speeds, as --rpm-range would tell them.")
    return Evaluation(data, plan.units, outcomes, baselines, [*plan.notes, *notes])


def oversampled(train: Windows, seed: int) -> Windows:
    """Repeat real windows until the classes are level."""
    y, rng = labels_of(train), np.random.default_rng(seed)
    classes, counts = np.unique(y, return_counts=True)
    rows = np.concatenate([np.resize(rng.permutation(np.flatnonzero(y == c)), counts.max()) for c in classes])
    repeats = ~np.isin(np.arange(len(rows)), np.unique(rows, return_index=True)[1])
    return replace(train[rows], synthetic=repeats)


def _train_and_predict(
    name: str,
    own: OwnGenerator | None,
    classifier: Any,
    train: Windows,
    test: Windows,
    seed: int,
    options: dict[str, Any],
) -> np.ndarray:
    if own is None and name in DIAGNOSERS:
        # Only the ensemble stands for all of `train`. The others show what their adaptation alone is worth.
        model = Diagnoser(
            method=name, generator=DEFAULT_METHOD if name == DEFAULT_DIAGNOSER else None, seed=seed, **options
        )
        return model.fit(train, target=test).predict(test)
    if own:
        train = own(train, seed)
    elif name != BASELINE:
        train = training_set(train, test, name, None, np.random.default_rng(seed), silent)
    if isinstance(classifier, str):
        return Diagnoser(method=classifier, generator=None, seed=seed, **options).fit(train).predict(test)
    return np.asarray(clone(classifier).fit(train.X, train.y).predict(test.X))


def _training_windows(train: Windows, shots: int | None, seed: int) -> Windows:
    sample = gather_evidence(
        train, per_class=REAL_PER_CLASS, values=REAL_VALUES, rng=np.random.default_rng(seed)
    )
    y = labels_of(sample)
    return sample[
        np.concatenate(
            [np.flatnonzero(y == c)[: None if c == sample.healthy else shots] for c in np.unique(y)]
        )
    ]


def _check_options(chosen: Mapping[str, OwnGenerator | None], shots: int | None, seeds: int) -> None:
    known = [BASELINE, *METHODS, *(name for name in DIAGNOSERS if name not in NEED_LABELLED_TARGET)]
    if unknown := [name for name, own in chosen.items() if own is None and name not in known]:
        raise InputError(
            f"'{unknown[0]}' is not a method that can be evaluated; choose from {', '.join(known)}"
        )
    if seeds < 1 or (shots is not None and shots < 1):
        raise InputError("--seeds and --shots must be 1 or more")


@contextmanager
def _quietly() -> Iterator[None]:
    """Every fold would repeat the same notes. Warnings still show, once each."""
    seen: set[str] = set()

    def is_news(record: logging.LogRecord) -> bool:
        repeated = record.getMessage() in seen
        seen.add(record.getMessage())
        return record.levelno >= logging.WARNING and not repeated

    log.addFilter(is_news)
    try:
        yield
    finally:
        log.removeFilter(is_news)
