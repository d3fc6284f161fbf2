"""Generate and vet windows until each class has enough."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate

import numpy as np

from augment.evidence import fingerprint
from augment.fitting import FittedGenerator
from augment.storage import copy_rows
from generators.base import Conditions
from generators.samples import Samples
from quality.compiled import in_threads
from quality.context import Label
from quality.gate import Gate
from quality.gate.checks import MEANINGS
from quality.gate.gate import SET_SAMPLE
from quality.progress import Progress, silent

# Give up on a class once this many were drawn for each that passed.
MOST_DRAWS_PER_WINDOW = 20
FREE_DRAWS = 200
# Enough for the verdict on the set to mean something, when only a few windows are wanted.
MIN_BATCH = 24
BATCH_VALUES = 2**18


@dataclass
class Filling:
    """What happened to one class. `batches` describe the kept windows, without their samples."""

    wanted: int
    generated: int = 0
    kept: int = 0
    refused: Counter[str] = field(default_factory=Counter)
    batches: list[Samples] = field(default_factory=list)


def fill_classes(
    X: np.ndarray,
    fitted: FittedGenerator,
    wanted: Mapping[Label, int],
    conditions: Conditions,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> dict[Label, Filling]:
    """Fill the classes side by side, each from its own seed, and leave their windows at the start of X."""
    starts = dict(zip(wanted, accumulate(wanted.values(), initial=0), strict=False))
    rngs, done = dict(zip(wanted, rng.spawn(len(wanted)), strict=True)), list[int]()

    def on_kept(count: int) -> None:
        done.append(count)
        progress("Generating and vetting", sum(done), len(X))

    def fill(label: Label) -> Filling:
        if not wanted[label] or label not in fitted.generator.y.tolist():
            return Filling(wanted[label])
        return _fill_class(
            fitted, label, X[starts[label] :][: wanted[label]], conditions, rngs[label], on_kept
        )

    fillings = dict(zip(wanted, in_threads(fill, wanted), strict=True))
    if sum(done) < len(X):
        copy_rows(X, np.concatenate([starts[label] + np.arange(f.kept) for label, f in fillings.items()]), X)
    return fillings


def shortfall(fillings: Mapping[Label, Filling]) -> str:
    """A line for each class that is short, with the reason."""
    lines = []
    for label, filling in fillings.items():
        if filling.kept < filling.wanted:
            why = "the generator saw no window of it from a running machine"
            for reason, count in filling.refused.most_common(1):
                why = f"{count} of {filling.generated} were refused for {reason}: {MEANINGS[reason]}"
            lines.append(f"Class {label} is {filling.wanted - filling.kept} short; {why}.")
    return (
        "\n".join([*lines, "Add real windows of it, raise --pass-rate, or ask for fewer."]) if lines else ""
    )


def _fill_class(
    fitted: FittedGenerator,
    label: Label,
    slots: np.ndarray,
    conditions: Conditions,
    rng: np.random.Generator,
    on_kept: Callable[[int], None],
) -> Filling:
    """Write windows that pass the gate to the start of `slots`, until it is full or too few pass."""
    filling, speeds = Filling(len(slots)), np.empty(len(slots))
    seen = {fingerprint(window) for window in fitted.real.X[fitted.real.y == label].astype(slots.dtype)}
    largest = max(BATCH_VALUES // slots[0].size, MIN_BATCH)
    while filling.kept < len(slots) and filling.generated < FREE_DRAWS + MOST_DRAWS_PER_WINDOW * filling.kept:
        missing = len(slots) - filling.kept
        expected = 1.1 * missing * (filling.generated + 1) / (filling.kept + 1)
        batch = fitted.generator.sample({label: int(np.clip(expected, MIN_BATCH, largest))}, rng, conditions)
        batch = replace(batch, X=batch.X.astype(slots.dtype))
        reason = np.full(len(batch.y), "", "U16")
        if fitted.gate:
            reason = _reasons(fitted.gate, batch, seen, slots[: filling.kept], speeds, rng)

        kept = np.flatnonzero(reason == "")[:missing]
        # Spares drawn after the last one needed are not counted, so that the figures add up.
        counted = reason[: kept[-1] + 1] if len(kept) == missing else reason
        place = slice(filling.kept, filling.kept + len(kept))
        slots[place], speeds[place] = batch.X[kept], batch.rpm[kept]
        filling.generated += len(counted)
        filling.kept += len(kept)
        filling.refused.update(counted[counted != ""].tolist())
        filling.batches.append(replace(batch, X=np.empty((len(batch.y), 0))).take(kept))
        on_kept(len(kept))
    return filling


def _reasons(
    gate: Gate,
    batch: Samples,
    seen: set[bytes],
    earlier: np.ndarray,
    speeds: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Why each window of a batch is refused: by itself, as a repeat, or for what it would make of the set."""
    reason = gate.vet(batch.X, batch.y, batch.rpm, batch.declared).reason
    for row in np.flatnonzero(reason == ""):
        mark = fingerprint(batch.X[row])
        reason[row] = "repeat" if mark in seen else ""
        seen.add(mark)
    passed = np.flatnonzero(reason == "")
    # Transformed windows are meant to be distributed unlike the real ones.
    if len(passed) and not batch.changes:
        sample = rng.permutation(len(earlier) + len(passed))[:SET_SAMPLE] - len(earlier)
        old, new = sample[sample < 0] + len(earlier), passed[sample[sample >= 0]]
        whole, rpm = (
            np.concatenate([earlier[old], batch.X[new]]),
            np.concatenate([speeds[old], batch.rpm[new]]),
        )
        reason[passed] = gate.vet_set(whole, batch.y[0].item(), rpm).reason
    return reason
