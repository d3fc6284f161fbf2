"""DTW barycentre averaging (Petitjean et al. 2011), through tslearn."""

import warnings

import numpy as np

ROUNDS = 3


def barycentre(X: np.ndarray, weights: np.ndarray, band: int) -> np.ndarray:
    """The (channels, length) weighted average of windows, on the timing of the one that weighs most."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "h5py not installed")
        from tslearn.barycenters import (
            dtw_barycenter_averaging,
        )  # Slow to import, and most runs do without it.

    series = X.swapaxes(1, 2).astype(np.float64)
    constraint = {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": band}
    return dtw_barycenter_averaging(
        series,
        init_barycenter=series[weights.argmax()],
        max_iter=ROUNDS,
        weights=weights,
        metric_params=constraint,
    ).T
