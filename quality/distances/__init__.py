"""Distances between windows shaped (n, channels, length), or (n, length) for one channel."""

from augment.quality.distances.hausdorff import trh
from augment.quality.distances.kolmogorov import ks
from augment.quality.distances.mean_discrepancy import mmd
from augment.quality.distances.warping import dtw

__all__ = ["dtw", "ks", "mmd", "trh"]
