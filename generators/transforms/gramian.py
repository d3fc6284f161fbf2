"""Gramian angular fields (Wang and Oates 2015): each channel as an image, for networks that are made for images."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from array_api_compat import array_namespace

from augment.core.errors import InputError
from augment.core.registry import require_choice
from augment.generators.transforms.base import as_batch
from augment.signal.arrays import Array, like

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True, kw_only=True)
class GramianAngularField:
    """From (n, channels, length) windows to (n, channels, size, size) images. Nothing in it is random.

    Each channel of each window is averaged down to `size` points, and scaled from 0 to 1. So its level and its RMS
    are lost, and so is anything quicker than a point: give vibration as an envelope or a spectrum.

    Parameters
    ----------
    size : int
        The side of an image. Shorter windows keep their own length.
    field : str
        `summation` is the cosine of the sum of two points' angles, and `difference` the sine of their difference.

    Examples
    --------
    >>> GramianAngularField(size=2)([[0, 0, 5, 5]]).tolist()
    [[[[-1.0, 0.0], [0.0, 1.0]]]]
    """

    size: int = 64
    field: str = "summation"

    def __post_init__(self) -> None:
        require_choice(self.field, ("summation", "difference"), "field")
        if self.size < 1:
            raise InputError(f"size must be 1 or more, not {self.size}")

    def __call__(self, X: Array) -> Array:
        X = as_batch(X)
        xp, length = array_namespace(X), X.shape[-1]
        size = min(self.size, length)
        runs = np.arange(length)[:, None] * size // length == np.arange(size)
        # Less its first sample, a constant channel stays exactly constant.
        points = (X - X[..., :1]) @ like(runs / runs.sum(0), X)
        points = points - xp.min(points, axis=-1, keepdims=True)
        span = xp.max(points, axis=-1, keepdims=True)
        return field_of(points / xp.where(span > 0, span, 1.0), difference=self.field == "difference")

    def module(self) -> nn.Module:
        """A layer that applies this in training and in evaluation alike."""
        from augment.generators.transforms.layer import FixedLayer

        return FixedLayer(self)


def field_of(cosines: Array, *, difference: bool = False) -> Array:
    """The images of series that lie from 0 to 1."""
    xp = array_namespace(cosines)
    # At 1 the slope of the root is infinite, which would spoil a gradient.
    squared = 1 - cosines**2
    sines = xp.where(squared > 0, xp.sqrt(xp.where(squared > 0, squared, 1.0)), 0.0)
    if difference:
        return sines[..., None] * cosines[..., None, :] - cosines[..., None] * sines[..., None, :]
    return cosines[..., None] * cosines[..., None, :] - sines[..., None] * sines[..., None, :]


def series_of(fields: np.ndarray) -> np.ndarray:
    """The series, from the diagonal of a summation field."""
    return np.sqrt((1 + np.diagonal(fields, axis1=-2, axis2=-1).clip(-1, 1)) / 2)
