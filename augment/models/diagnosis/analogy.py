"""Structural analogy, after Wang and Yang 2011: pair the channels of two machines that share no names or units."""

import logging
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from augment.core.errors import InputError
from augment.data.selection import labels_of
from augment.data.storage import batches, copy_rows, frozen
from augment.data.windows import Windows
from augment.signal.arrays import dc_and_ac, rms, to_unit_rms
from augment.signal.spectra import centred, log_spectrum, nonzero, pooled

WINDOWS_PER_CLASS, MOST_VALUES, BANDS, POINTS = 256, 2**23, 4, 8
PAIRING_ROUNDS, CALIBRATION_ROUNDS = 30, 4

Sets = list[np.ndarray]  # Real windows of each class that both machines have.

log = logging.getLogger("augment")


class Structure(NamedTuple):
    """What a machine's channels show, apart from their units."""

    profiles: np.ndarray  # (channels, k): how each depends on the labels, and on time
    kernel: np.ndarray  # (channels, channels): how they depend on each other

    @classmethod
    def of(cls, sets: Sets) -> Self:
        moves = [dc_and_ac(X)[1] for X in sets]
        levels = np.array([X.mean((0, 2)) for X in sets])
        spreads = np.array([np.sqrt(np.median(np.square(ac).mean(-1), 0)) for ac in moves])
        usual = nonzero(_size(levels, spreads))
        # A few windows show a class's level only as well as their own levels agree.
        scatter = np.hypot(usual, np.median([X.mean(-1).std(0) for X in sets], 0))
        by_label = np.arcsinh((levels - np.median(levels, 0)) / scatter), np.log(spreads / usual + 0.1)
        unit = [to_unit_rms(ac) for ac in moves]
        colour = np.mean([centred(log_spectrum(X, BANDS)).mean(0) for X in unit], 0)
        trajectory = np.mean([pooled(X, POINTS).mean(0) for X in unit], 0)
        profiles = np.hstack([*(own.T / len(sets) ** 0.5 for own in by_label), colour / 2, trajectory])
        kernel = np.mean([(X @ X.mT).mean(0) / X.shape[-1] for X in unit], 0)
        return cls(profiles, kernel - np.diag(np.diag(kernel)))


def paired(source: Structure, target: Structure) -> tuple[np.ndarray, np.ndarray]:
    """The target's channels and their analogues in the source, by kernelised sorting (Quadrianto et al. 2008).

    It maximises the HSIC between the two kernels, plus the likeness of the profiles, by assignment in turn.
    """
    likeness = -cdist(target.profiles, source.profiles, "sqeuclidean") / 2
    pairs = np.zeros_like(likeness)
    # Each assignment only moves the pairs part of the way, or two of them would alternate for ever.
    for done in range(PAIRING_ROUNDS):
        rows, columns = linear_sum_assignment(likeness + target.kernel @ pairs @ source.kernel, maximize=True)
        pairs *= done / (done + 1)
        pairs[rows, columns] += 1 / (done + 1)
    return linear_sum_assignment(pairs, maximize=True)


def calibration(source: Sets, target: Sets) -> tuple[np.ndarray, np.ndarray]:
    """The gains and offsets from the source's channels to the target's, which are in the same order.

    A few windows may all come from some operating states. So each is compared with the nearest source window of its
    class, which is found by shape alone at first, and then also by its level in the units so far.
    """
    (our_y, levels, spreads, shapes), (y, own_levels, own_spreads, own_shapes) = map(
        _described, (source, target)
    )
    by_shape = np.where(y[:, None] == our_y, cdist(own_shapes, shapes, "sqeuclidean") / POINTS, np.inf)
    origin, by_level = np.median(levels, 0), np.zeros_like(by_shape)
    unit = nonzero(np.hypot(np.median(spreads, 0), np.median([X.mean(-1).std(0) for X in source], 0)))
    for _ in range(CALIBRATION_ROUNDS):
        nearest = (by_shape + by_level).argmin(1)
        ours, theirs = _size(levels[nearest], spreads[nearest]), _size(own_levels, own_spreads)
        gains = np.where(ours * theirs > 0, theirs / nonzero(ours), 1)
        offsets = np.median(own_levels - gains * levels[nearest], 0)
        seen = (np.arcsinh((own - origin) / unit) for own in ((own_levels - offsets) / gains, levels))
        by_level = cdist(*seen, "sqeuclidean")
    return gains, offsets


def as_the_targets(
    source: Windows, target: Windows, rng: np.random.Generator
) -> tuple[Windows, dict[str, str]]:
    """The source in the channels and units of the labelled target, and each target channel's analogue by name."""
    classes = np.intersect1d(*(labels_of(own)[~own.is_synthetic].astype(str) for own in (source, target)))
    if len(classes) < 2:
        raise InputError(
            "analogy needs real windows of two classes or more on both machines; label them alike"
        )
    if source.X.shape[-1] != target.X.shape[-1]:
        raise InputError("analogy needs windows of one length on both machines; record and cut them alike")
    ours, theirs = _sets(source, classes), _sets(target, classes)
    rows, columns = paired(Structure.of(ours), Structure.of(theirs))
    gains, offsets = calibration([X[:, columns] for X in ours], [X[:, rows] for X in theirs])
    # A channel that the source lacks gets target windows at random, which say nothing of the class.
    X = copy_rows(target.X, rng.integers(len(target), size=len(source)))
    for batch in batches(source.X):
        X[batch, rows] = source.X[batch, columns] * gains[:, None] + offsets[:, None]
    pairs = {target.channel_names[row]: source.channel_names[k] for row, k in zip(rows, columns, strict=True)}
    lines = (
        f"\n  {name} = {gain:.3g} x {own} {offset:+.3g}"
        for (name, own), gain, offset in zip(pairs.items(), gains, offsets, strict=True)
    )
    log.info("The target's channels, in terms of the source's:" + "".join(lines))
    if unpaired := [name for name in target.channel_names if name not in pairs]:
        log.info(f"The source has no analogue of {', '.join(unpaired)}.")
    return replace(source, X=frozen(X), channels=target.channels, units=target.units), pairs


def _sets(data: Windows, classes: np.ndarray) -> Sets:
    most = int(np.clip(MOST_VALUES // (len(classes) * data.X[0].size), 1, WINDOWS_PER_CLASS))
    real = (np.flatnonzero((labels_of(data).astype(str) == k) & ~data.is_synthetic) for k in classes)
    return [data.X[rows[:: -(-len(rows) // most)]].astype(np.float64) for rows in real]


def _described(sets: Sets) -> tuple[np.ndarray, ...]:
    """Each window's class, its channels' levels and spreads, and its shape."""
    level, ac = dc_and_ac(np.concatenate(sets))
    shapes = pooled(to_unit_rms(ac), POINTS).reshape(len(ac), -1)
    return np.arange(len(sets)).repeat([*map(len, sets)]), level[..., 0], rms(ac)[..., 0], shapes


def _size(levels: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """How much each channel moves within windows or, if it holds still there, between them."""
    return np.where(np.median(spreads, 0) > 0, np.median(spreads, 0), np.ptp(levels, axis=0))
