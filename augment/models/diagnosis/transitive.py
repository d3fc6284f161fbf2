"""Transitive transfer, after Tan et al. 2015: reach a distant target through domains that lie between."""

import logging
from collections.abc import Callable, Sequence

import numpy as np

from augment.core.errors import InputError
from augment.data.windows import Windows
from augment.models.diagnosis.weighting import WEIGHT
from augment.pipeline.generation.merging import appended

# The surest part of each class is carried, so that no class is lost, but no window that is likelier wrong than right.
CARRIED_SHARE, LEAST_PROBABILITY = 0.7, 0.5

# From labelled windows and a target, to the target's labels and how probable each is.
Labeller = Callable[[Windows, Windows], tuple[np.ndarray, np.ndarray]]

log = logging.getLogger("augment")


def carried_through(source: Windows, intermediates: Sequence[Windows], label: Labeller) -> Windows:
    """The source, and the confidently pseudo-labelled windows of each intermediate domain in turn."""
    for number, domain in enumerate(intermediates, 1):
        if difference := source.mismatch(domain):
            raise InputError(
                f"target {number} does not fit the data, as {difference}; record and cut them alike"
            )
    for number, domain in enumerate(intermediates, 1):
        y, probability = label(source, domain)
        least = {k: np.quantile(probability[y == k], 1 - CARRIED_SHARE) for k in np.unique(y)}
        sure = probability >= np.maximum([least[k] for k in y], LEAST_PROBABILITY)
        log.info(
            f"Target {number}: {sure.sum():,} of {len(y):,} windows are carried forward with their pseudo-labels."
        )
        weights = {WEIGHT: np.full(sure.sum(), source.meta[WEIGHT].mean())} if WEIGHT in source.meta else {}
        if sure.any():
            source = appended(source, Windows(domain.X[sure], y[sure], rpm=domain.speeds[sure], meta=weights))
    return source
