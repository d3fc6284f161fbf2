"""Soft sensors in one fold, and their errors against the target's few values alone."""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from augment.evaluation.folds import Fold
from augment.evaluation.result import Evaluation
from augment.evaluation.trials import Trials
from augment.models.regression.base import MIN_VALUES
from augment.models.regression.estimates import errors
from augment.models.regression.methods import DEFAULT_REGRESSOR, REGRESSORS, regressor_named
from augment.models.regression.soft_sensor import SoftSensor

TARGET_ALONE, TARGET_MEAN, SOURCE_ALONE = VALUE_BASELINES = "target alone", "target mean", "source alone"
# A model of a few values can do worse than their mean once the inputs move, and would then flatter any transfer.
WITHOUT_TRANSFER = (TARGET_ALONE, TARGET_MEAN)
LABELLED_SHARE = 0.05


class ValueTrials(Trials):
    def predict(self, method: str, fold: Fold, seed: int) -> np.ndarray:
        source, labelled = self.data[fold.train], self.data[self.labelled(fold, seed)]
        target, test = (replace(self.data[rows], value=None) for rows in (fold.target, fold.test))
        if method == TARGET_MEAN:
            return np.full(len(test), np.asarray(labelled.value).mean())
        own = self.methods[method]
        name = method if method in REGRESSORS and not own else DEFAULT_REGRESSOR
        model = SoftSensor(method=name, seed=seed, **self.options)
        if method in (TARGET_ALONE, SOURCE_ALONE):
            return model.fit(labelled if method == TARGET_ALONE else source).predict(test)
        source = own(source, seed) if own else source
        return model.fit(source, target=target, labelled_target=labelled).predict(test)

    def method_classes(self) -> list[type]:
        return [regressor_named(DEFAULT_REGRESSOR)]

    def labelled(self, fold: Fold, seed: int) -> np.ndarray:
        """Rows scattered over the target, whose values may be used: `shots`, or 5% of those held out."""
        measured = fold.target[np.isfinite(np.asarray(self.data.value)[fold.target])]
        count = self.shots or max(round(LABELLED_SHARE * (len(measured) + len(fold.test))), MIN_VALUES)
        return np.sort(np.random.default_rng(seed).permutation(measured)[:count])

    def notes(self) -> list[str]:
        given = [len(self.labelled(fold, 0)) for fold in self.folds.values()]
        counts = " to ".join(f"{count:,}" for count in sorted({min(given), max(given)}))
        notes = [
            f"Methods were given {counts} values, scattered over the first half of what was held out, and were "
            "tested on the second half.",
            f"'{TARGET_ALONE}' is the {DEFAULT_REGRESSOR} trained on those values alone, '{TARGET_MEAN}' is their "
            f"mean, and '{SOURCE_ALONE}' is the {DEFAULT_REGRESSOR} trained without them.",
        ]
        if self.data.recording is None or self.data.start is None:
            notes.append(
                "The windows do not say where they were cut from, so any that overlap may flatter the result."
            )
        return notes


class ValueEvaluation(Evaluation):
    """Errors are in the value's own unit. The transfer ratio is the `baseline`'s squared error over the method's."""

    COLUMNS: ClassVar = {
        "rmse": ("RMSE", ".3g"),
        "mae": ("MAE", ".3g"),
        "correlation": ("Correlation", ".3g"),
        "transfer_ratio": ("Transfer ratio", ".3g"),
        "low": ("Worst run", ".3g"),
        "high": ("Best run", ".3g"),
    }

    @cached_property
    def baseline(self) -> str:
        """Whichever did better with the target's few values alone: a model of them, or their mean."""
        return min(WITHOUT_TRANSFER, key=lambda method: self._scores(*self._pooled[method])["rmse"])

    @cached_property
    def runs(self) -> pd.DataFrame:
        runs = super().runs
        baseline = runs.rmse.where(runs.method == self.baseline).groupby([runs.fold, runs.seed])
        return runs.assign(transfer_ratio=(baseline.transform("first") / runs.rmse) ** 2)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per method, with all folds and seeds pooled. `low` and `high` are the extreme runs' ratios."""
        ratios = self.runs.groupby("method", sort=False).transfer_ratio.agg(low="min", high="max")
        table = pd.DataFrame([self._scores(*self._pooled[method]) for method in ratios.index], ratios.index)
        table = table.assign(transfer_ratio=(table.rmse[self.baseline] / table.rmse) ** 2).join(ratios)
        return table.assign(verdict=table.apply(self._verdict, axis=1))

    def _scores(self, rows: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        return errors(np.resize(np.asarray(self._data.value)[rows], predicted.size), predicted.ravel())

    def _verdict(self, row: pd.Series) -> str:
        if row.name in WITHOUT_TRANSFER:
            return "the baseline" if row.name == self.baseline else "the weaker baseline"
        if not abs(row.transfer_ratio - 1) >= 0.01:  # NaN, where neither side errs, is no difference either.
            return "made no difference"
        change = "helped" if row.transfer_ratio > 1 else "made things worse"
        return change if row.low > 1 or row.high < 1 else f"{change}, but not in every run"
