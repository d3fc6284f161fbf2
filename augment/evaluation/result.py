"""`Evaluation`: the predictions of every method, fold and seed, and what they add up to."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from augment.core.csv import write_csv
from augment.core.files import PathLike, replacing
from augment.core.html import render_page
from augment.data.selection import labels_of
from augment.data.windows import Windows
from augment.evaluation.scores import INTERVAL, event_scores, resampled_accuracy, scores

BASELINE = "none"


class Outcome(NamedTuple):
    method: str
    fold: str
    seed: int
    rows: np.ndarray
    predicted: np.ndarray


@dataclass(frozen=True, repr=False)
class Evaluation:
    """What `evaluate` returns. Scores are in per cent."""

    _data: Windows
    _units: np.ndarray
    _outcomes: list[Outcome]
    _baselines: dict[str, str]  # for transfer methods, the same classifier without adaptation
    notes: list[str]

    def __repr__(self) -> str:
        return self.summary[["balanced_accuracy", "low", "high", "verdict"]].round(1).to_string()

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row per method, fold and seed."""
        return pd.DataFrame(
            {"method": o.method, "fold": o.fold, "seed": o.seed, "windows": len(o.rows)}
            | self._scores(o.rows, o.predicted)
            for o in self._outcomes
        )

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per method: all folds pooled, as a mean over seeds, with 95% intervals over groups."""
        table, resamples = {}, {}
        for method, (rows, by_seed) in self._pooled.items():
            truth = labels_of(self._data)[rows]
            resamples[method] = resampled_accuracy(truth, (by_seed == truth).mean(0), self._units[rows])
            table[method] = (
                pd.DataFrame(self._scores(rows, predicted) for predicted in by_seed).mean().to_dict()
            )
            baseline = self._baselines.get(method, BASELINE)
            gain = table[method]["balanced_accuracy"] - table[baseline]["balanced_accuracy"]
            low, high = np.quantile(resamples[method], INTERVAL)
            verdict = _verdict(gain, *np.quantile(resamples[method] - resamples[baseline], INTERVAL))
            verdict = verdict if baseline == BASELINE else f"against {baseline}: {verdict}"
            table[method] |= {
                "low": low,
                "high": high,
                "gain": gain,
                "verdict": "the baseline" if method == BASELINE else verdict,
            }
        return pd.DataFrame.from_dict(table, orient="index").rename_axis("method")

    def confusion(self, method: str) -> pd.DataFrame:
        """The per cent of each true class (rows) that got each label (columns)."""
        rows, by_seed = self._pooled[method]
        truth, classes = np.tile(labels_of(self._data)[rows], len(by_seed)), np.unique(labels_of(self._data))
        return 100 * pd.crosstab(truth, by_seed.ravel(), normalize="index").reindex(
            columns=classes, fill_value=0
        )

    def save(self, path: PathLike) -> None:
        """Write one HTML file that works offline."""
        by_fold = self.runs.pivot_table("balanced_accuracy", "method", "fold", sort=False)
        page = render_page(
            "augment.evaluation", evaluation=self, by_fold=by_fold, groups=len(np.unique(self._units))
        )
        with replacing(path) as file:
            file.write(page.encode())

    def save_runs(self, path: PathLike) -> None:
        """Write `runs` as CSV."""
        write_csv(self.runs.round(3), path)

    def _scores(self, rows: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        return scores(labels_of(self._data)[rows], predicted, self._data.healthy) | event_scores(
            self._data, rows, predicted
        )

    @cached_property
    def _pooled(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Per method: the tested rows, and their (seeds, rows) predictions."""
        pooled, seeds = {}, sorted({outcome.seed for outcome in self._outcomes})
        for method in dict.fromkeys(outcome.method for outcome in self._outcomes):
            by_seed = [[o for o in self._outcomes if (o.method, o.seed) == (method, seed)] for seed in seeds]
            predicted = np.array([np.concatenate([o.predicted for o in own]) for own in by_seed])
            pooled[method] = np.concatenate([o.rows for o in by_seed[0]]), predicted
        return pooled


def _verdict(gain: float, low: float, high: float) -> str:
    if abs(gain) < 0.05:
        return "made no difference"
    change = f"{'helped' if gain > 0 else 'made things worse'} by {abs(gain):.1f} points"
    return change if low > 0 or high < 0 else f"{change}, but that could be chance"
