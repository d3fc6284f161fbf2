"""`augment.SoftSensor`: estimate a number from lagged inputs, as one scikit-learn regressor."""

import logging
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from augment.core.errors import InputError
from augment.core.progress import Progress, silent
from augment.core.seeds import RandomState
from augment.data.context import FAST_RATE_HZ
from augment.data.windows import Windows, as_windows
from augment.generators.methods import Options
from augment.models.base import State
from augment.models.estimator import Estimator
from augment.models.preprocessing import Preprocessor
from augment.models.ranges import Ranges
from augment.models.regression.base import MIN_VALUES, Labelled, Method, Task
from augment.models.regression.methods import (
    DEFAULT_REGRESSOR,
    JOINT_Y_PLS,
    NEED_LABELLED_TARGET,
    NEED_TARGET,
    regressor_named,
)
from augment.pipeline.generation.values import measured_rows

MOST_WINDOWS, MOST_SAMPLES = 20_000, 2**24
# Inputs are compressed beyond about this many standard deviations, so that one spike cannot rule an estimate.
LINEAR_RANGE = 2

log = logging.getLogger("augment")


class SoftSensor(RegressorMixin, Estimator):
    """Estimates a window's value, such as a product's quality or a machine's remaining life.

    Parameters
    ----------
    method : str
        `ensemble`, or another of those in docs/soft-sensors.md.
    steps : int
        How long a network trains.
    device : str
        Where networks run: `auto`, `cpu` or `cuda`.
    seed : int
        The same seed gives the same model.
    random_state : RandomState
        scikit-learn's name for the seed. If given, it takes the place of `seed`.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(400, 2, 8))
    >>> y = X[:, 0, -1] - X[:, 1, -2]
    >>> SoftSensor(method="just-in-time").fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.95
    True
    """

    file_kind = "soft sensor"

    def __init__(
        self,
        *,
        method: str = DEFAULT_REGRESSOR,
        steps: int | None = None,
        device: str = "auto",
        seed: int = 0,
        random_state: RandomState = None,
    ) -> None:
        self.random_state = random_state
        self.method, self.steps, self.device, self.seed = method, steps, device, seed

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        target: Any = None,
        labelled_target: Windows | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Train on `Windows`, or on arrays with their values. Windows whose value is NaN are passed over.

        `target` holds windows from where the model will be used. Its values, if it has any, are never read;
        give those that may be used in `labelled_target`.
        """
        kind_of_method, rng = regressor_named(self.method), self._rng()
        self._check_options(target, labelled_target)
        source = as_windows(X, value=y)
        given = [
            None if self.method == "target-only" else source,
            None if self.method == "source-only" or labelled_target is None else as_windows(labelled_target),
        ]
        known = [_sample(own, measured_rows(own), rng) for own in given if own is not None]
        values = [np.asarray(own.value) for own in known]
        # Joint-Y PLS is a model of the target alone, whose inputs need not be the source's.
        apart = self.method == JOINT_Y_PLS
        self._fit_scaling(known[apart:], np.concatenate(values))
        first = _inputs(_preprocessors(known[:1])[1] if apart else self.preprocessor_, known[0])
        inputs = [first, *(_inputs(self.preprocessor_, own) for own in known[1:])]
        sets = [
            Labelled(X, ((value - self.scale_["mean"]) / self.scale_["unit"]).astype(np.float32))
            for X, value in zip(inputs, values, strict=True)
        ]
        unlabelled = None
        if target is not None:
            target = as_windows(target)
            unlabelled = _inputs(self.preprocessor_, _sample(target, np.arange(len(target)), rng))
        method = kind_of_method(self.method, device=self.device)
        method.fit(Task(sets, unlabelled, rng=rng, steps=self.steps, progress=progress))
        self.method_: Method = method
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each window's value, within the range that was learned from. It never depends on the other windows."""
        standard = [
            self.method_.predict(_inputs(self.preprocessor_, batch)) for batch in self._batches(as_windows(X))
        ]
        scale = self.scale_
        estimates = scale["mean"] + scale["unit"] * np.concatenate(standard, dtype=float)
        return np.clip(estimates, scale["lowest"], scale["highest"])

    def reasons(self, X: Any) -> np.ndarray:
        """Why each window's estimate cannot be trusted, such as `other units`, or an empty string."""
        check_is_fitted(self, "preprocessor_")
        return self.ranges_.reasons_for(self.preprocessor_, as_windows(X))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """R², over the windows that have a value. `Windows` bring their own."""
        windows = as_windows(X, value=y)
        rows = measured_rows(windows)
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        return super().score(windows[rows], np.asarray(windows.value)[rows], weights)

    @classmethod
    def _migrated(cls, saved: State, version: int) -> State:
        saved = super()._migrated(saved, version)
        if version < 2:
            saved["ranges"] = asdict(Ranges.guessed(Preprocessor.restored(saved["preprocessor"])))
        return saved

    def _learned(self) -> State:
        return {"scale": self.scale_, "ranges": asdict(self.ranges_), "state": self.method_.state}

    def _restore(self, saved: State) -> None:
        self.scale_, self.ranges_ = saved["scale"], Ranges(**saved["ranges"])
        self.method_ = regressor_named(self.method)(self.method, device=self.device, state=saved["state"])

    def _fit_scaling(self, known: list[Windows], values: np.ndarray) -> None:
        """The units of the inputs and of the value. They span the target too, where a constant may vary."""
        own, self.preprocessor_ = _preprocessors(known)
        self.ranges_ = Ranges.fit(own, known)
        self.scale_ = {
            "mean": values.mean(),
            "unit": values.std() or 1.0,
            "lowest": values.min(),
            "highest": values.max(),
        }

    def _check_options(self, target: Any, labelled_target: Windows | None) -> None:
        Options(device=self.device)
        if self.steps is not None and self.steps < 1:
            raise InputError(f"--steps must be 1 or more, not {self.steps}")
        if target is None and self.method in NEED_TARGET:
            raise InputError(
                f"{self.method} aligns the source with the target's inputs; give them with --target"
            )
        if labelled_target is None and self.method in NEED_LABELLED_TARGET:
            raise InputError(
                f"{self.method} needs a few of the target's values; give them with --labelled-target"
            )


def _preprocessors(known: list[Windows]) -> tuple[Preprocessor, Preprocessor]:
    """That of the first set, and the same with the spread of all the sets."""
    first = known[0]
    if len(first) < MIN_VALUES:
        raise InputError(f"only {len(first)} windows have a value; give {MIN_VALUES} or more")
    if first.kind == "vibration" or (first.kind is None and (first.rate or 0) >= FAST_RATE_HZ):
        log.warning("A soft sensor follows levels and trends; of vibration, give it indicators such as RMS.")
    first = replace(first, kind="process", geometry=None)
    own = Preprocessor.fit(first, first.X)
    samples = [own.in_order(windows).swapaxes(0, 1).reshape(1, len(own.unit), -1) for windows in known]
    return own, Preprocessor.fit(first, np.concatenate(samples, -1))


def _inputs(preprocessor: Preprocessor, windows: Windows) -> np.ndarray:
    return LINEAR_RANGE * np.arcsinh(preprocessor.standard(windows) / LINEAR_RANGE)


def _sample(windows: Windows, rows: np.ndarray, rng: np.random.Generator) -> Windows:
    """A bounded part of `rows`, in order. A synthetic window lies by its parent, to be held out with it."""
    most = int(np.clip(MOST_SAMPLES // windows.X[0].size, MIN_VALUES, MOST_WINDOWS))
    rows = np.sort(rng.permutation(rows)[:most])
    if windows.parents is not None and windows.parents.size:
        rows = rows[np.where(windows.is_synthetic[rows], windows.parents[rows, 0], rows).argsort(stable=True)]
    return windows[rows]
