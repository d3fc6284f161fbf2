"""`augment.inspect`: what was understood of the data, and what looks wrong with it."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from augment.core.files import PathLike, replacing
from augment.core.text import listed, printable
from augment.data.context import Kind, Label, infer_kind
from augment.data.selection import KIND_SAMPLE
from augment.data.windows import Windows
from augment.io.loading import read
from augment.pipeline.inspection import data_checks

SAMPLE_PER_CLASS = 64
SAMPLE_VALUES = 2**23
UNLABELLED = "unlabelled"


class ClassCount(NamedTuple):
    label: Label
    real: int
    synthetic: int
    groups: int | None
    rpm: str


@dataclass(frozen=True, repr=False)
class Inspection:
    """What `inspect` returns. `troubles` has a sentence for each sign of trouble."""

    facts: dict[str, str]
    classes: list[ClassCount]
    troubles: list[str]
    _sample: Windows

    def __repr__(self) -> str:
        facts = [f"{name}: {value}" for name, value in self.facts.items()]
        counts = ", ".join(f"{own.label} {own.real + own.synthetic:,}" for own in self.classes)
        return printable("\n".join([*facts, f"Classes: {counts}", *self.troubles]))

    def save(self, path: PathLike) -> None:
        """Write a PNG with a row for each class."""
        from augment.pipeline.inspection.overview import overview

        with replacing(path) as file:
            file.write(overview(self._sample))


def inspect(data: Windows | PathLike | Any, **options: Any) -> Inspection:
    """Describe windows, or whatever `augment.load` reads with the same options.

    Parameters
    ----------
    data : Windows or path or Any
        Windows, or a source for `augment.load`.
    options
        Those of `augment.load`.

    Examples
    --------
    >>> from augment.examples import pump
    >>> "normal" in str(inspect(pump()))
    True
    """
    missing = []
    if options or not isinstance(data, Windows):
        loaded = read(data, **options)
        sources = loaded.survey.sources if loaded.survey else []
        data, missing = (
            loaded.windows,
            list(dict.fromkeys(own for s in sources for own in s.recording.missing)),
        )
    y = np.full(len(data), UNLABELLED) if data.y is None else data.y
    labels = np.unique(y).tolist()
    most = int(np.clip(SAMPLE_VALUES // (len(labels) * data.X[0].size), 1, SAMPLE_PER_CLASS))
    # Only a class with no real window is shown by its synthetic ones.
    shown = ~data.is_synthetic | ~np.isin(y, y[~data.is_synthetic])
    own = (np.flatnonzero(shown & (y == label)) for label in labels)
    rows = np.concatenate([found[:: -(-len(found) // most)] for found in own])
    sample = data[rows]
    kind = data.kind or infer_kind(sample.X[:: -(-len(rows) // KIND_SAMPLE)], data.rate)
    sample = replace(sample, y=y[rows], kind=kind)
    classes = [_count(data, label, y == label) for label in labels]
    troubles = [f"Missing values: {listed(missing)}, which are not taken for readings."] * bool(missing)
    return Inspection(_facts(data, kind), classes, troubles + data_checks.check_data(data, y, sample), sample)


def _facts(data: Windows, kind: Kind) -> dict[str, str]:
    count, channels, length = data.X.shape
    facts = {
        "Windows": f"{count:,} of {length:,} samples"
        + (f" ({length / data.rate:.3g} s)" if data.rate else ""),
        "Channels": f"{channels}, unnamed" if data.channels is None else listed(data.quantities),
        "Rate": f"{data.rate:g} Hz" if data.rate else "unknown; --rate gives it",
        "Kind of data": kind + ("" if data.kind else " (inferred; --kind overrides it)"),
        "Recordings": ""
        if data.recording is None
        else f"{len(np.unique(data.recording[~data.is_synthetic])):,}",
        "Values": _values(data),
        "Bearing": data.bearing or "",
        "Healthy class": "" if data.healthy is None else str(data.healthy),
        "Own columns": listed(list(data.meta)),
    }
    return {name: value for name, value in facts.items() if value}


def _values(data: Windows) -> str:
    known = np.empty(0) if data.value is None else data.value[np.isfinite(data.value)]
    return f"{len(known):,}, from {known.min():.4g} to {known.max():.4g}" if len(known) else ""


def _count(data: Windows, label: Label, rows: np.ndarray) -> ClassCount:
    real, rpm = rows & ~data.is_synthetic, data.speeds[rows & np.isfinite(data.speeds)]
    speeds = " to ".join(dict.fromkeys(f"{v:.0f}" for v in (rpm.min(), rpm.max()))) if len(rpm) else ""
    groups = None if data.group is None else len(np.unique(data.group[real]))
    return ClassCount(label, int(real.sum()), int((rows & ~real).sum()), groups, speeds)
