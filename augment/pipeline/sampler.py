"""`augment.FaultOversampler`: `generate` as a step of an imbalanced-learn pipeline."""

from collections import Counter
from typing import Any

import numpy as np
from imblearn.over_sampling.base import BaseOverSampler
from imblearn.utils import check_target_type
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from augment.core.errors import InputError
from augment.core.seeds import RandomState, seed_from
from augment.data.context import Kind, Label
from augment.data.labels import spelled_label
from augment.data.windows import Windows
from augment.pipeline.generation.run import generate


class FaultOversampler(BaseOverSampler):
    """Tops up the classes of a training fold, of (n, channels, length) or (n, length) windows.

    A pipeline resamples only when it fits, so no synthetic window reaches a test fold. The given windows come first.

    Parameters
    ----------
    sampling_strategy
        As in imbalanced-learn. `auto` leaves the counts to `per_class`, as `generate` does.
    method
        As in `augment.generate`, like `cluster`, `per_class`, `rpm_range` and `gate`.
    rate : float
        As in `augment.load`, like `rpm`, `bearing`, `healthy_label` and `kind`. `fit_resample` also takes an `rpm`
        for each window.
    seed : int
        The same seed gives the same windows.
    random_state : RandomState
        scikit-learn's name for the seed. If given, it takes the place of `seed`.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(30, 2, 50))
    >>> X, y = FaultOversampler(sampling_strategy={1: 20}).fit_resample(X, [0] * 25 + [1] * 5)
    >>> X.shape, np.bincount(y).tolist()
    ((45, 2, 50), [25, 20])
    """

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        method: Any = None,
        cluster: bool = False,
        per_class: int | None = None,
        rpm_range: tuple[float, float] | None = None,
        gate: bool = True,
        rate: float | None = None,
        rpm: float | None = None,
        bearing: str | None = None,
        healthy_label: Label | None = None,
        kind: Kind | None = None,
        seed: int = 0,
        random_state: RandomState = None,
    ) -> None:
        super().__init__(sampling_strategy)
        self.method, self.cluster, self.per_class, self.rpm_range = method, cluster, per_class, rpm_range
        self.gate, self.rate, self.rpm, self.bearing = gate, rate, rpm, bearing
        self.healthy_label, self.kind, self.seed, self.random_state = healthy_label, kind, seed, random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array, tags.input_tags.sparse = True, False
        return tags

    def _check_X_y(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray, bool]:
        y, one_hot = check_target_type(y, indicate_one_vs_all=True)
        windows, labels = validate_data(self, X, y, allow_nd=True)
        return windows, labels, one_hot

    def _fit_resample(self, X: np.ndarray, y: np.ndarray, rpm: Any = None) -> tuple[np.ndarray, np.ndarray]:
        known: dict[str, Any] = {
            "rpm": self.rpm if rpm is None else rpm,
            "rate": self.rate,
            "bearing": self.bearing,
        }
        healthy = None if self.healthy_label is None else spelled_label(self.healthy_label, y)
        more = generate(
            Windows(X, y, healthy=healthy, kind=self.kind, **known),
            per_class=self._counts(y),
            seed=seed_from(self.random_state, self.seed),
            **{name: getattr(self, name) for name in ("method", "cluster", "rpm_range", "gate")},
        )
        self.summary_ = more.settings["classes"]
        return np.array(more.X).reshape(-1, *X.shape[1:]), np.array(more.y, y.dtype)

    def _counts(self, y: np.ndarray) -> int | dict[Label, int] | None:
        if self.sampling_strategy == "auto":
            return self.per_class
        if self.per_class is not None:
            raise InputError("per_class and sampling_strategy both set the counts; leave one out")
        given = Counter(y.tolist())
        return {label: given[label] + added for label, added in self.sampling_strategy_.items()}
