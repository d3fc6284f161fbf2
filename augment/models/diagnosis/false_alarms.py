"""Hold a diagnoser's false alarms to a share, by the prior odds of its healthy class."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import softmax

from augment.core.errors import InputError
from augment.data.windows import Windows
from augment.models.diagnosis.base import Labelled, Method, Task
from augment.models.diagnosis.held_out import HeldOut
from augment.models.diagnosis.methods import diagnoser_named

FALSE_ALARMS = 0.05


def healthy_bias(scores: np.ndarray, healthy: int | None, share: float) -> float:
    """What to add to the healthy class's log odds, so that at most `share` of these held-out healthy windows alarm."""
    if healthy is None or not len(scores):
        return 0.0
    margins = np.delete(scores, healthy, 1).max(1) - scores[:, healthy]
    return max(float(np.quantile(margins, 1 - share, method="higher")) + 1e-6, 0.0)


class WithFalseAlarmLimit(Method):
    """Any method, trained without a third of the healthy windows, which then set the odds of the healthy class."""

    @cached_property
    def inner(self) -> Method:
        return self.part(diagnoser_named(self.name), self.name, self.state)

    def fit(self, task: Task) -> None:
        assert task.false_alarms
        (windows, y), held_out = task.source, HeldOut.of([task.source])
        held = (y == self.healthy) & (held_out.fold == 0) & held_out.testable
        if not (tested := held & held_out.real).any():
            raise InputError(
                "--false-alarms needs a few real healthy windows; add some, or see --healthy-label"
            )
        method = self.part(diagnoser_named(self.name), self.name)
        method.fit(replace(task, source=Labelled(windows[~held], y[~held])))
        bias = healthy_bias(_log(method.predict(windows[tested])), self.healthy, task.false_alarms)
        self.state |= method.state | {"healthy_bias": bias}

    def predict(self, windows: Windows) -> np.ndarray:
        scores = _log(self.inner.predict(windows))
        scores[:, self.healthy] += self.state["healthy_bias"]
        return softmax(scores, axis=1)


def _log(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities + 1e-12)
