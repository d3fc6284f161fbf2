"""The windows that a detector learns from: which are healthy, which are faults, and synthetic ones of either."""

import logging
from dataclasses import replace

import numpy as np

from augment.core.errors import InputError
from augment.data.selection import healthy_label_of, labels_of, select_real
from augment.data.windows import Windows
from augment.generators.methods import CLUSTER_METHOD

MOST_WINDOWS, MOST_VALUES = 5000, 2**23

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
