"""All-pairs DTW, TRH and K-S beside the fastest peers, in microseconds a pair.

Every library may use all cores where it has an option for that. Slow peers are timed on fewer pairs.
"""

import numpy as np
from aeon.distances import dtw_pairwise_distance
from dtaidistance import dtw as dtai
from dtaidistance import dtw_ndim
from scipy.signal import lfilter
from scipy.spatial.distance import directed_hausdorff
from scipy.stats import ks_2samp
from timing import best_seconds, heading, row
from tslearn.metrics import cdist_dtw

from augment import metrics

CASES = [(1, 1024, 51, 16), (8, 60, 6, 128), (52, 20, 2, 128)]  # channels, length, band, windows for peers
WINDOWS = 256


def frames(X):
    return np.ascontiguousarray(X.swapaxes(1, 2), float)


def dtaidistance(A, B, band):
    series, block = frames(np.concatenate([A, B])), ((0, len(A)), (len(A), len(A) + len(B)))
    if A.shape[1] == 1:
        return dtai.distance_matrix_fast(series[..., 0].copy(), window=band + 1, block=block, compact=True)
    return dtw_ndim.distance_matrix_fast(series, window=band + 1, block=block, compact=True)


def scipy_hausdorff(A, B):
    """Time is a further coordinate, which is the nearest that scipy gets to TRH."""
    time = np.arange(A.shape[-1])[:, None] / A.shape[-1]
    first, second = ([np.hstack([x, time]) for x in frames(X)] for X in (A, B))
    return [max(directed_hausdorff(a, b)[0], directed_hausdorff(b, a)[0]) for a in first for b in second]


def contests(band):
    return {
        "DTW": (
            lambda A, B: metrics.dtw(A, B, band=band),
            {
                "aeon": lambda A, B: dtw_pairwise_distance(A, B, window=band / A.shape[-1], n_jobs=-1),
                "dtaidistance": lambda A, B: dtaidistance(A, B, band),
                "tslearn": lambda A, B: cdist_dtw(frames(A), frames(B), sakoe_chiba_radius=band),
            },
        ),
        "TRH": (metrics.trh, {"scipy": scipy_hausdorff}),
        "K-S": (
            metrics.ks,
            {"scipy": lambda A, B: ks_2samp(A[:, None], B[None], axis=-1, method="asymp")},
        ),
    }


def microseconds(distance, A, B, pairs):
    return 1e6 * best_seconds(lambda: distance(A, B), budget=0.5) / pairs


def main():
    heading("Distance", "Channels x length", "Ours, µs", "Fastest peer", "Its µs", "Times faster")
    for channels, length, band, few in CASES:
        noise = np.random.default_rng(0).standard_normal((2, WINDOWS, channels, length))
        A, B = lfilter([1], [1, -0.7], noise).astype(np.float32)
        for name, (ours, peers) in contests(band).items():
            mine, count = microseconds(ours, A, B, WINDOWS**2), few if name == "DTW" else 16
            theirs = {
                peer: microseconds(call, A[:count], B[:count], count**2) for peer, call in peers.items()
            }
            fastest = min(theirs, key=theirs.get)
            row(name, f"{channels} x {length}", mine, fastest, theirs[fastest], round(theirs[fastest] / mine))
