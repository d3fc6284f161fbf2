"""What every transform shares. Drawing its parameters is separate from applying them."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from array_api_compat import array_namespace, is_torch_array

from augment.core.errors import InputError
from augment.core.parallel import in_threads
from augment.signal.arrays import Array, like

if TYPE_CHECKING:
    from torch import nn

BLOCK_VALUES = 2**17

Shape = tuple[int, int, int]
Parameters = dict[str, np.ndarray]


class Changed(NamedTuple):
    """Windows, and each of their one-number parameters, which is NaN where a transform did not apply."""

    X: Array
    changes: Parameters


class Step(ABC):
    """One transform, or several in turn."""

    @abstractmethod
    def change(self, X: Array, rng: np.random.Generator) -> Changed:
        """Transform floating (n, channels, length) windows."""

    def __call__(self, X: Array, seed: int | np.random.Generator | None = None) -> Array:
        """Return a transformed copy of (n, channels, length) or (n, length) windows."""
        X = X if is_torch_array(X) else np.asarray(X)
        xp, made = array_namespace(X), self._in_blocks(as_batch(X), np.random.default_rng(seed))
        dtype = X.dtype if xp.isdtype(X.dtype, "real floating") else made.dtype
        return xp.astype(xp.reshape(made, X.shape), dtype, copy=False)

    def _in_blocks(self, X: Array, rng: np.random.Generator) -> Array:
        """numpy is far quicker within the cache, and uses one core. torch sees to both itself."""
        size = max(BLOCK_VALUES // max(math.prod(X.shape[1:]), 1), 1)
        if is_torch_array(X) or len(X) <= size:
            return self.change(X, rng).X
        made, starts = np.empty_like(X), range(0, len(X), size)

        def fill(block: tuple[int, np.random.Generator]) -> None:
            rows = slice(block[0], block[0] + size)
            made[rows] = self.change(X[rows], block[1]).X

        in_threads(fill, zip(starts, rng.spawn(len(starts)), strict=True))
        return made

    def module(self) -> nn.Module:
        """A layer that applies this in training mode only, seeded from torch's own random state."""
        from augment.generators.transforms.layer import TransformLayer

        return TransformLayer(self)


@dataclass(frozen=True, kw_only=True)
class Transform(Step):
    """Subclasses write `draw` and `apply`. Each window is changed with this `probability`."""

    probability: float = 1.0

    @abstractmethod
    def draw(self, shape: Shape, rng: np.random.Generator) -> Parameters:
        """Random parameters for a batch. Those with one number a window are recorded, under their names."""

    @abstractmethod
    def apply(self, X: Array, drawn: dict[str, Array]) -> Array:
        """A pure function of the windows and the parameters, which are arrays of the same kind."""

    def change(self, X: Array, rng: np.random.Generator) -> Changed:
        drawn = self.draw(X.shape, rng)
        made = self.apply(X, {name: like(values, X) for name, values in drawn.items()})
        chosen = rng.random(X.shape[0]) < self.probability
        if not chosen.all():
            made = array_namespace(X).where(like(chosen, X)[:, None, None], made, X)
        return Changed(made, {name: np.where(chosen, v, np.nan) for name, v in drawn.items() if v.ndim == 1})


class Compose(Step):
    """Apply transforms in turn.

    Parameters
    ----------
    steps : Step
        The transforms, in order.

    Examples
    --------
    >>> from augment.transforms import Noise, TimeWarp
    >>> X = np.random.default_rng(0).normal(size=(8, 1, 256))
    >>> Compose(TimeWarp(), Noise())(X, seed=0).shape
    (8, 1, 256)
    """

    def __init__(self, *steps: Step) -> None:
        if others := [type(step).__name__ for step in steps if not isinstance(step, Step)]:
            raise InputError(
                f"Compose takes transforms from windows to windows; apply {others[0]} to its result"
            )
        self.steps = steps

    def change(self, X: Array, rng: np.random.Generator) -> Changed:
        changes: Parameters = {}
        for step in self.steps:
            X, own = step.change(X, rng)
            changes |= own
        return Changed(X, changes)


def as_batch(X: Array) -> Array:
    """A user's windows as (n, channels, length), in single precision unless they have double."""
    X = X if is_torch_array(X) else np.asarray(X)
    if X.ndim not in (2, 3):
        raise InputError(
            f"expected windows shaped (n, channels, length) or (n, length), not {tuple(X.shape)}"
        )
    xp = array_namespace(X)
    X = xp.astype(X, X.dtype if X.dtype == xp.float64 else xp.float32, copy=False)
    return X[:, None] if X.ndim == 2 else X


def log_uniform(low: float, high: float, count: int, rng: np.random.Generator) -> np.ndarray:
    """Ratios that are as likely to be halved as doubled."""
    if not 0 < low <= high:
        raise InputError(f"a range of ratios must be above 0 and in order, not {low} to {high}")
    return np.exp(rng.uniform(np.log(low), np.log(high), count))
