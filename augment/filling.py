"""Generate and vet one class's windows until it has enough."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from augment.evidence import fingerprint
from augment.fitting import FittedGenerator
from generators.base import Samples
from quality.context import Label
from quality.gate.gate import SET_SAMPLE

# Give up on a class once this many were drawn for each that passed.
MOST_DRAWS_PER_WINDOW = 20
FREE_DRAWS = 200
# Enough for the verdict on the set to mean something, when only a few windows are wanted.
MIN_BATCH = 24
BATCH_VALUES = 2**20


@dataclass
class Filling:
    """What happened to one class. `batches` describe the kept windows, without their samples."""

    generated: int = 0
    kept: int = 0
    refused: Counter[str] = field(default_factory=Counter)
    batches: list[Samples] = field(default_factory=list)


def fill_class(
    fitted: FittedGenerator,
    label: Label,
    slots: np.ndarray,
    rng: np.random.Generator,
    on_kept: Callable[[int], None],
) -> Filling:
    """Write windows that pass the gate to the start of `slots`, until it is full or too few pass."""
    filling, seen, speeds = Filling(), set[bytes](), np.empty(len(slots))
    largest = max(BATCH_VALUES // slots[0].size, MIN_BATCH)
    while filling.kept < len(slots) and filling.generated < FREE_DRAWS + MOST_DRAWS_PER_WINDOW * filling.kept:
        missing = len(slots) - filling.kept
        expected = 1.1 * missing * (filling.generated + 1) / (filling.kept + 1)
        batch = fitted.generator.sample({label: int(np.clip(expected, MIN_BATCH, largest))}, rng)
        X = batch.X.astype(slots.dtype)
        reason = fitted.gate.vet(X, batch.y, batch.rpm).reason
        for row in np.flatnonzero(reason == ""):
            mark = fingerprint(X[row])
            reason[row] = "repeat" if mark in seen else ""
            seen.add(mark)

        passed = np.flatnonzero(reason == "")
        if len(passed):
            # The class is judged as it would stand with this batch in it.
            sample = rng.permutation(filling.kept + len(passed))[:SET_SAMPLE] - filling.kept
            old, new = sample[sample < 0] + filling.kept, passed[sample[sample >= 0]]
            whole, rpm = np.concatenate([slots[old], X[new]]), np.concatenate([speeds[old], batch.rpm[new]])
            reason[passed] = fitted.gate.vet_set(whole, label, rpm).reason

        kept = np.flatnonzero(reason == "")[:missing]
        # Spares drawn after the last one needed are not counted, so that the figures add up.
        counted = reason[: kept[-1] + 1] if len(kept) == missing else reason
        place = slice(filling.kept, filling.kept + len(kept))
        slots[place], speeds[place] = X[kept], batch.rpm[kept]
        filling.generated += len(counted)
        filling.kept += len(kept)
        filling.refused.update(counted[counted != ""].tolist())
        filling.batches.append(replace(batch, X=np.empty((len(X), 0))).take(kept))
        on_kept(len(kept))
    return filling
