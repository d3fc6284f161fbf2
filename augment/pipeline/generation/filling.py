"""Generate and vet windows until each class has enough, in chunks that can run anywhere."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from augment.core.jobs import Scheduler, workers
from augment.core.progress import Progress, silent
from augment.data.context import Label
from augment.data.selection import fingerprint
from augment.data.storage import copy_rows, even_chunks, release
from augment.generators.base import Conditions, Counts, Generator
from augment.generators.samples import Samples, join
from augment.pipeline.generation.fitting import FittedGenerator
from augment.pipeline.generation.request import Request
from augment.quality.gate import Gate
from augment.quality.gate.checks import MEANINGS
from augment.quality.gate.gate import SET_SAMPLE

LEVELLING_CAP = 2000
# Give up on a chunk once this many were drawn for each that passed.
MOST_DRAWS_PER_WINDOW = 20
FREE_DRAWS = 200
# Enough for the verdict on the set to mean something, when only a few windows are wanted.
MIN_BATCH = 24
BATCH_VALUES = 2**19
CHUNK_VALUES = 2**20

log = logging.getLogger("augment")


@dataclass
class Filling:
    """What happened to one class, or to one chunk of it. `batches` describe the kept windows."""

    wanted: int
    generated: int = 0
    refused: Counter[str] = field(default_factory=Counter)
    batches: list[Samples] = field(default_factory=list)
    fingerprints: list[bytes] = field(default_factory=list)  # a fingerprint of each kept window

    @property
    def kept(self) -> int:
        return len(self.fingerprints)


class Chunk(NamedTuple):
    label: Label
    wanted: int
    conditions: Conditions
    taken: frozenset[bytes]  # fingerprints that it must not repeat
    seed: int


def wanted_counts(request: Request, counts: Counts, generator: Generator) -> dict[Label, int]:
    """How many windows to add to each class."""
    largest, learned = max(counts.values()), set(generator.y.tolist())
    targets = request.targets(counts, min(largest, LEVELLING_CAP))
    wanted: Counts = {label: max(targets[label] - count, 0) for label, count in counts.items()}
    skipped = learned - set(generator.labels)
    if skipped:
        log.info(f"This method adds to class {', '.join(map(str, generator.labels))} only.")
    if request.per_class is None:
        if largest > LEVELLING_CAP:
            log.info(f"Levelling stops at {LEVELLING_CAP:,} windows a class; --per-class sets another count.")
        wanted = generator.default_counts(counts, wanted, request.ranges)
        if request.from_generator is None:
            # A class of a stopped machine, such as `off`, has nothing to level it with.
            skipped |= counts.keys() - learned
    added = {label: 0 if label in skipped else wanted[label] for label in sorted(counts)}
    if not any(added.values()):
        which = "Every class" if len(generator.labels) == len(learned) else "The healthy class"
        log.warning(
            f"{which} already has {min(targets.values()):,} windows or more; raise --per-class to add some."
        )
    return added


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
    real, size = fitted.real, max(CHUNK_VALUES // fitted.real.X[0].size, MIN_BATCH)
    seen = {
        label: set(map(fingerprint, real.X[real.y == label].astype(X.dtype)))
        for label in wanted
        if wanted[label] and label in fitted.generator.y.tolist()
    }

    def chunks_of(label: Label) -> list[Chunk]:
        missing, taken = wanted[label] - fillings[label].kept, frozenset(seen[label])
        return [
            Chunk(label, n, conditions, taken, int(rng.integers(2**63))) for n in even_chunks(missing, size)
        ]

    hopeful = list(seen)
    with workers(_fill_chunk, (fitted, X.dtype), client) as run:
        # A further round replaces the windows that two chunks happened to share.
        while chunks := [chunk for label in hopeful for chunk in chunks_of(label)]:
            for chunk, made in zip(chunks, run(chunks), strict=True):
                _gather(
                    made,
                    fillings[chunk.label],
                    X[starts[chunk.label] :],
                    seen[chunk.label] if fitted.gate else None,
                )
                hopeful = [label for label in hopeful if label != chunk.label or made.kept == chunk.wanted]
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


def _gather(chunk: Filling, whole: Filling, slots: np.ndarray, seen: set[bytes] | None) -> None:
    """Add a chunk to its class, without the windows that are `seen` already. Their samples go to `slots`."""
    whole.generated += chunk.generated
    whole.refused += chunk.refused
    for made in chunk.batches:
        new = np.flatnonzero([seen is None or digest not in seen for digest in chunk.fingerprints])
        slots[whole.kept :][: len(new)] = made.X if len(new) == chunk.kept else made.X[new]
        release(slots)
        whole.batches.append(replace(made, X=np.empty((chunk.kept, 0))).take(new))
        whole.fingerprints += [chunk.fingerprints[row] for row in new]
        whole.refused += Counter(repeat=chunk.kept - len(new))
    if seen is not None:
        seen.update(chunk.fingerprints)


def _fill_chunk(shared: tuple[FittedGenerator, np.dtype], chunk: Chunk) -> Filling:
    """Draw until the chunk is full or too few pass. Its windows come as one batch, if there are any."""
    (fitted, dtype), rng = shared, np.random.default_rng(chunk.seed)
    filling, seen = Filling(chunk.wanted), set(chunk.taken)
    largest = max(BATCH_VALUES // fitted.real.X[0].size, MIN_BATCH)
    while (
        filling.kept < chunk.wanted and filling.generated < FREE_DRAWS + MOST_DRAWS_PER_WINDOW * filling.kept
    ):
        missing = chunk.wanted - filling.kept
        expected = 1.1 * missing * (filling.generated + 1) / (filling.kept + 1)
        count = int(np.clip(expected, MIN_BATCH, largest)) if fitted.gate else min(missing, largest)
        batch = fitted.generator.sample({chunk.label: count}, rng, chunk.conditions)
        batch = replace(batch, X=batch.X.astype(dtype, copy=False))
        reason, fingerprints = np.full(count, "", "U16"), [b""] * count
        if fitted.gate:
            fingerprints = list(map(fingerprint, batch.X))
            reason = _reasons(fitted.gate, batch, fingerprints, seen, filling.batches, rng)
        if fitted.selectors and len(passed := np.flatnonzero(reason == "")):
            whole = join([*filling.batches, batch.take(passed)])
            selected = fitted.selectors[chunk.label](whole, rng, filling.kept)
            reason[passed[~selected]] = "selection"
        kept = np.flatnonzero(reason == "")[:missing]
        # Spares drawn after the last one needed are not counted, so that the figures add up.
        counted = reason[: kept[-1] + 1] if len(kept) == missing else reason
        filling.generated += len(counted)
        filling.refused.update(counted[counted != ""].tolist())
        filling.fingerprints += [fingerprints[row] for row in kept]
        filling.batches.append(batch if len(kept) == count else batch.take(kept))
    return replace(filling, batches=[join(filling.batches)] if filling.kept else [])


def _reasons(
    gate: Gate,
    batch: Samples,
    fingerprints: list[bytes],
    seen: set[bytes],
    earlier: list[Samples],
    rng: np.random.Generator,
) -> np.ndarray:
    """Why each window of a batch is refused: by itself, as a repeat, or for what it would make of the set."""
    reason = gate.vet(batch.X, batch.y, batch.rpm, batch.declared).reason
    for row in np.flatnonzero(reason == ""):
        reason[row] = "repeat" if fingerprints[row] in seen else ""
        seen.add(fingerprints[row])
    passed = np.flatnonzero(reason == "")
    # Transformed windows are meant to be distributed unlike the real ones.
    if len(passed) and not batch.changes:
        whole = join([*earlier, batch.take(passed)])
        sample = rng.permutation(len(whole.y))[:SET_SAMPLE]
        reason[passed] = gate.vet_set(whole.X[sample], batch.y[0].item(), whole.rpm[sample]).reason
    return reason
