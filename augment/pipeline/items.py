"""Whatever a training loop holds, seen as (window, label) items, and as `Windows` to learn from."""

from collections import Counter
from typing import Any

import numpy as np
import torch

from augment.core.errors import InputError
from augment.data.context import Label
from augment.data.selection import labels_of
from augment.data.windows import Windows
from augment.pipeline.generation.fitting import FIT_VALUES, FIT_WINDOWS_PER_CLASS


class Items:
    """Reads a dataset once, and keeps only each class's count and a bounded sample of it."""

    _data: Any
    _y: Any

    def __init__(self, data: Any, y: Any, time_axis: int, seed: int) -> None:
        self._data, self._y = (data.X, labels_of(data)) if isinstance(data, Windows) else (data, y)
        if isinstance(data, Windows) and data.value is not None:
            self._y = data.value.astype(np.float32)
        if self._y is None and hasattr(data, "shape"):
            raise InputError("an array of windows needs its labels too: AugmentedDataset(X, y)")
        if not len(data) or (self._y is not None and len(self._y) != len(data)):
            raise InputError(f"there are {len(data)} windows; give at least one, and a label for each")
        self._y = np.asarray(self._y) if hasattr(self._y, "to_numpy") else self._y
        self._time_axis, self._example = time_axis, self[0][0]
        self._dtype = _as_array(self._example).dtype
        if isinstance(data, Windows):
            self.windows, self.counts = data, Counter(labels_of(data).tolist())
            self._labels = {label.item(): label for label in np.unique(labels_of(data))}
        else:
            self._survey(np.random.default_rng(seed))

    def __len__(self) -> int:
        return len(self._data)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        if self._y is None:
            item = self._data[index]
            if not isinstance(item, tuple | list) or len(item) != 2:
                raise InputError(
                    f"item {index} of the dataset is not a pair of a window and a label; return just those two"
                )
            return item[0], item[1]
        window = self._data[index]
        # torch warns of a read-only array, and a training loop may write to what it gets.
        return np.array(window) if isinstance(window, np.ndarray) else window, self._y[index]

    def dress(self, window: np.ndarray, label: Label) -> tuple[Any, Any]:
        """A (channels, length) window and its label, in the shapes and types of the real items."""
        example = self._example
        window = window[0] if np.ndim(example) == 1 else np.moveaxis(window, -1, self._time_axis)
        if self._dtype.kind != "f":
            bounds = np.iinfo(self._dtype)
            window = np.rint(window).clip(bounds.min, bounds.max)
        if isinstance(example, torch.Tensor):
            return torch.from_numpy(np.ascontiguousarray(window)).to(example), self._labels[label]
        window = window.astype(self._dtype, order="C")
        return window if isinstance(example, np.ndarray) else window.tolist(), self._labels[label]

    def _survey(self, rng: np.random.Generator) -> None:
        self.counts, self._labels = Counter[Label](), {}
        sample: dict[Label, list[np.ndarray]] = {}
        most = int(np.clip(FIT_VALUES // 4 // _as_array(self._example).size, 10, FIT_WINDOWS_PER_CLASS))
        for index in range(len(self)):
            item = self[index]
            name = _name_of(item[1])
            self._labels.setdefault(name, item[1])
            self.counts[name] += 1
            kept, place = sample.setdefault(name, []), int(rng.integers(self.counts[name]))
            if len(kept) < most or place < most:  # Reservoir sampling
                place = len(kept) if len(kept) < most else place
                kept[place : place + 1] = [np.moveaxis(_as_array(item[0]), self._time_axis, -1).copy()]
        labels = np.array([name for name, kept in sample.items() for _ in kept])
        self.windows = Windows([window for kept in sample.values() for window in kept], labels)  # type: ignore[arg-type]


def _as_array(values: Any) -> np.ndarray:
    if isinstance(values, torch.Tensor):
        return (values.float() if values.dtype == torch.bfloat16 else values).numpy(force=True)
    return np.asarray(values)


def _name_of(label: Any) -> Label:
    """Text and whole numbers stand for themselves, and anything else, such as a one-hot row, as its text."""
    value = _as_array(label)
    return value.item() if value.size == 1 and value.dtype.kind in "Uiu" else str(value.tolist())
