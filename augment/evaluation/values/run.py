"""`augment.evaluate` for windows with values: every method against the target's few values alone."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from augment.evaluation.result import Outcome
from augment.evaluation.values.folds import Fold, plan_folds
from augment.evaluation.values.result import SOURCE_ALONE, TARGET_ALONE, ValueEvaluation
from augment.regressors.base import MIN_VALUES
from augment.regressors.methods import DEFAULT_REGRESSOR, REGRESSORS
from augment.soft_sensor import SoftSensor
from augment.values import measured_rows
from augment.windows import Windows
from generators.methods import DEFAULT_METHOD
from quality.errors import InputError
from quality.progress import Progress

OwnGenerator = Callable[[Windows, int], Windows]


class Job(NamedTuple):
    """One method in one fold with one seed. It can be pickled, if `own` can."""

    method: str
    own: OwnGenerator | None
    data: Windows
    name: str
    fold: Fold
    labelled: np.ndarray
    seed: int
    options: dict[str, Any]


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
    progress: Progress,
) -> ValueEvaluation:
    """See `augment.evaluate`. `shots` is how many of the held-out values may be used."""
    named = methods if isinstance(methods, Mapping) else dict.fromkeys(methods)
    chosen = dict.fromkeys((TARGET_ALONE, SOURCE_ALONE)) | {
        DEFAULT_REGRESSOR if name == DEFAULT_METHOD else name: own for name, own in named.items()
    }
    _check_options(chosen, classifier, shots, seeds)
    measured_rows(data)
    data = data[~data.is_synthetic] if data.is_synthetic.any() else data
    options, folds = {"steps": steps, "device": device}, plan_folds(data, hold_out)
    jobs = [
        Job(method, own, data, name, fold, fold.labelled(data, shots, own_seed), own_seed, options)
        for (name, fold), own_seed in product(folds.items(), range(seed, seed + seeds))
        for method, own in chosen.items()
    ]
    outcomes: list[Outcome] = []
    progress("Evaluating", 0, len(jobs))
    for outcome in map(run_job, jobs):
        outcomes.append(outcome)
        progress("Evaluating", len(outcomes), len(jobs))
    return ValueEvaluation(np.asarray(data.value), outcomes, _notes(data, jobs))


def run_job(job: Job) -> Outcome:
    source, labelled = job.data[job.fold.source], job.data[job.labelled]
    target, test = (replace(job.data[rows], value=None) for rows in (job.fold.target, job.fold.test))
    method = job.method if job.method in REGRESSORS and not job.own else DEFAULT_REGRESSOR
    model = SoftSensor(method=method, seed=job.seed, **job.options)
    if job.method in (TARGET_ALONE, SOURCE_ALONE):
        model.fit(labelled if job.method == TARGET_ALONE else source)
    else:
        model.fit(job.own(source, job.seed) if job.own else source, target=target, labelled_target=labelled)
    return Outcome(job.method, job.name, job.seed, job.fold.test, model.predict(test))


def _notes(data: Windows, jobs: list[Job]) -> list[str]:
    counts = " to ".join(f"{n:,}" for n in sorted({f(len(job.labelled) for job in jobs) for f in (min, max)}))
    notes = [
        f"Methods were given {counts} values, scattered over the first half of what was held out, and were "
        "tested on the second half.",
        f"{TARGET_ALONE} is the {DEFAULT_REGRESSOR} trained on those values alone, and {SOURCE_ALONE} without them.",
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
        if own is None and name not in (TARGET_ALONE, SOURCE_ALONE, *REGRESSORS):
            raise InputError(f"'{name}' cannot be evaluated on values; choose from {', '.join(REGRESSORS)}")
    if classifier != DEFAULT_REGRESSOR:
        raise InputError("--classifier is for labels; name the soft sensors to compare in --methods")
    if seeds < 1 or (shots is not None and shots < MIN_VALUES):
        raise InputError(f"--seeds must be 1 or more, and with values --shots must be {MIN_VALUES} or more")
