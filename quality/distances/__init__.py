"""Distances between windows shaped (n, channels, length), or (n, length) for one channel."""

from quality.distances.hausdorff import trh
from quality.distances.kolmogorov import ks
from quality.distances.mean_discrepancy import mmd
from quality.distances.warping import dtw

__all__ = ["dtw", "ks", "mmd", "trh"]
