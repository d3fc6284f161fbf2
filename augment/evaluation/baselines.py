"""Strong baselines for class imbalance: what a practitioner would try first, on the real windows alone."""

import numpy as np
from imblearn.ensemble import BalancedRandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from augment.data.storage import batches
from augment.data.windows import Windows
from augment.signal.indicators import condition_indicators
from augment.signal.spectra import channel_spread, nonzero

CLASS_WEIGHTS, BALANCED_FOREST = STRONG_BASELINES = "class weights", "balanced forest"
TREES = 300


def predict_with_baseline(name: str, train: Windows, test: Windows, seed: int) -> np.ndarray:
    """Classify condition indicators. All windows share the training set's scale, so their level counts."""
    origin, unit = train.X.mean((0, 2), dtype=np.float64)[:, None], nonzero(channel_spread(train.X))

    def features(X: np.ndarray) -> np.ndarray:
        parts = [condition_indicators((X[batch] - origin) / unit, str(train.kind)) for batch in batches(X)]
        return np.concatenate(parts).reshape(len(X), -1)

    if name == BALANCED_FOREST:
        model = BalancedRandomForestClassifier(TREES, random_state=seed)
    else:
        model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=2000))
    return model.fit(features(train.X), train.y).predict(features(test.X))
