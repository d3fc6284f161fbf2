"""What the methods of diagnosis, detection and regression all take and keep."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from augment.core.progress import Progress, silent

State = dict[str, Any]  # Arrays and plain values, nested at will. It is all that is saved of a method.


@dataclass(frozen=True, kw_only=True)
class BaseTask:
    rng: np.random.Generator
    steps: int | None = None
    progress: Progress = silent


@dataclass(kw_only=True)
class BaseMethod:
    device: str = "cpu"
    state: State = field(default_factory=dict)
