"""`augment.evaluate`: cross-validate each method by group, for labels or for values."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from augment.core.errors import InputError
from augment.core.jobs import Scheduler
from augment.core.progress import Progress, silent
from augment.data.selection import described, require_windows, stopped_windows
from augment.data.windows import Windows
from augment.evaluation.folds import label_folds, value_folds
from augment.evaluation.labels import BASELINES, LABEL_METHODS, UNADAPTED, LabelTrials
from augment.evaluation.result import Evaluation
from augment.evaluation.trials import OwnGenerator
from augment.evaluation.values import VALUE_BASELINES, ValueEvaluation, ValueTrials
from augment.evaluation.verdicts import LabelEvaluation
from augment.generators.methods import DEFAULT_METHOD
from augment.models.diagnosis.methods import DEFAULT_DIAGNOSER
from augment.models.regression.base import MIN_VALUES
from augment.models.regression.methods import DEFAULT_REGRESSOR, REGRESSORS
from augment.pipeline.generation.values import measured_rows

Methods = dict[str, OwnGenerator | None]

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
) -> Evaluation:
    """Compare the chosen methods with plain training and strong baselines, on groups that training never sees.

    For windows with values, it compares the soft sensors of docs/soft-sensors.md.

    Parameters
    ----------
    data : Windows
        Labelled windows. Synthetic ones are left out, as their parents may be in the test. So are those from a
        stopped machine.
    hold_out : str
        The column whose values are held out in turn; `group` by default.
    methods : Iterable[str] or Mapping[str, OwnGenerator]
        Names of generators and of diagnosis methods. In a mapping, a name may stand for your own function, from
        training `Windows` and a seed to the `Windows` to train on.
    classifier
        What the generators' windows train: a diagnosis method's name, or your own scikit-learn classifier of (n,
        channels, length) arrays.
    shots : int
        Train on only this many windows of each fault.
    seeds : int
        How many times to repeat it all.
    steps : int
        How long each network trains. Comparing methods needs fewer than a final model does.
    seed : int
        The first seed.
    device : str
        Where networks run: `auto`, `cpu` or `cuda`.
    scheduler : Scheduler
        The address of a Dask scheduler, or a client, to run the folds on.
    progress : callable
        Called with a stage's name, the work done, and the work in all.

    Examples
    --------
    >>> from augment.examples import pump
    >>> data = pump(healthy=20, faulty=8)
    >>> result = evaluate(data, methods=["noise"], classifier="features", seeds=1)
    >>> "noise" in result.summary.index
    True
    """
    require_windows(data)
    named = dict(methods) if isinstance(methods, Mapping) else dict.fromkeys(methods)
    options, repeats = {"steps": steps, "device": device}, range(seed, seed + seeds)
    fewest = 1 if data.value is None else MIN_VALUES
    if seeds < 1 or (shots is not None and shots < fewest):
        raise InputError(f"--seeds must be 1 or more, and --shots {fewest} or more")

    if data.value is not None:
        named = {DEFAULT_REGRESSOR if name == DEFAULT_METHOD else name: own for name, own in named.items()}
        named = _with_baselines(named, VALUE_BASELINES, REGRESSORS)
        if classifier != DEFAULT_DIAGNOSER:
            raise InputError("--classifier is for labels; name the soft sensors to compare in --methods")
        measured_rows(data)
        data = data[~data.is_synthetic] if data.is_synthetic.any() else data
        sensors = ValueTrials(data, value_folds(data, hold_out), named, shots, options)
        return ValueEvaluation(data, sensors.run(repeats, scheduler, progress), sensors.notes())

    unadapted = {name: UNADAPTED[name] for name, own in named.items() if name in UNADAPTED and not own}
    named = _with_baselines(named, [*BASELINES, *unadapted.values()], LABEL_METHODS)
    unusable = data.is_synthetic | stopped_windows(data)
    data = described(data[~unusable] if unusable.any() else data)
    if shots and data.healthy is None:
        log.warning("No class is marked as healthy, so --shots limits every class; see --healthy-label.")
    folds, groups, notes = label_folds(data, hold_out)
    trials = LabelTrials(data, folds, named, shots, options, classifier)
    outcomes = trials.run(repeats, scheduler, progress)
    return LabelEvaluation(data, outcomes, [*notes, *trials.notes()], groups, unadapted)


def _with_baselines(methods: Methods, baselines: Iterable[str], known: Iterable[str]) -> Methods:
    first: Methods = dict.fromkeys(baselines)
    if unknown := [name for name, own in methods.items() if not own and name not in (*first, *known)]:
        raise InputError(f"'{unknown[0]}' cannot be evaluated on this data; choose from {', '.join(known)}")
    return first | {name: own for name, own in methods.items() if name not in first}
