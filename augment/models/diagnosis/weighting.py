"""scikit-learn's `class_weight` and `sample_weight`, for methods that take neither."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from augment.core.errors import InputError
from augment.data.context import Label
from augment.data.selection import labels_of
from augment.data.windows import Windows

# As a column, a weight follows its window through sampling, and passes to its synthetic children.
WEIGHT = "__sample_weight__"

type ClassWeight = Literal["balanced"] | Mapping[Label, float] | None


def with_weights(data: Windows, sample_weight: Any) -> Windows:
    """The windows whose weight is above 0."""
    if sample_weight is None:
        return data
    weights = np.asarray(sample_weight, float)
    if (
        weights.shape != (len(data),)
        or not (np.isfinite(weights) & (weights >= 0)).all()
        or not weights.any()
    ):
        raise InputError(f"sample_weight must be {len(data)} numbers of 0 or more, and not all zero")
    return replace(data, meta={**data.meta, WEIGHT: weights})[weights > 0]


def thinned(data: Windows, rng: np.random.Generator) -> Windows:
    """Cost-proportionate rejection sampling (Zadrozny et al. 2003), within each class."""
    if WEIGHT not in data.meta:
        return data
    weights = pd.Series(data.meta[WEIGHT])
    chances = (weights / weights.groupby(labels_of(data)).transform("max")).to_numpy()
    return data if (chances == 1).all() else data[rng.random(len(data)) < chances]


def class_priors(class_weight: ClassWeight, classes: list[Label], data: Windows) -> np.ndarray:
    """Each class's total weight among the real windows. One that has none counts as one window."""
    factors = {} if class_weight is None else class_weight
    if (
        not isinstance(factors, Mapping)
        or factors.keys() - set(classes)
        or min(factors.values(), default=1) <= 0
    ):
        raise InputError(f'class_weight is "balanced", None, or weights above 0 for some of {classes}')
    weights = np.where(data.is_synthetic, 0, data.meta.get(WEIGHT, 1.0))
    return np.array([factors.get(k, 1) * (weights[labels_of(data) == k].sum() or 1) for k in classes])
