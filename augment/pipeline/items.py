"""Whatever a training loop holds, seen as (window, label) items, and as `Windows` to learn from."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from augment.core.errors import InputError
from augment.data.context import Label
from augment.data.schema import NO_PARENT
from augment.data.selection import labels_of
from augment.data.windows import Windows
from augment.pipeline.generation.fitting import FIT_VALUES, FIT_WINDOWS_PER_CLASS

type Key = int | str


class Items:
    """Reads a dataset once, and keeps only each class's count and a bounded sample of it."""

    _data: Any
    _y: Any

    def __init__(self, data: Any, y: Any, keys: tuple[Key, Key], time_axis: int, seed: int) -> None:
        self._data, self._y = (data.X, labels_of(data)) if isinstance(data, Windows) else (data, y)
        if isinstance(data, Windows) and data.value is not None:
            self._y = data.value.astype(np.float32)
        if self._y is None and hasattr(data, "shape"):
            raise InputError("an array of windows needs its labels too: AugmentedDataset(X, y)")
        if not len(data) or (self._y is not None and len(self._y) != len(data)):
            raise InputError(f"there are {len(data)} windows; give at least one, and a label for each")
        self._y = np.asarray(self._y) if hasattr(self._y, "to_numpy") else self._y
        self._keys, self._time_axis = keys if self._y is None else (0, 1), time_axis
        self._example = self._parts(self[0])[0]
        self._templates: list[Any] = []  # the items of `windows`, without their samples
        self._dtype = _as_array(self._example).dtype
        if isinstance(data, Windows):
            self.windows, self.counts = data, Counter(labels_of(data).tolist())
            self._usual = {label.item(): (None, label) for label in np.unique(labels_of(data))}
        else:
            self._survey(np.random.default_rng(seed))

    def __len__(self) -> int:
        return len(self._data)

    def __getitem__(self, index: int) -> Any:
        if self._y is None:
            return self._data[index]
        window = self._data[index]
        # torch warns of a read-only array, and a training loop may write to what it gets.
        return np.array(window) if isinstance(window, np.ndarray) else window, self._y[index]

    def item_of(self, window: np.ndarray, label: Label, parent: int) -> Any:
        """An item like the real ones. Its other fields are those of `parent`, a row of `windows` or NO_PARENT."""
        template = self._templates[parent] if self._templates and parent != NO_PARENT else self._usual[label]
        return _with_field(template, self._keys[0], self._like_example(window))

    def _parts(self, item: Any) -> tuple[Any, Any]:
        keys = (
            list(item)
            if isinstance(item, Mapping)
            else range(len(item) if isinstance(item, tuple | list) else 0)
        )
        if not all(key in keys for key in self._keys):
            raise InputError(
                f"an item has the fields {list(keys)}, not a window at {self._keys[0]!r} and a label at "
                f"{self._keys[1]!r}; return a tuple or a dict, and name the two with window_key and label_key"
            )
        return item[self._keys[0]], item[self._keys[1]]

    def _like_example(self, window: np.ndarray) -> Any:
        """A (channels, length) window, in the shape and type of the real ones."""
        example = self._example
        window = window[0] if np.ndim(example) == 1 else np.moveaxis(window, -1, self._time_axis)
        if self._dtype.kind != "f":
            bounds = np.iinfo(self._dtype)
            window = np.rint(window).clip(bounds.min, bounds.max)
        if isinstance(example, torch.Tensor):
            return torch.from_numpy(np.ascontiguousarray(window)).to(example)
        window = window.astype(self._dtype, order="C")
        return window if isinstance(example, np.ndarray) else window.tolist()

    def _survey(self, rng: np.random.Generator) -> None:
        self.counts, self._usual = Counter[Label](), {}
        sample: dict[Label, list[tuple[np.ndarray, Any]]] = {}
        most = int(np.clip(FIT_VALUES // 4 // _as_array(self._example).size, 10, FIT_WINDOWS_PER_CLASS))
        for index in range(len(self)):
            window, label = self._parts(item := self[index])
            name, template = _name_of(label), _with_field(item, self._keys[0], None)
            self._usual.setdefault(name, template)
            self.counts[name] += 1
            kept, place = sample.setdefault(name, []), int(rng.integers(self.counts[name]))
            if len(kept) < most or place < most:  # Reservoir sampling
                place = len(kept) if len(kept) < most else place
                kept[place : place + 1] = [
                    (np.moveaxis(_as_array(window), self._time_axis, -1).copy(), template)
                ]
        labels = np.array([name for name, kept in sample.items() for _ in kept])
        self.windows = Windows([window for kept in sample.values() for window, _ in kept], labels)  # type: ignore[arg-type]
        self._templates = [template for kept in sample.values() for _, template in kept]


def _with_field(item: Any, key: Key, value: Any) -> Any:
    """A copy of a dict, tuple, named tuple or list."""
    if isinstance(item, Mapping):
        return {**item, key: value}
    fields = [value if place == key else own for place, own in enumerate(item)]
    return getattr(type(item), "_make", type(item))(fields)


def _as_array(values: Any) -> np.ndarray:
    if isinstance(values, torch.Tensor):
        return (values.float() if values.dtype == torch.bfloat16 else values).numpy(force=True)
    return np.asarray(values)


def _name_of(label: Any) -> Label:
    """Text and whole numbers stand for themselves, and anything else, such as a one-hot row, as its text."""
    value = _as_array(label)
    return value.item() if value.size == 1 and value.dtype.kind in "Uiu" else str(value.tolist())
