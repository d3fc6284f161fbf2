"""The windows that a diagnoser trains on: bounded in number, and topped up unless they already are."""

import logging
from dataclasses import replace

import numpy as np

from augment.core.progress import Progress
from augment.data.selection import described, labels_of, select_real, stopped_windows
from augment.data.windows import Windows
from augment.generators.clustering import SPEED_TOLERANCE
from augment.pipeline.generation.fitting import MAX_SPEED_RATIO
from augment.pipeline.generation.run import ShortfallError, generate

MOST_PER_CLASS = 1500
REAL_VALUES, ALL_VALUES = 2**24, 2**25
ADDED_PER_CLASS = (50, 300)
TARGET_WINDOWS = 4000

log = logging.getLogger("augment")


def training_set(
    data: Windows,
    target: Windows | None,
    generator: str | None,
    rpm_range: tuple[float, float] | None,
    rng: np.random.Generator,
    progress: Progress,
) -> Windows:
    classes, size = np.unique(labels_of(data)), data.X[0].size
    if data.is_synthetic.any():
        if rpm_range:
            log.warning(
                "--rpm-range has no effect on data that holds synthetic windows; give it to generate."
            )
        log.info("The data holds synthetic windows already, and is used as it is.")
        most = int(np.clip(ALL_VALUES // (len(classes) * size), ADDED_PER_CLASS[0], MOST_PER_CLASS))
        return described(data[_real_first(data, most, rng)])
    real = select_real(data, per_class=MOST_PER_CLASS, values=REAL_VALUES, rng=rng)
    if generator is None:
        return real
    largest = int(np.unique(labels_of(real), return_counts=True)[1].max())
    added = int(np.clip(REAL_VALUES // (len(classes) * size), *ADDED_PER_CLASS))
    try:
        return generate(
            replace(real, cluster=None),
            method=generator,
            cluster=generator == "wgan-gp",
            per_class=largest + added,
            rpm_range=rpm_range or _speeds_of_both(real, target),
            seed=int(rng.integers(2**31)),
            gate=largest > 1,  # With one window a class it has nothing to learn from.
            progress=progress,
        )
    except ShortfallError as short:
        log.warning(f"{short.args[0]}\nTraining goes on with the windows that passed.")
        return short.partial


def bounded(windows: Windows, rng: np.random.Generator) -> Windows:
    most = int(np.clip(REAL_VALUES // windows.X[0].size, 1, TARGET_WINDOWS))
    return windows[np.sort(rng.permutation(len(windows))[:most])]


def _real_first(data: Windows, most: int, rng: np.random.Generator) -> np.ndarray:
    """Rows of at most `most` running windows a class. Real ones may take half, so that scarce faults all stay."""
    y, running, rows = labels_of(data), ~stopped_windows(data), []
    for label in np.unique(y[running]):
        real, made = (
            rng.permutation(np.flatnonzero((y == label) & running & (data.is_synthetic == side)))
            for side in (False, True)
        )
        rows.append(np.r_[real[: max(most // 2, most - len(made))], made][:most])
    return np.concatenate(rows)


def _speeds_of_both(source: Windows, target: Windows | None) -> tuple[float, float] | None:
    """The range from the source's speeds to the target's, as far as a change of speed can reach."""
    if (
        target is None
        or source.kind != "vibration"
        or not ((source.speeds > 0).all() and (target.speeds > 0).any())
    ):
        return None
    slowest, fastest, speeds = source.speeds.min(), source.speeds.max(), target.speeds[target.speeds > 0]
    reached = np.clip(speeds, fastest / MAX_SPEED_RATIO, slowest * MAX_SPEED_RATIO)
    low, high = min(slowest, reached.min()), max(fastest, reached.max())
    # Aiming at a single speed would vary it less than the default does.
    return (low, high) if high > (1 + SPEED_TOLERANCE) * low else None
