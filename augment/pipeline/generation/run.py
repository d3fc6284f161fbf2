"""`augment.generate`: cluster, generate and vet, until every class has its count."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from augment.core import __version__
from augment.core.errors import InputError, MendableError
from augment.core.files import PathLike
from augment.core.jobs import Scheduler, connected
from augment.core.progress import Progress, silent
from augment.data.context import Label
from augment.data.duplicates import warn_of_outside_windows
from augment.data.selection import labels_of, require_windows, stopped_windows
from augment.data.storage import allocate, copy_rows, frozen, require_room
from augment.data.windows import Windows
from augment.generators.samples import Samples, join
from augment.io.outputs import check_outputs
from augment.pipeline.generation.filling import Filling, fill_classes, shortfall, wanted_counts
from augment.pipeline.generation.fitting import FittedGenerator, generator_for
from augment.pipeline.generation.generator_file import write_generator
from augment.pipeline.generation.merging import merged
from augment.pipeline.generation.request import Request
from augment.pipeline.generation.values import has_target, in_classes, value_options


class ShortfallError(MendableError, RuntimeError):
    """The gate left some class short. `partial` holds the real windows and all that passed.

    Examples
    --------
    >>> from augment.examples import pump
    >>> try:
    ...     more = generate(pump(healthy=10), per_class=12, limits={0: (None, -1000)})
    ... except ShortfallError as error:
    ...     more = error.partial
    >>> len(more)
    25
    """

    def __init__(self, message: str, partial: Windows) -> None:
        super().__init__(message, partial)
        self.partial = partial


def generate(
    data: Windows | None = None,
    *,
    save_generator: PathLike | None = None,
    scheduler: Scheduler = None,
    progress: Progress = silent,
    **options: Any,
) -> Windows:
    """Return `data`, unchanged, followed by synthetic windows that passed the gate.

    Parameters
    ----------
    data : Windows
        Windows with labels or values. With `from_generator` it may be left out.
    method : str or sampler
        A generator's name, or one of imbalanced-learn's oversamplers. By default, the recipe for the data's kind,
        or `wgan-gp` with `cluster`.
    cluster : bool
        Cluster each class, and fit one generator per cluster.
    per_class : int or mapping
        Top every class up to this many windows, or those of a mapping to theirs. By default, classes are brought
        level.
    rpm_range : pair of float
        The lowest and highest speed that the new windows cover.
    conditions : mapping
        For `cgan`, numeric columns to condition on, each with a range to cover, or None.
    unlabelled : Windows
        For `wgan-gp`, further windows to pre-train on.
    seed : int
        The same seed gives the same windows. The default is 0.
    device : str
        Where networks train: `auto`, `cpu` or `cuda`.
    pass_rate : float
        The share of real windows that the gate should accept; 0.95 by default.
    limits : mapping
        The lowest and highest value allowed, or None, by channel.
    save_generator : path
        A file to keep the fitted generator and its gate in.
    from_generator : path
        Such a file, to sample from in place of fitting.
    gate : bool
        False leaves the windows unvetted.
    select : bool
        True ends the gate with VAE selection.
    align : bool
        False keeps SMOTE and its kin from aligning the phase of vibration.
    pretrain : bool
        False keeps `wgan-gp` and `bigan` from pre-training on all windows.
    screen : bool
        False shows the critic every sample, without TRH screening.
    loss : str
        For `cgan`: `wasserstein-gp`, `wasserstein` or `standard`.
    steps : int
        How many steps a network trains for in each phase.
    scheduler : Scheduler
        The address of a Dask scheduler, or a client, to generate and vet on.
    progress : callable
        Called with a stage's name, the work done, and the work in all.

    Raises
    ------
    ShortfallError
        If too few windows of some class passed.

    Examples
    --------
    >>> from augment.examples import pump
    >>> generate(pump(healthy=20), per_class=30)
    <Windows: 120 of 4 x 60 samples, 4 classes, 85 synthetic>
    """
    labelled = data
    if data is not None:
        require_windows(data)
        if data.value is not None:
            labelled, options = in_classes(data), value_options(options, saving=save_generator is not None)
    request = Request(**options)
    check_outputs([save_generator], [request.from_generator])
    if labelled is not None:
        targets = request.targets(np.unique(labels_of(labelled)).tolist())
        require_room((sum(targets.values()), *labelled.X.shape[1:]), labelled.X.dtype)
    elif request.per_class is None:
        raise InputError("give the windows to top up, or --per-class to sample from a saved generator alone")
    if save_generator is not None and request.sampler is not None:
        raise InputError(
            "a saved generator holds no code, so it cannot keep a sampler; name a method such as smote"
        )
    with connected(scheduler) as client:
        fitted = generator_for(request, labelled, progress)
        if request.from_generator is not None and data is not None:
            warn_of_outside_windows(request.from_generator, fitted.real.X, data.X)
        if save_generator is not None:
            write_generator(fitted.state, save_generator)
        X, fillings = _topped_up(labelled, fitted, request, client, progress)
    none = np.empty(0, int)
    nothing = Samples(np.empty((0, 0)), labels_of(fitted.real)[:0], np.empty(0), none, none[:, None])
    made = join([nothing, *(batch for filling in fillings.values() for batch in filling.batches)])
    result = merged(
        X, data, fitted.real, made, _settings(request, fitted, _summaries(labelled, fitted, fillings))
    )
    if message := shortfall(fillings):
        raise ShortfallError(message, result)
    return result


def _topped_up(
    data: Windows | None, fitted: FittedGenerator, request: Request, client: Scheduler, progress: Progress
) -> tuple[np.ndarray, dict[Label, Filling]]:
    """The samples of `data` and of the new windows, and what happened to each class."""
    like, given = (fitted.real, 0) if data is None else (data, len(data))
    present = Counter(labels_of(like)[has_target(like)].tolist())
    wanted = wanted_counts(request, present if given else dict.fromkeys(present, 0), fitted.generator)
    X = allocate((given + sum(wanted.values()), *like.X.shape[1:]), like.X.dtype)
    # Data that was topped up before must not get the same draws again.
    rng = np.random.default_rng([request.seed, 1, int(like.is_synthetic.sum())])
    fillings = fill_classes(X[given:], fitted, wanted, request.ranges, rng, progress, client)
    if not (total := given + sum(filling.kept for filling in fillings.values())):
        raise InputError(shortfall(fillings))
    copy_rows(like.X, np.arange(given), X)
    return frozen(X[:total]), fillings


def _settings(request: Request, fitted: FittedGenerator, classes: list[dict[str, Any]]) -> dict[str, Any]:
    fitted_with = fitted.state.request
    return {
        "version": __version__,
        **fitted_with.generator_options,
        "per_class": None if isinstance(request.per_class, Mapping | None) else int(request.per_class),
        "ranges": {name: [float(low), float(high)] for name, (low, high) in request.ranges.items()},
        "seed": int(request.seed),
        "pass_rate": fitted_with.pass_rate if fitted_with.gate else None,
        "select": fitted_with.select,
        "recipe": list(fitted.generator.recipe),
        "classes": classes,
    }


def _summaries(
    data: Windows | None, fitted: FittedGenerator, fillings: dict[Label, Filling]
) -> list[dict[str, Any]]:
    real, stopped = Counter[Label](), Counter[Label]()
    if data is not None:
        real.update(labels_of(data)[~data.is_synthetic & has_target(data)].tolist())
        stopped.update(labels_of(data)[stopped_windows(data)].tolist())
    clusters = Counter(label for label, _ in fitted.generator.groups())
    return [
        {
            "label": label,
            "real": real[label],
            "stopped": stopped[label],
            "clusters": clusters[label],
            "generated": filling.generated,
            "refused": dict(filling.refused.most_common()),
            "kept": filling.kept,
        }
        for label, filling in fillings.items()
    ]
