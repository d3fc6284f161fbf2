"""`augment.AugmentedDataset`: balanced, vetted windows for your own training loop."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.utils.data import Dataset, get_worker_info

from augment.core.errors import InputError
from augment.data.labels import spelled_label
from augment.data.selection import labels_of
from augment.data.windows import Windows
from augment.pipeline.generation.filling import Filling, fill_classes, shortfall, wanted_counts
from augment.pipeline.generation.fitting import generator_for
from augment.pipeline.generation.merging import inherited_values
from augment.pipeline.generation.request import Request
from augment.pipeline.generation.values import has_target, in_classes, value_options
from augment.pipeline.items import Items

POOL_VALUES = 2**25
# A worker's pool is lost when it ends, so it makes only so many windows of a class at a time.
WORKER_BATCH = 128
MAX_WORKERS = 1024


class AugmentedDataset(Dataset[tuple[Any, Any]]):
    """The real windows, followed by places for synthetic ones that bring the classes level.

    A synthetic place gives a new vetted window each time it is read, so no epoch, worker or rank repeats one.
    They come from a pool that is renewed as it runs out, in the main process about once an epoch.
    The same seed, loader settings and number of workers give the same windows. Split before you wrap.

    Args:
        data: `Windows`, an array or tensor of windows, or a map-style dataset of (window, label).
            `Windows` with values give (window, value), and those whose value is unknown are left out.
        y: The labels, if `data` is an array.
        time_axis: Which axis of one window is time.
        options: Those of `augment.generate`, such as `method`, `per_class`, `seed` or `from_generator`.
            Also what arrays cannot say: `healthy_label`, `kind`, `rate`, `bearing`, and one `rpm` for all.

    >>> X = np.random.default_rng(0).normal(size=(30, 2, 50))
    >>> dataset = AugmentedDataset(X, [0] * 25 + [1] * 5, per_class=40)
    >>> window, label = dataset[-1]
    >>> len(dataset), window.shape, label
    (80, (2, 50), 1)
    """

    def __init__(self, data: Any, y: Any = None, *, time_axis: int = -1, **options: Any) -> None:
        known: dict[str, Any] = {
            name: options.pop(name) for name in ("rate", "rpm", "bearing", "kind") if name in options
        }
        healthy = options.pop("healthy_label", None)
        if isinstance(data, Windows) and data.value is not None:
            data, options = in_classes(data)[has_target(data)], value_options(options)
        self._request = Request(**options)
        self._items = Items(data, y, time_axis, self._request.seed)
        if healthy is not None:
            known["healthy"] = spelled_label(healthy, labels_of(self._items.windows))
        self._fitted = generator_for(self._request, replace(self._items.windows, **known))
        self._wanted = wanted_counts(self._request, self._items.counts, self._fitted.generator)
        self._labels = [label for label, count in self._wanted.items() for _ in range(count)]
        # Workers start from a copy of this object in every epoch. Shared memory tells each how often it has.
        self._starts = torch.zeros(MAX_WORKERS + 1, dtype=torch.int64).share_memory_()
        self._owner: tuple[int, int] | None = None
        self._start_stream()
        self._renew()

    def __len__(self) -> int:
        return len(self._items) + len(self._labels)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        place = range(len(self))[index] - len(self._items)
        if place < 0:
            return self._items[place + len(self._items)]
        label = self._labels[place]
        self._start_stream()
        if not self._pool.get(label):
            self._renew()
        window, value = self._pool[label].pop()
        window, answer = self._items.dress(window, label)
        return window, answer if value is None else value

    def _start_stream(self) -> None:
        """Give each process random numbers and a pool of its own."""
        rank = (
            torch.distributed.get_rank()
            if torch.distributed.is_available() and torch.distributed.is_initialized()
            else None
        )
        owner = os.getpid(), int(os.environ.get("RANK", 0)) if rank is None else rank
        if owner != self._owner:
            worker = get_worker_info()
            number = worker.id + 1 if worker else 0
            self._starts[number] += 1
            self._rng = np.random.default_rng(
                [self._request.seed, owner[1], number, int(self._starts[number])]
            )
            self._owner, self._pool = owner, dict[Any, list[tuple[np.ndarray, Any]]]()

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
            self._pool[label] = list(zip(own, self._values(fillings[label]), strict=True))

    def _values(self, filling: Filling) -> list[Any]:
        if (real := self._fitted.real.value) is None:
            return [None] * filling.kept
        return [np.float32(value) for made in filling.batches for value in inherited_values(real, made)]
