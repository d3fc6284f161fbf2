"""`augment.RemainingLife`: the time until failure, with an interval, from a machine's snapshots so far."""

import logging
from dataclasses import asdict, replace
from typing import Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from augment.core.errors import InputError
from augment.core.seeds import RandomState
from augment.data.selection import require_windows
from augment.data.windows import Windows
from augment.models.base import State
from augment.models.estimator import Estimator
from augment.models.monitoring.timeline import timelines_of
from augment.models.preprocessing import Preprocessor
from augment.models.ranges import Ranges
from augment.models.reasons import LOW_BANDWIDTH
from augment.models.regression.base import MIN_VALUES
from augment.models.regression.degradation import degradation_features, snapshots_of
from augment.models.regression.quantile_forest import fit_quantile_forest, quantiles

COVERAGE = 0.9
QUANTILES = ((1 - COVERAGE) / 2, 0.5, (1 + COVERAGE) / 2)
FOLDS, MOST_SNAPSHOTS = 6, 5000
# As a share of the longest remaining life. It keeps the ratio of two lives finite at the moment of failure.
OFFSET_SHARE = 0.01

log = logging.getLogger("augment")


class RemainingLife(Estimator):
    """Learns from vibration snapshots of machines that ran until they failed: remaining useful life (RUL).

    A quantile regression forest sees condition indicators, and how far each has moved within the machine's own
    history. Lives that are held out in turn decide whether age helps, and widen the interval until it holds 90%.

    Parameters
    ----------
    device : str
        Accepted as by the other estimators. The forest runs on the CPU.
    seed : int
        The same seed gives the same model.
    random_state : RandomState
        scikit-learn's name for the seed. If given, it takes the place of `seed`.

    Examples
    --------
    >>> left = np.tile(np.arange(20.0)[::-1], 3)
    >>> X = np.random.default_rng(0).normal(size=(60, 512)) * (1 + 9 / (1 + left[:, None]))
    >>> lives = Windows(X, value=left, group=np.repeat([1, 2, 3], 20), recording=np.arange(60), time=20 - left)
    >>> estimates = RemainingLife().fit(lives[:40]).predict(lives[40:])
    >>> bool(estimates[0] > estimates[-1])
    True
    """

    file_kind = "remaining-life model"

    def __init__(self, *, device: str = "auto", seed: int = 0, random_state: RandomState = None) -> None:
        self.random_state = random_state
        self.device, self.seed = device, seed

    def fit(self, data: Windows) -> Self:
        """Train on windows from `augment.load(..., remaining_life=True)`."""
        require_windows(data)
        if data.value is None or not np.isfinite(data.value).all():
            raise InputError(
                "every window needs its remaining life; load the snapshots with remaining_life=True"
            )
        data = replace(data, kind="vibration", geometry=None)
        preprocessor, rng = (
            Preprocessor.fit(data, data.X[:: -(-len(data) // 1000)]),
            self._rng(),
        )
        snapshot = snapshots_of(data)
        rows = np.sort(rng.permutation(snapshot.max() + 1)[:MOST_SNAPSHOTS])
        if len(rows) < MIN_VALUES:
            raise InputError(f"there are only {len(rows)} snapshots to learn from; give {MIN_VALUES} or more")
        F = degradation_features(preprocessor, data, snapshot)[rows]
        by_snapshot = pd.DataFrame({"left": data.value, "life": pd.factorize(timelines_of(data))[0]}).groupby(
            snapshot
        )
        left, life = by_snapshot.left.mean().to_numpy()[rows], by_snapshot.life.first().to_numpy()[rows]
        weights, offset = 1 / np.bincount(life)[life], OFFSET_SHARE * left.max()
        columns, widening = F.shape[1] - 1, None
        if life.min() == life.max():
            log.warning(
                "One life cannot show how machines differ, so there is no interval. Give two or more."
            )
        else:
            trials = {
                count: _held_out(F[:, :count], left, life, weights, rng) for count in (columns, columns + 1)
            }
            columns = min(trials, key=lambda count: weights @ np.abs(trials[count][:, 1] - left))
            ratios = np.log(trials[columns] + offset) - np.log(left + offset)[:, None]
            misses = np.maximum(ratios[:, 0], -ratios[:, 2]).clip(0)
            widening = float(np.exp(np.quantile(misses, COVERAGE, weights=weights, method="inverted_cdf")))
        forest = fit_quantile_forest(F[:, :columns], left, weights, rng)
        self.state_: State = {"forest": forest, "columns": columns, "widening": widening, "offset": offset}
        self.preprocessor_, self.ranges_ = preprocessor, Ranges.fit(preprocessor, [data])
        return self

    def predict(self, data: Windows) -> np.ndarray:
        """Each window's median remaining life. It depends on the machine's earlier snapshots, never on later ones."""
        return self.predict_quantiles(data)[:, 1]

    def predict_quantiles(self, data: Windows) -> np.ndarray:
        """For each window, the lower end of the 90% interval, the median, and the upper end."""
        check_is_fitted(self, "preprocessor_")
        require_windows(data)
        state, snapshot = self.state_, snapshots_of(data)
        F = degradation_features(self.preprocessor_, data, snapshot)[:, : state["columns"]]
        widening, found = state["widening"] or np.nan, quantiles(state["forest"], F, QUANTILES)
        found[:, ::2] = (found[:, ::2] + state["offset"]) * [1 / widening, widening] - state["offset"]
        return found.clip(0)[snapshot]

    def reasons(self, data: Windows) -> np.ndarray:
        """Why each window's estimate cannot be trusted, such as `no signal`, or an empty string."""
        check_is_fitted(self, "preprocessor_")
        found = self.ranges_.reasons_for(self.preprocessor_, data)
        return np.where((found == "") & (self.preprocessor_.rate_ratio(data) > 1.1), LOW_BANDWIDTH, found)

    def _learned(self) -> State:
        return {"state": self.state_, "ranges": asdict(self.ranges_)}

    def _restore(self, saved: State) -> None:
        self.state_, self.ranges_ = saved["state"], Ranges(**saved["ranges"])


def _held_out(
    F: np.ndarray, left: np.ndarray, life: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Each snapshot's `QUANTILES`, from a forest that did not see its life."""
    found, fold = np.empty((len(F), len(QUANTILES))), pd.factorize(life)[0] % FOLDS
    for test in (fold == k for k in np.unique(fold)):
        found[test] = quantiles(
            fit_quantile_forest(F[~test], left[~test], weights[~test], rng), F[test], QUANTILES
        )
    return found
