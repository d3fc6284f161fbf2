"""`augment.FaultOversampler`: `generate` as a step of an imbalanced-learn pipeline."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from augment.data.context import Kind, Label
from augment.data.labels import spelled_label
from augment.data.windows import Windows
from augment.pipeline.generation.run import generate


class FaultOversampler(BaseEstimator):
    """Tops up the classes of a training fold. Options are those of `augment.generate` and `augment.load`.

    A pipeline resamples only when it fits, so no synthetic window reaches a test fold.

    >>> X = np.random.default_rng(0).normal(size=(30, 2, 50))
    >>> X, y = FaultOversampler(per_class=40).fit_resample(X, [0] * 25 + [1] * 5)
    >>> X.shape, np.bincount(y).tolist()
    ((80, 2, 50), [40, 40])
    """

    def __init__(
        self,
        *,
        method: str | None = None,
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
    ) -> None:
        self.method, self.cluster, self.per_class, self.rpm_range = method, cluster, per_class, rpm_range
        self.gate, self.rate, self.rpm, self.bearing = gate, rate, rpm, bearing
        self.healthy_label, self.kind, self.seed = healthy_label, kind, seed

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.fit_resample(X, y)
        return self

    def fit_resample(
        self, X: ArrayLike, y: ArrayLike, rpm: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return (n, channels, length) or (n, length) windows and their labels, the given ones first."""
        known: dict[str, Any] = {
            "rpm": self.rpm if rpm is None else rpm,
            "rate": self.rate,
            "bearing": self.bearing,
        }
        healthy = None if self.healthy_label is None else spelled_label(self.healthy_label, np.asarray(y))
        data = Windows(np.asarray(X), np.asarray(y), healthy=healthy, kind=self.kind, **known)
        options = {
            name: getattr(self, name)
            for name in ("method", "cluster", "per_class", "rpm_range", "gate", "seed")
        }
        more = generate(data, **options)
        self.summary_ = more.settings["classes"]
        return np.array(more.X).reshape(-1, *np.shape(X)[1:]), np.array(more.y, np.asarray(y).dtype)
