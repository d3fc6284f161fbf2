"""Hold a diagnoser's false alarms to a share, by the prior odds of its healthy class."""

import numpy as np

FALSE_ALARMS = 0.05


def healthy_bias(scores: np.ndarray, healthy: int | None, share: float) -> float:
    """What to add to the healthy class's log odds, so that at most `share` of these held-out healthy windows alarm."""
    if healthy is None or not len(scores):
        return 0.0
    margins = np.delete(scores, healthy, 1).max(1) - scores[:, healthy]
    return max(float(np.quantile(margins, 1 - share, method="higher")) + 1e-6, 0.0)
