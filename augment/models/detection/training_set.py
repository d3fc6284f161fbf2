"""The windows that a detector learns from: which are healthy, which are faults, and synthetic ones of either."""

import logging
from dataclasses import replace

import numpy as np

from augment.core.errors import InputError
from augment.data.selection import healthy_label_of, labels_of, select_real
from augment.data.windows import Windows
from augment.generators.methods import CLUSTER_METHOD
from augment.models.segments import joined, segment_length, steady_rows, unbroken_runs

MOST_WINDOWS, MOST_VALUES = 5000, 2**23
# Segments are worth a threshold of their own if there are this many, each of this many windows.
LEAST_SEGMENTS, LEAST_WINDOWS = 40, 3

log = logging.getLogger("augment")


def healthy_and_faults(data: Windows) -> tuple[Windows, Windows | None]:
    """Windows without labels are all taken to be healthy."""
    if data.y is None:
        return replace(data, y=np.full(len(data), "healthy"), healthy=None), None
    label = healthy_label_of(data)
    if label is None:
        raise InputError(
            f"none of the classes {', '.join(map(str, np.unique(data.y)[:8]))} is called normal or healthy; "
            "name the healthy one with --healthy-label"
        )
    healthy = data.y == label
    return data[healthy], None if healthy.all() else replace(data, healthy=None)[~healthy]


def real_sample(data: Windows, rng: np.random.Generator) -> Windows:
    """A bounded number of the real, running and distinct windows, in the order in which they were given."""
    if data.is_synthetic.any():
        log.warning("Synthetic windows are left out, as they would leak into the threshold; see --generator.")
    numbered = replace(data, meta={"row": np.arange(len(data))}, cluster=None)
    real = select_real(numbered, per_class=MOST_WINDOWS, values=MOST_VALUES, rng=rng)
    return real[np.argsort(real.meta["row"])]


def healthy_segments(healthy: Windows, rng: np.random.Generator) -> Windows | None:
    """The longest segments of which the healthy recordings hold enough, if any."""
    length = healthy.X.shape[-1]
    spans = np.array([length + (len(run) - 1) * hop for run, hop in unbroken_runs(healthy)], int)
    count = segment_length(healthy) // length
    while count >= LEAST_WINDOWS and (spans // (count * length)).sum() < LEAST_SEGMENTS:
        count -= 1
    while count >= LEAST_WINDOWS:
        rows = next(steady_rows(healthy, count * length, (count - 1) * length + 1), np.empty(0, int))
        if len(rows) >= LEAST_SEGMENTS:
            most = max(MOST_VALUES // (count * healthy.X[0].size), LEAST_SEGMENTS)
            return joined(healthy, rows[np.sort(rng.permutation(len(rows))[:most])])
        count //= 2  # Too few were steady for so long.
    return None


def topped_up(
    real: Windows, generator: str, count: int, device: str, steps: int | None, rng: np.random.Generator
) -> Windows:
    """The windows with about `count` more. The gate would refuse the rare ones, which are wanted here."""
    from augment.pipeline.generation.run import generate

    sizes = np.unique(labels_of(real), return_counts=True)[1]
    return generate(
        real,
        method=generator,
        cluster=generator == CLUSTER_METHOD,
        per_class=int(sizes.max()) + -(-count // len(sizes)),
        gate=False,
        steps=steps,
        device=device,
        seed=int(rng.integers(2**31)),
    )
