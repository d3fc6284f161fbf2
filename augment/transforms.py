"""Random changes to batches shaped (n, channels, length), as numpy arrays or torch tensors on any device.

>>> import numpy as np
>>> vary = Compose(TimeWarp(), Noise(min_snr_db=10, probability=0.5))
>>> vary(np.ones((8, 2, 100)), seed=0).shape
(8, 2, 100)

`vary.module()` is an `nn.Module`. These are not vetted; `generate` and `AugmentedDataset` vet theirs.
"""

from augment.generators.transforms.amplitude import Drift, MagnitudeWarp, Noise, Scaling
from augment.generators.transforms.base import Compose
from augment.generators.transforms.gramian import GramianAngularField
from augment.generators.transforms.process import OperatingPoint, Severity
from augment.generators.transforms.speed import SpeedChange
from augment.generators.transforms.timing import Shift, Stretch, TickEditing, TimeWarp, WindowWarp
from augment.generators.transforms.vibration import Background, PathChange, PhaseShift, Retuning

__all__ = [
    "Background",
    "Compose",
    "Drift",
    "GramianAngularField",
    "MagnitudeWarp",
    "Noise",
    "OperatingPoint",
    "PathChange",
    "PhaseShift",
    "Retuning",
    "Scaling",
    "Severity",
    "Shift",
    "SpeedChange",
    "Stretch",
    "TickEditing",
    "TimeWarp",
    "WindowWarp",
]
