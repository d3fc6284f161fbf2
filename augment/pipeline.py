"""`augment.generate`: cluster, generate and vet, until every class has its count."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

import augment
from augment.evidence import labels_of, require_windows, stopped_windows
from augment.files import PathLike, check_outputs
from augment.filling import Filling, fill_classes, shortfall
from augment.fitting import FittedGenerator
from augment.generator_file import save_generator_file
from augment.jobs import Scheduler, connected
from augment.limits import Limits
from augment.merging import merged
from augment.request import Request
from augment.storage import allocate, copy_rows, frozen, require_room
from augment.values import carrying_values
from augment.windows import Windows
from generators.methods import LOSSES
from generators.samples import Samples, join
from quality.context import Label
from quality.errors import InputError
from quality.gate.gate import PASS_RATE
from quality.progress import Progress, silent


class ShortfallError(RuntimeError):
    """The gate left some class short. `partial` holds the real windows and all that passed."""

    def __init__(self, message: str, partial: Windows) -> None:
        super().__init__(message, partial)
        self.partial = partial

    def __str__(self) -> str:
        return self.args[0]


@carrying_values
def generate(
    data: Windows | None = None,
    *,
    method: str | None = None,
    cluster: bool = False,
    per_class: int | None = None,
    rpm_range: tuple[float, float] | None = None,
    conditions: Mapping[str, tuple[float, float] | None] | None = None,
    unlabelled: Windows | None = None,
    seed: int = 0,
    device: str = "auto",
    pass_rate: float = PASS_RATE,
    limits: Limits | None = None,
    save_generator: PathLike | None = None,
    from_generator: PathLike | None = None,
    gate: bool = True,
    select: bool = False,
    align: bool = True,
    pretrain: bool = True,
    screen: bool = True,
    loss: str = LOSSES[0],
    steps: int | None = None,
    scheduler: Scheduler = None,
    progress: Progress = silent,
) -> Windows:
    """Return `data`, unchanged, followed by synthetic windows that passed the gate.

    Args:
        data: Windows with labels or values. With `from_generator` it may be left out.
        method: The generator. By default, the recipe for the data's kind, or `wgan-gp` with `cluster`.
        cluster: Cluster each class, and fit one generator per cluster.
        per_class: Top every class up to this many windows. By default, classes are brought level.
        rpm_range: The lowest and highest speed that the new windows cover.
        conditions: For `cgan`, numeric columns to condition on, each with a range to cover, or None.
        unlabelled: For `wgan-gp`, further windows to pre-train on.
        seed: The same seed gives the same windows.
        device: Where networks train: `auto`, `cpu` or `cuda`.
        pass_rate: The share of real windows that the gate should accept.
        limits: The lowest and highest value allowed, or None, by channel.
        save_generator: A file to keep the fitted generator and its gate in.
        from_generator: Such a file, to sample from in place of fitting.
        gate: Whether to vet the windows.
        select: Whether the gate ends with VAE selection.
        align: Whether SMOTE and its kin align the phase of vibration.
        pretrain: Whether `wgan-gp` and `bigan` pre-train on all windows.
        screen: Whether TRH screens samples before the critic sees them.
        loss: For `cgan`: `wasserstein-gp`, `wasserstein` or `standard`.
        steps: The most steps that a network trains for in each phase.
        scheduler: The address of a Dask scheduler, or a client, to generate and vet on.
        progress: Called with a stage's name, the work done, and the work in all.

    Raises:
        ShortfallError: If too few windows of some class passed.
    """
    request = Request(**{name: value for name, value in locals().items() if name in Request.__annotations__})
    check_outputs([save_generator], [from_generator])
    if data is not None:
        require_windows(data)
        require_room((len(np.unique(labels_of(data))) * int(per_class or 0), *data.X.shape[1:]), data.X.dtype)
    elif per_class is None:
        raise InputError("give the windows to top up, or --per-class to sample from a saved generator alone")
    with connected(scheduler) as client:
        fitted = request.fit(data, progress)
        if save_generator is not None:
            save_generator_file(fitted, save_generator)
        return _topped_up(data, fitted, request, client, progress)


def _topped_up(
    data: Windows | None, fitted: FittedGenerator, request: Request, client: Scheduler, progress: Progress
) -> Windows:
    like, given = (fitted.real, 0) if data is None else (data, len(data))
    counts = {label: count if given else 0 for label, count in Counter(labels_of(like).tolist()).items()}
    wanted = request.wanted(counts, fitted)
    X = allocate((given + sum(wanted.values()), *like.X.shape[1:]), like.X.dtype)
    # Data that was topped up before must not get the same draws again.
    rng = np.random.default_rng([request.seed, 1, int(like.is_synthetic.sum())])
    fillings = fill_classes(X[given:], fitted, wanted, request.ranges, rng, progress, client)
    none = np.empty(0, int)
    nothing = Samples(np.empty((0, 0)), labels_of(fitted.real)[:0], np.empty(0), none, none[:, None])
    made = join([nothing, *(batch for filling in fillings.values() for batch in filling.batches)])
    if given + len(made.y) == 0:
        raise InputError(shortfall(fillings))
    copy_rows(like.X, np.arange(given), X)
    settings = _settings(request, fitted, _summaries(data, fitted, fillings))
    result = merged(frozen(X[: given + len(made.y)]), data, fitted, made, settings)
    if message := shortfall(fillings):
        raise ShortfallError(message, result)
    return result


def _settings(request: Request, fitted: FittedGenerator, classes: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "version": augment.__version__,
        **asdict(fitted.design.options),
        "per_class": request.per_class and int(request.per_class),
        "ranges": {name: [float(low), float(high)] for name, (low, high) in request.ranges.items()},
        "seed": int(request.seed),
        "pass_rate": fitted.design.pass_rate,
        "select": fitted.design.select,
        "classes": classes,
    }


def _summaries(
    data: Windows | None, fitted: FittedGenerator, fillings: dict[Label, Filling]
) -> list[dict[str, Any]]:
    real, stopped = Counter[Label](), Counter[Label]()
    if data is not None:
        real.update(labels_of(data)[~data.is_synthetic].tolist())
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
