"""Generate and vet windows until each class has enough, in lots that can run anywhere."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from augment.evidence import fingerprint
from augment.fitting import FittedGenerator
from augment.jobs import Scheduler, workers
from augment.storage import copy_rows, even_lots, release
from generators.base import Conditions
from generators.samples import Samples, join
from quality.context import Label
from quality.gate import Gate
from quality.gate.checks import MEANINGS
from quality.gate.gate import SET_SAMPLE
from quality.progress import Progress, silent

# Give up on a lot once this many were drawn for each that passed.
MOST_DRAWS_PER_WINDOW = 20
FREE_DRAWS = 200
# Enough for the verdict on the set to mean something, when only a few windows are wanted.
MIN_BATCH = 24
BATCH_VALUES = 2**18
LOT_VALUES = 2**20


@dataclass
class Filling:
    """What happened to one class, or to one lot of it. `batches` describe the kept windows."""

    wanted: int
    generated: int = 0
    refused: Counter[str] = field(default_factory=Counter)
    batches: list[Samples] = field(default_factory=list)
    marks: list[bytes] = field(default_factory=list)  # a fingerprint of each kept window

    @property
    def kept(self) -> int:
        return len(self.marks)


class Lot(NamedTuple):
    label: Label
    wanted: int
    conditions: Conditions
    taken: frozenset[bytes]  # fingerprints that it must not repeat
    seed: int


def fill_classes(
    X: np.ndarray,
    fitted: FittedGenerator,
    wanted: Mapping[Label, int],
    conditions: Conditions,
    rng: np.random.Generator,
    progress: Progress = silent,
    client: Scheduler = None,
) -> dict[Label, Filling]:
    """Fill the classes side by side, and leave their windows at the start of X."""
    starts = dict(zip(wanted, accumulate(wanted.values(), initial=0), strict=False))
    fillings = {label: Filling(count) for label, count in wanted.items()}
    real, size = fitted.real, max(LOT_VALUES // fitted.real.X[0].size, MIN_BATCH)
    seen = {
        label: set(map(fingerprint, real.X[real.y == label].astype(X.dtype)))
        for label in wanted
        if wanted[label] and label in fitted.generator.y.tolist()
    }

    def lots_of(label: Label) -> list[Lot]:
        missing, taken = wanted[label] - fillings[label].kept, frozenset(seen[label])
        return [Lot(label, n, conditions, taken, int(rng.integers(2**63))) for n in even_lots(missing, size)]

    hopeful = list(seen)
    with workers(_fill_lot, (fitted, X.dtype), client) as run:
        # A further round replaces the windows that two lots happened to share.
        while lots := [lot for label in hopeful for lot in lots_of(label)]:
            for lot, made in zip(lots, run(lots), strict=True):
                _gather(
                    made,
                    fillings[lot.label],
                    X[starts[lot.label] :],
                    seen[lot.label] if fitted.gate else None,
                )
                hopeful = [label for label in hopeful if label != lot.label or made.kept == lot.wanted]
                progress("Generating and vetting", sum(own.kept for own in fillings.values()), len(X))
    if sum(own.kept for own in fillings.values()) < len(X):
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
    selected = any(filling.refused["selection"] for filling in fillings.values())
    advice = (
        f"Add real windows of it, raise --pass-rate, {'leave out --select, ' * selected}or ask for fewer."
    )
    return "\n".join([*lines, advice]) if lines else ""


def _gather(lot: Filling, whole: Filling, slots: np.ndarray, seen: set[bytes] | None) -> None:
    """Add a lot to its class, without the windows that are `seen` already. Their samples go to `slots`."""
    whole.generated += lot.generated
    whole.refused += lot.refused
    for made in lot.batches:
        new = np.flatnonzero([seen is None or mark not in seen for mark in lot.marks])
        slots[whole.kept :][: len(new)] = made.X if len(new) == lot.kept else made.X[new]
        release(slots)
        whole.batches.append(replace(made, X=np.empty((lot.kept, 0))).take(new))
        whole.marks += [lot.marks[row] for row in new]
        whole.refused += Counter(repeat=lot.kept - len(new))
    if seen is not None:
        seen.update(lot.marks)


def _fill_lot(shared: tuple[FittedGenerator, np.dtype], lot: Lot) -> Filling:
    """Draw until the lot is full or too few pass. Its windows come as one batch, if there are any."""
    (fitted, dtype), rng = shared, np.random.default_rng(lot.seed)
    filling, seen = Filling(lot.wanted), set(lot.taken)
    largest = max(BATCH_VALUES // fitted.real.X[0].size, MIN_BATCH)
    while filling.kept < lot.wanted and filling.generated < FREE_DRAWS + MOST_DRAWS_PER_WINDOW * filling.kept:
        missing = lot.wanted - filling.kept
        expected = 1.1 * missing * (filling.generated + 1) / (filling.kept + 1)
        count = int(np.clip(expected, MIN_BATCH, largest)) if fitted.gate else min(missing, largest)
        batch = fitted.generator.sample({lot.label: count}, rng, lot.conditions)
        batch = replace(batch, X=batch.X.astype(dtype, copy=False))
        reason, marks = np.full(count, "", "U16"), [b""] * count
        if fitted.gate:
            marks = list(map(fingerprint, batch.X))
            reason = _reasons(fitted.gate, batch, marks, seen, filling.batches, rng)
        if fitted.selectors and len(passed := np.flatnonzero(reason == "")):
            whole = join([*filling.batches, batch.take(passed)])
            selected = fitted.selectors[lot.label](whole, rng, filling.kept)
            reason[passed[~selected]] = "selection"
        kept = np.flatnonzero(reason == "")[:missing]
        # Spares drawn after the last one needed are not counted, so that the figures add up.
        counted = reason[: kept[-1] + 1] if len(kept) == missing else reason
        filling.generated += len(counted)
        filling.refused.update(counted[counted != ""].tolist())
        filling.marks += [marks[row] for row in kept]
        filling.batches.append(batch if len(kept) == count else batch.take(kept))
    return replace(filling, batches=[join(filling.batches)] if filling.kept else [])


def _reasons(
    gate: Gate,
    batch: Samples,
    marks: list[bytes],
    seen: set[bytes],
    earlier: list[Samples],
    rng: np.random.Generator,
) -> np.ndarray:
    """Why each window of a batch is refused: by itself, as a repeat, or for what it would make of the set."""
    reason = gate.vet(batch.X, batch.y, batch.rpm, batch.declared).reason
    for row in np.flatnonzero(reason == ""):
        reason[row] = "repeat" if marks[row] in seen else ""
        seen.add(marks[row])
    passed = np.flatnonzero(reason == "")
    # Transformed windows are meant to be distributed unlike the real ones.
    if len(passed) and not batch.changes:
        whole = join([*earlier, batch.take(passed)])
        sample = rng.permutation(len(whole.y))[:SET_SAMPLE]
        reason[passed] = gate.vet_set(whole.X[sample], batch.y[0].item(), whole.rpm[sample]).reason
    return reason
