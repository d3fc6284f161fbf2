"""Transforms beside tsaug, the gate, and the dataset wrapper, on simulated windows of 1,024 points.

pip install tsaug
python benchmarks/throughput.py
"""

import time

import numpy as np
import tsaug
from timing import best_seconds, heading, row
from torch.utils.data import DataLoader

import augment
from augment.transforms import Drift, Noise, TimeWarp

rng = np.random.default_rng(0)


def ringing(count, classes):
    """Noise that rings at another frequency in each class."""
    y = np.arange(count) % classes
    gain = 0.05 + np.exp(-np.square((np.arange(513) - 40 * (y[:, None] + 1)) / 20))
    return augment.Windows(
        np.fft.irfft(gain * np.fft.rfft(rng.standard_normal((count, 1024)))).astype(np.float32),
        y,
        rate=12_000,
    )


heading("Transform", "Windows", "Ours, ms", "tsaug, ms", "Times faster")
for count in (64, 4096):
    X = ringing(count, 1).X
    for ours, theirs in (
        (TimeWarp(), tsaug.TimeWarp()),
        (Noise(), tsaug.AddNoise()),
        (Drift(), tsaug.Drift()),
    ):
        mine, its = (
            1e3 * best_seconds(lambda call=call, X=X: call(X[:, 0])) for call in (ours, theirs.augment)
        )
        row(type(ours).__name__, count, mine, its, its / mine)

print()
heading("Classes, with 100 real windows in all", "Candidates", "Seconds")
for classes, count in ((10, 10_000), (1, 10_000), (1, 100_000)):
    real, candidates = ringing(100, classes), ringing(count, classes)
    start = time.perf_counter()
    augment.quality_report(real, candidates)
    row(classes, count, time.perf_counter() - start)

print()
heading("Wrapper, 100 real and 9,900 synthetic", "Workers", "Windows a second")
dataset = augment.AugmentedDataset(ringing(100, 10), per_class=1000)
for name, workers in (
    ("First epoch, from the pool", 0),
    ("Later epoch, with renewal", 0),
    ("Later epoch, with renewal", 2),
):
    start = time.perf_counter()
    served = sum(len(labels) for _, labels in DataLoader(dataset, 64, shuffle=True, num_workers=workers))
    row(name, workers, round(served / (time.perf_counter() - start)))
