"""`ValueEvaluation`: the estimates of every method, fold and seed, and what they add up to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from augment.core.csv import write_csv
from augment.core.files import PathLike, replacing
from augment.core.html import render_page
from augment.evaluation.result import Outcome
from augment.models.regression.estimates import errors

TARGET_ALONE, TARGET_MEAN, SOURCE_ALONE = "target alone", "target mean", "source alone"
# A model of a few values can do worse than their mean once the inputs move, and would then flatter any transfer.
WITHOUT_TRANSFER = (TARGET_ALONE, TARGET_MEAN)


@dataclass(frozen=True, repr=False)
class ValueEvaluation:
    """What `evaluate` returns for windows with values. Errors are in the value's own unit.

    The transfer ratio is the mean squared error of the `baseline`, over the method's.
    """

    _truth: np.ndarray
    _outcomes: list[Outcome]
    notes: list[str]

    def __repr__(self) -> str:
        return self.summary.to_string(float_format="{:.3g}".format)

    @cached_property
    def baseline(self) -> str:
        """Whichever did better with the target's few values alone: a model of them, or their mean."""
        return min(WITHOUT_TRANSFER, key=lambda method: self._pooled_errors(method)["rmse"])

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row per method, fold and seed."""
        runs = pd.DataFrame(
            {"method": o.method, "fold": o.fold, "seed": o.seed, "windows": len(o.rows)} | self._errors([o])
            for o in self._outcomes
        )
        baseline = (
            runs.rmse.where(runs.method == self.baseline).groupby([runs.fold, runs.seed]).transform("first")
        )
        return runs.assign(transfer_ratio=(baseline / runs.rmse) ** 2)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per method, with all folds and seeds pooled. `low` and `high` are the extreme runs' ratios."""
        ratios = self.runs.groupby("method", sort=False).transfer_ratio.agg(low="min", high="max")
        table = pd.DataFrame(map(self._pooled_errors, ratios.index), ratios.index)
        table = table.assign(transfer_ratio=(table.rmse[self.baseline] / table.rmse) ** 2).join(ratios)
        verdicts = table.apply(_verdict, axis=1).mask(
            table.index.isin(WITHOUT_TRANSFER), "the weaker baseline"
        )
        return table.assign(verdict=verdicts.mask(table.index == self.baseline, "the baseline"))

    def save(self, path: PathLike) -> None:
        """Write one HTML file that works offline."""
        by_fold = self.runs.pivot_table("rmse", "method", "fold", sort=False)
        with replacing(path) as file:
            file.write(render_page("augment.evaluation.values", evaluation=self, by_fold=by_fold).encode())

    def save_runs(self, path: PathLike) -> None:
        """Write `runs` as CSV."""
        write_csv(self.runs, path)

    def _pooled_errors(self, method: str) -> dict[str, float]:
        return self._errors([outcome for outcome in self._outcomes if outcome.method == method])

    def _errors(self, outcomes: list[Outcome]) -> dict[str, float]:
        rows = np.concatenate([outcome.rows for outcome in outcomes])
        return errors(self._truth[rows], np.concatenate([outcome.predicted for outcome in outcomes]))


def _verdict(row: pd.Series) -> str:
    if not abs(row.transfer_ratio - 1) >= 0.01:  # NaN, where neither side errs, is no difference either.
        return "made no difference"
    change = "helped" if row.transfer_ratio > 1 else "made things worse"
    return change if row.low > 1 or row.high < 1 else f"{change}, but not in every run"
