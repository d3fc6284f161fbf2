"""`augment.AugmentedDataset`: balanced, vetted windows for your own training loop."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.utils.data import Dataset, get_worker_info

from augment.core.errors import InputError
from augment.data.duplicates import warn_of_outside_windows
from augment.data.labels import spelled_label
from augment.data.selection import labels_of
from augment.data.windows import Windows
from augment.pipeline.generation.filling import Filling, fill_classes, shortfall, wanted_counts
from augment.pipeline.generation.fitting import generator_for
from augment.pipeline.generation.merging import find_rows, inherited_values
from augment.pipeline.generation.request import Request
from augment.pipeline.generation.values import has_target, in_classes, value_options
from augment.pipeline.items import Items, Key

POOL_VALUES = 2**25
# A worker's pool is lost when it ends, so it makes only so many windows of a class at a time.
WORKER_BATCH = 128
MAX_WORKERS = 1024


class AugmentedDataset(Dataset[Any]):
    """The real windows, followed by places for synthetic ones that bring the classes level.

    A synthetic place gives a new vetted window each time it is read, so no epoch, worker or rank repeats one.
    They come from a pool that is renewed as it runs out, in the main process about once an epoch.
    The same seed, loader settings and number of workers give the same windows. Split before you wrap.

    Parameters
    ----------
    data
        `Windows`, an array or tensor of windows, or a map-style dataset of tuples or dicts. `Windows` with values
        give (window, value), and those whose value is unknown are left out.
    y
        The labels, if `data` is an array.
    window_key : Key
        Where an item has its window: a place in a tuple, or a key of a dict.
    label_key : Key
        The same for its label. A synthetic item takes any other fields from its parent.
    time_axis : int
        Which axis of one window is time.
    options
        Those of `augment.generate`, such as `method`, `per_class`, `seed` or `from_generator`. Also what arrays
        cannot say: `healthy_label`, `kind`, `rate`, `bearing`, and one `rpm` for all.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(30, 2, 50))
    >>> dataset = AugmentedDataset(X, [0] * 25 + [1] * 5, per_class=40)
    >>> window, label = dataset[-1]
    >>> len(dataset), window.shape, label
    (80, (2, 50), 1)
    """

    def __init__(
        self,
        data: Any,
        y: Any = None,
        *,
        window_key: Key = 0,
        label_key: Key = 1,
        time_axis: int = -1,
        **options: Any,
    ) -> None:
        known: dict[str, Any] = {
            name: options.pop(name) for name in ("rate", "rpm", "bearing", "kind") if name in options
        }
        healthy = options.pop("healthy_label", None)
        if isinstance(data, Windows) and data.value is not None:
            data, options = in_classes(data)[has_target(data)], value_options(options)
        self._request = Request(**options)
        self._items = Items(data, y, (window_key, label_key), time_axis, self._request.seed)
        if healthy is not None:
            known["healthy"] = spelled_label(healthy, labels_of(self._items.windows))
        self._fitted = generator_for(self._request, replace(self._items.windows, **known))
        # Of a long dataset only a sample is at hand, which says nothing of what it lacks.
        if self._request.from_generator is not None and len(self._items.windows) == len(self._items):
            warn_of_outside_windows(self._request.from_generator, self._fitted.real.X, self._items.windows.X)
        self._rows = find_rows(self._fitted.real, self._items.windows)
        self._wanted = wanted_counts(self._request, self._items.counts, self._fitted.generator)
        self._labels = [label for label, count in self._wanted.items() for _ in range(count)]
        self._starts = _shared_counts()
        self._owner: tuple[int, int] | None = None
        self._rank, self._lineage, self._copies = 0, list[int](), 0
        self._start_stream()
        self._renew()

    def __getstate__(self) -> dict[str, Any]:
        """A copy, be it for a spawned worker or rank, draws other windows than this one and its other copies."""
        self._copies += 1
        own = {"_rank": self._current_rank(), "_lineage": [*self._lineage, self._copies], "_copies": 0}
        return vars(self) | own | {"_owner": None, "_pool": {}, "_starts": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _starts=_shared_counts())

    def __len__(self) -> int:
        return len(self._items) + len(self._labels)

    def __getitem__(self, index: int) -> Any:
        place = range(len(self))[index] - len(self._items)
        if place < 0:
            return self._items[place + len(self._items)]
        label = self._labels[place]
        self._start_stream()
        if not self._pool.get(label):
            self._renew()
        window, parent, value = self._pool[label].pop()
        item = self._items.item_of(window, label, parent)
        return item if value is None else (item[0], value)

    def _start_stream(self) -> None:
        """Give each process random numbers and a pool of its own."""
        owner = os.getpid(), self._current_rank()
        if owner != self._owner:
            worker = get_worker_info()
            number = worker.id + 1 if worker else 0
            self._starts[number] += 1
            self._rng = np.random.default_rng(
                [self._request.seed, owner[1], number, int(self._starts[number]), *self._lineage]
            )
            self._owner, self._pool = owner, dict[Any, list[tuple[np.ndarray, int, Any]]]()

    def _current_rank(self) -> int:
        """A spawned worker has no process group, so it keeps the rank of the process that started it."""
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            return torch.distributed.get_rank()
        return self._rank or int(os.environ.get("RANK", 0))

    def _renew(self) -> None:
        labels = [label for label in self._wanted if not self._pool.get(label)]
        like = self._items.windows.X
        most = max(POOL_VALUES // (len(self._wanted) * like[0].size), 1)
        most = min(most, WORKER_BATCH) if get_worker_info() else most
        counts = {label: min(self._wanted[label], most) for label in labels}
        X = np.empty((sum(counts.values()), *like.shape[1:]), like.dtype)
        fillings = fill_classes(X, self._fitted, counts, self._request.ranges, self._rng)
        if any(filling.wanted and not filling.kept for filling in fillings.values()):
            raise InputError(shortfall(fillings))
        ends = np.cumsum([filling.kept for filling in fillings.values()])
        for label, own in zip(labels, np.split(X, ends), strict=False):
            parents = [
                row for made in fillings[label].batches for row in self._rows[made.parents[:, 0]].tolist()
            ]
            self._pool[label] = list(zip(own, parents, self._values(fillings[label]), strict=True))

    def _values(self, filling: Filling) -> list[Any]:
        if (real := self._fitted.real.value) is None:
            return [None] * filling.kept
        return [np.float32(value) for made in filling.batches for value in inherited_values(real, made)]


def _shared_counts() -> torch.Tensor:
    """Forked workers start from the same state in every epoch. Shared memory tells each how often it has."""
    return torch.zeros(MAX_WORKERS + 1, dtype=torch.int64).share_memory_()
