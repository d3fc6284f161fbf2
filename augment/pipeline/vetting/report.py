"""`QualityReport`: the verdicts on a set of candidates, and the files that they can be saved as."""

import json
import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from augment.core.errors import InputError
from augment.core.files import PathLike, replacing
from augment.data.windows import Windows
from augment.quality.gate import Verdicts
from augment.quality.report.findings import Figure, Finding
from augment.quality.report.sections import Section
from augment.quality.report.usefulness import Usefulness

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1


@dataclass(frozen=True, repr=False)
class QualityReport:
    """What `quality_report` returns. Pictures are drawn only when the page is saved.

    Examples
    --------
    >>> import augment
    >>> report = augment.quality_report(augment.examples.pump(), augment.examples.pump(seed=1))
    >>> report.verdicts.columns.tolist()
    ['window', 'label', 'accepted', 'reason', 'score', 'judged_as']
    """

    _given: Windows
    _rows: np.ndarray
    _labels: np.ndarray
    _verdicts: Verdicts
    _sections: list[Section]
    _facts: dict[str, str]
    notes: list[str]
    usefulness: Usefulness | None  # None if there are too few real windows to hold some out

    def __repr__(self) -> str:
        return f"<QualityReport: {self.accepted.sum()} of {len(self.accepted)} candidates accepted>"

    @property
    def accepted(self) -> np.ndarray:
        """Whether each candidate passed, in order."""
        return self._verdicts.accepted

    @property
    def classes(self) -> list[Finding]:
        """Each class's counts, verdict, advice and figures."""
        return [section.finding for section in self._sections]

    @property
    def verdicts(self) -> pd.DataFrame:
        """A row per candidate. `window` is its row in the set, and a `score` above 1 is refused."""
        import pandas as pd

        judged = {
            "accepted": self.accepted,
            "reason": self._verdicts.reason,
            "score": self._verdicts.score.round(3),
            "judged_as": np.where(self._verdicts.changed, "changed copy", "new sample"),
        }
        return pd.DataFrame({"window": self._rows, "label": self._labels} | judged)

    def kept(self) -> Windows:
        """The set that was judged, without the refused candidates, and with the others marked as synthetic."""
        if not self.accepted.any() and len(self._rows) == len(self._given):
            raise InputError("no candidate was accepted, so there is nothing to keep")
        rows = np.delete(np.arange(len(self._given)), self._rows[~self.accepted])
        return replace(Windows(**vars(self._given[rows])), synthetic=np.isin(rows, self._rows))

    def to_dict(self) -> dict[str, Any]:
        """The findings as plain values. A figure that does not apply is None."""

        def plain(figures: list[Figure]) -> dict[str, Any]:
            names = Figure._fields[1:]
            return {
                name: {k: v if math.isfinite(v) else None for k, v in zip(names, own, strict=True)}
                for name, *own in figures
            }

        counts = {"candidates": len(self.accepted), "accepted": int(self.accepted.sum())}
        classes = [
            vars(own) | {"figures": plain(own.figures), "copy_figures": plain(own.copy_figures)}
            for own in self.classes
        ]
        return {
            "format_version": FORMAT_VERSION,
            **counts,
            "notes": self.notes,
            "usefulness": self.usefulness and vars(self.usefulness),
            "classes": classes,
        }

    def save(self, path: PathLike) -> None:
        """Write one HTML file that works offline."""
        from augment.quality.report.page import render

        with replacing(path) as file:
            file.write(render(self._sections, self._facts, self.notes, self.usefulness).encode())

    def save_verdicts(self, path: PathLike) -> None:
        """Write `verdicts` as CSV."""
        from augment.core.csv import write_csv

        write_csv(self.verdicts, path)

    def save_json(self, path: PathLike) -> None:
        """Write `to_dict()` as JSON."""
        with replacing(path) as file:
            file.write(json.dumps(self.to_dict(), indent=2, allow_nan=False).encode())
