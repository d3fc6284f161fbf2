"""`augment.evaluate` for windows with values: every method against the target's few values alone."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np

from augment.core.errors import InputError
from augment.core.jobs import Scheduler
from augment.core.progress import Progress, silent
from augment.data.windows import Windows
from augment.evaluation.quiet import quiet_results
from augment.evaluation.result import Outcome
from augment.evaluation.trials import OwnGenerator
from augment.evaluation.values.folds import plan_folds
from augment.evaluation.values.result import (
    SOURCE_ALONE,
    TARGET_ALONE,
    TARGET_MEAN,
    WITHOUT_TRANSFER,
    ValueEvaluation,
)
from augment.evaluation.values.trials import ValueTrials
from augment.generators.methods import DEFAULT_METHOD
from augment.models.regression.base import MIN_VALUES
from augment.models.regression.methods import DEFAULT_REGRESSOR, REGRESSORS
from augment.pipeline.generation.values import measured_rows


def evaluate_values(
    data: Windows,
    *,
    hold_out: str | None,
    methods: Iterable[str] | Mapping[str, OwnGenerator | None],
    classifier: Any,
    shots: int | None,
    seeds: int,
    steps: int,
    seed: int,
    device: str,
    scheduler: Scheduler,
    progress: Progress,
) -> ValueEvaluation:
    """See `augment.evaluate`. `shots` is how many of the held-out values may be used."""
    named = methods if isinstance(methods, Mapping) else dict.fromkeys(methods)
    chosen = dict.fromkeys((*WITHOUT_TRANSFER, SOURCE_ALONE)) | {
        DEFAULT_REGRESSOR if name == DEFAULT_METHOD else name: own for name, own in named.items()
    }
    _check_options(chosen, classifier, shots, seeds)
    measured_rows(data)
    data = data[~data.is_synthetic] if data.is_synthetic.any() else data
    trials = ValueTrials(data, plan_folds(data, hold_out), chosen, shots, {"steps": steps, "device": device})
    return compare(trials, range(seed, seed + seeds), scheduler, progress)


def compare(
    trials: ValueTrials, seeds: range, scheduler: Scheduler = None, progress: Progress = silent
) -> ValueEvaluation:
    """Every method of `trials`, in every fold, with every seed."""
    jobs = list(product(trials.folds, seeds, trials.methods))
    own_code = any(trials.methods.values())
    results = quiet_results(ValueTrials.run, trials, jobs, scheduler, progress, in_turn=own_code)
    outcomes = [
        Outcome(name, fold, seed, trials.folds[fold].test, estimates)
        for (fold, seed, name), estimates in zip(jobs, results, strict=True)
    ]
    return ValueEvaluation(np.asarray(trials.data.value), outcomes, _notes(trials))


def _notes(trials: ValueTrials) -> list[str]:
    data = trials.data
    given = [len(fold.labelled(data, trials.shots, 0)) for fold in trials.folds.values()]
    counts = " to ".join(f"{count:,}" for count in sorted({min(given), max(given)}))
    notes = [
        f"Methods were given {counts} values, scattered over the first half of what was held out, and were "
        "tested on the second half.",
        f"'{TARGET_ALONE}' is the {DEFAULT_REGRESSOR} trained on those values alone, '{TARGET_MEAN}' is their mean, "
        f"and '{SOURCE_ALONE}' is the {DEFAULT_REGRESSOR} trained without them.",
    ]
    if data.recording is None or data.start is None:
        notes.append(
            "The windows do not say where they were cut from, so any that overlap may flatter the result."
        )
    return notes


def _check_options(
    chosen: Mapping[str, OwnGenerator | None], classifier: Any, shots: int | None, seeds: int
) -> None:
    for name, own in chosen.items():
        if own is None and name not in (*WITHOUT_TRANSFER, SOURCE_ALONE, *REGRESSORS):
            raise InputError(f"'{name}' cannot be evaluated on values; choose from {', '.join(REGRESSORS)}")
    if classifier != DEFAULT_REGRESSOR:
        raise InputError("--classifier is for labels; name the soft sensors to compare in --methods")
    if seeds < 1 or (shots is not None and shots < MIN_VALUES):
        raise InputError(f"--seeds must be 1 or more, and with values --shots must be {MIN_VALUES} or more")
