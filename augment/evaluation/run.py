"""`augment.evaluate`: train each method in each fold, from that fold's training windows alone."""

import logging
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.core.jobs import Scheduler
from augment.core.progress import Progress, silent
from augment.data.selection import described, require_windows, stopped_windows
from augment.data.windows import Windows
from augment.evaluation.folds import plan_folds
from augment.evaluation.quiet import quiet_results
from augment.evaluation.result import BASELINE, Evaluation, Outcome
from augment.evaluation.trials import OwnGenerator, Trials, oversampled
from augment.evaluation.values.result import ValueEvaluation
from augment.evaluation.values.run import evaluate_values
from augment.generators.methods import DEFAULT_METHOD, METHODS
from augment.models.diagnosis.methods import (
    DEFAULT_DIAGNOSER,
    DIAGNOSERS,
    NEED_LABELLED_TARGET,
    NEED_TARGET,
    WITHOUT_NETWORK,
)

OVERSAMPLING = "oversampling"
ADAPTING = (DEFAULT_DIAGNOSER, *NEED_TARGET)

log = logging.getLogger("augment")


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
    scheduler: Scheduler = None,
    progress: Progress = silent,
) -> Evaluation | ValueEvaluation:
    """Compare no augmentation, plain oversampling and the chosen methods, on groups that training never sees.

    For windows with values, it compares the soft sensors of docs/soft-sensors.md.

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
        scheduler: The address of a Dask scheduler, or a client, to run the folds on.
        progress: Called with a stage's name, the work done, and the work in all.
    """
    require_windows(data)
    if data.value is not None:
        return evaluate_values(**locals())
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
    trials = Trials(data, plan, chosen, classifier, shots, {"steps": steps, "device": device})
    jobs = list(product(plan.folds, range(seed, seed + seeds), chosen))
    own_code = not isinstance(classifier, str) or any(
        own not in (None, oversampled) for own in chosen.values()
    )
    results = quiet_results(Trials.run, trials, jobs, scheduler, progress, in_turn=own_code)
    for (fold, own_seed, name), predicted in zip(jobs, results, strict=True):
        outcomes.append(Outcome(name, fold, own_seed, np.flatnonzero(plan.folds[fold][1]), predicted))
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


def _check_options(chosen: Mapping[str, OwnGenerator | None], shots: int | None, seeds: int) -> None:
    known = [BASELINE, *METHODS, *(name for name in DIAGNOSERS if name not in NEED_LABELLED_TARGET)]
    if unknown := [name for name, own in chosen.items() if own is None and name not in known]:
        raise InputError(
            f"'{unknown[0]}' is not a method that can be evaluated; choose from {', '.join(known)}"
        )
    if seeds < 1 or (shots is not None and shots < 1):
        raise InputError("--seeds and --shots must be 1 or more")
