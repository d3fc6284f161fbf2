"""What the classifiers' scores add up to: each method against plain training, and against a strong baseline."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from augment.data.selection import labels_of
from augment.evaluation.baselines import STRONG_BASELINES
from augment.evaluation.labels import BASELINE
from augment.evaluation.result import Evaluation
from augment.evaluation.scores import event_scores, resampled_accuracy, scores

INTERVAL = (0.025, 0.975)
# A smaller difference, in points, is printed as 0.0.
NEGLIGIBLE = 0.05


@dataclass(frozen=True, repr=False)
class LabelEvaluation(Evaluation):
    """Scores are in per cent."""

    COLUMNS: ClassVar = {
        "balanced_accuracy": ("Balanced accuracy", ".1f"),
        "low": ("From", ".1f"),
        "high": ("To", ".1f"),
        "macro_f1": ("Macro F1", ".1f"),
        "false_alarms": ("False alarms", ".1f"),
        "unknown": ("Unknown", ".1f"),
        "events": ("Events", ".0f"),
        "events_caught": ("Caught", ".4g"),
        "false_alarms_per_hour": ("False alarms an hour", ".3g"),
    }

    groups: np.ndarray
    _baselines: dict[str, str]  # of the methods that have one of their own

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per method: all folds pooled, as a mean over seeds, with 95% intervals over groups.

        `gain` is over plain training, and `gain_over_strong` over the better of the strong baselines.
        """
        table = self._means.copy()
        accuracy = table.balanced_accuracy
        table[["low", "high"]] = [np.quantile(self._resamples[method], INTERVAL) for method in table.index]
        return table.assign(
            gain=[
                accuracy[method] - accuracy[self._baselines.get(method, BASELINE)] for method in table.index
            ],
            gain_over_strong=accuracy - accuracy[self.strong_baseline],
            verdict=[self._verdict(method) for method in table.index],
        )

    @cached_property
    def strong_baseline(self) -> str:
        """Whichever of the two did better."""
        return str(self._means.balanced_accuracy[list(STRONG_BASELINES)].idxmax())

    def confusion(self, method: str) -> pd.DataFrame:
        """The per cent of each true class (rows) that got each label (columns), `unknown` last if any did."""
        (rows, by_seed), y = self._pooled[method], labels_of(self._data)
        shares = pd.crosstab(np.tile(y[rows], len(by_seed)), by_seed.ravel().astype(str), normalize="index")
        classes = {str(label): label for label in np.unique(y).tolist()}
        columns = [*classes, *shares.columns.difference(list(classes))]
        return 100 * shares.reindex(columns=columns, fill_value=0).rename(columns=classes)

    def _scores(self, rows: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
        by_window = scores(labels_of(self._data)[rows], predicted, self._data.healthy)
        return by_window | event_scores(self._data, rows, predicted)

    @cached_property
    def _means(self) -> pd.DataFrame:
        means = {
            method: pd.DataFrame(self._scores(rows, own) for own in by_seed).mean()
            for method, (rows, by_seed) in self._pooled.items()
        }
        return pd.DataFrame(means).T.rename_axis("method")

    @cached_property
    def _resamples(self) -> dict[str, np.ndarray]:
        y = labels_of(self._data).astype(str)
        return {
            method: resampled_accuracy(y[rows], (by_seed.astype(str) == y[rows]).mean(0), self.groups[rows])
            for method, (rows, by_seed) in self._pooled.items()
        }

    def _verdict(self, method: str) -> str:
        if method in (BASELINE, *STRONG_BASELINES):
            return "the baseline" if method == BASELINE else "a strong baseline"
        baseline, strong = self._baselines.get(method, BASELINE), self.strong_baseline
        parts = [
            self._compared(method, baseline, "helped", "made things worse") or "made no difference",
            self._compared(method, strong, f"beat {strong}", f"lost to {strong}") or f"tied with {strong}",
        ]
        before, after = self._means.false_alarms[[baseline, method]]
        if abs(after - before) >= NEGLIGIBLE:
            parts.append(
                f"false alarms {'rose' if after > before else 'fell'} from {before:.1f}% to {after:.1f}%"
            )
        elif np.isfinite(after):
            parts.append(f"false alarms stayed at {after:.1f}%")
        return ("" if baseline == BASELINE else f"against {baseline}: ") + "; ".join(parts)

    def _compared(self, method: str, other: str, better: str, worse: str) -> str | None:
        gain = self._means.balanced_accuracy[method] - self._means.balanced_accuracy[other]
        if abs(gain) < NEGLIGIBLE:
            return None
        low, high = np.quantile(self._resamples[method] - self._resamples[other], INTERVAL)
        change = f"{better if gain > 0 else worse} by {abs(gain):.1f} points"
        return change if low > 0 or high < 0 else f"{change}, but that could be chance"
