"""`Evaluation`: the predictions of every method, fold and seed, and what they add up to."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from augment.core.csv import write_csv
from augment.core.files import PathLike, replacing
from augment.core.html import render_page
from augment.data.windows import Windows
from augment.evaluation.trials import Outcome


@dataclass(frozen=True, repr=False)
class Evaluation(ABC):
    """What `evaluate` returns."""

    # The heading and the format of each column of the summary that is shown, the main score first.
    COLUMNS: ClassVar[dict[str, tuple[str, str]]]

    _data: Windows
    _outcomes: list[Outcome]
    notes: list[str]

    def __repr__(self) -> str:
        return self.table.to_string()

    @cached_property
    @abstractmethod
    def summary(self) -> pd.DataFrame:
        """A row per method, with its scores over all folds and seeds, and its verdict."""

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row per method, fold and seed."""
        return pd.DataFrame(
            {"method": o.method, "fold": o.fold, "seed": o.seed, "windows": len(o.rows)}
            | self._scores(o.rows, o.predicted)
            for o in self._outcomes
        )

    @property
    def table(self) -> pd.DataFrame:
        """The summary as the page and the command show it."""
        scores = self.summary.filter(self.COLUMNS).dropna(axis=1, how="all")
        shown = {self.COLUMNS[name][0]: self._as_text(scores[name], name) for name in scores}
        return pd.DataFrame(shown).assign(Verdict=self.summary.verdict)

    def save(self, path: PathLike) -> None:
        """Write one HTML file that works offline."""
        main = next(iter(self.COLUMNS))
        by_fold = self._as_text(self.runs.pivot_table(main, "method", "fold", sort=False), main)
        with replacing(path) as file:
            file.write(render_page("augment.evaluation", evaluation=self, by_fold=by_fold).encode())

    def save_runs(self, path: PathLike) -> None:
        """Write `runs` as CSV."""
        write_csv(self.runs, path)

    @abstractmethod
    def _scores(self, rows: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        """Of the predictions for these rows of the data."""

    @cached_property
    def _pooled(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Per method: the tested rows of all folds, and their (seeds, rows) predictions."""
        pooled, seeds = {}, sorted({outcome.seed for outcome in self._outcomes})
        for method in dict.fromkeys(outcome.method for outcome in self._outcomes):
            by_seed = [[o for o in self._outcomes if (o.method, o.seed) == (method, seed)] for seed in seeds]
            predicted = np.array([np.concatenate([o.predicted for o in own]) for own in by_seed])
            pooled[method] = np.concatenate([o.rows for o in by_seed[0]]), predicted
        return pooled

    def _as_text(self, scores: pd.DataFrame | pd.Series, name: str) -> pd.DataFrame | pd.Series:
        return scores.map(lambda score: "" if np.isnan(score) else format(score, self.COLUMNS[name][1]))
