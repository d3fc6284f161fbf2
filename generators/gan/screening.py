"""Keep generated patches that are far from every real one, by TRH, away from the critic (Li et al. 2021)."""

import numpy as np
import torch
from torch import Tensor

from quality.distances import paired_trh

NEIGHBOURS = 2
TIME_WEIGHT = 1.0
# The screen is for wild samples. A tighter one would hide the tails, and the generator would widen them.
REAL_SHARE_PASSED = 0.99
# Early on every sample may be far off, and the critic must still have something to learn from.
ALWAYS_KEPT = 0.5


class Screen:
    """Limits per cluster, from how far its (clusters, n, frames, features) real patches are from each other."""

    def __init__(self, real: Tensor) -> None:
        self.limits = np.quantile(_distances(real, real), REAL_SHARE_PASSED, axis=1, keepdims=True)

    def __call__(self, fake: Tensor, real: Tensor) -> Tensor:
        """Return which of the (clusters, batch) generated patches the critic may see."""
        distances = _distances(fake, real)
        closest = np.sort(distances)[:, int(ALWAYS_KEPT * (distances.shape[1] - 1)), None]
        return torch.from_numpy(distances <= np.maximum(self.limits, closest)).to(fake.device)


def _distances(patches: Tensor, real: Tensor) -> np.ndarray:
    others = torch.stack([real.roll(shift + 1, 1) for shift in range(NEIGHBOURS)], 2)
    frames, references = (values.flatten(0, 1).contiguous().numpy(force=True) for values in (patches, others))
    return paired_trh(frames, references, TIME_WEIGHT).reshape(patches.shape[:2])
