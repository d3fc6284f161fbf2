"""Gather all that the report says and shows of one class."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from augment.data.context import Context, Label
from augment.quality.gate.features import Features, Units
from augment.quality.gate.gate import SET_SAMPLE, Gate, Verdicts
from augment.quality.report.findings import Finding, examine
from augment.quality.report.plot_data import REFUSALS, Pair, Points, Refusal
from augment.quality.report.usefulness import Usefulness

PLOTTED_WINDOWS = 64


class Side(NamedTuple):
    """Real windows or candidates, with their speeds."""

    X: np.ndarray
    rpm: np.ndarray

    def take(self, rows: np.ndarray | slice) -> Side:
        return Side(self.X[rows], self.rpm[rows])


@dataclass(frozen=True)
class Section:
    finding: Finding
    pair: Pair | None
    refusals: list[Refusal]
    points: list[Points]


@dataclass(frozen=True)
class Inquiry:
    """What all sections share. `candidates` may be on disk, and only samples of them are read."""

    gate: Gate
    context: Context
    quantities: list[str]  # each channel's name and unit
    candidates: Side
    verdicts: Verdicts
    usefulness: Usefulness | None

    def section(self, label: Label, rows: np.ndarray, real: Side, clusters: np.ndarray) -> Section:
        """`rows` are the class's candidates in random order, and `real` the gate's references for it."""
        gate, verdicts = self.gate, self.verdicts.take(rows)
        finite = verdicts.reason != "not finite"
        accepted, refused = (
            self._see(rows[mask]) for mask in (verdicts.accepted, finite & ~verdicts.accepted)
        )
        plain = verdicts.accepted & ~verdicts.changed
        finding = examine(label, verdicts, gate, self._see(rows[plain]), clusters, self.usefulness)
        if label not in gate.standards or not finite.any():
            return Section(finding, None, [], [])
        real, worst = real.take(slice(PLOTTED_WINDOWS)), _worst_refused(verdicts)
        refusals = [self._refusal(row, real) for row in rows[worst]]
        roles = {"real": gate.standards[label].reference.windows, "accepted": accepted, "refused": refused}
        points = [Points(str(label), role, seen.features) for role, seen in roles.items() if seen]
        shown = self.candidates.take(rows[finite][:PLOTTED_WINDOWS])
        return Section(finding, self._pair(str(label), real, shown), refusals, points)

    def _see(self, rows: np.ndarray) -> Features | None:
        return self.gate.units.see(*self.candidates.take(rows[:SET_SAMPLE])) if len(rows) else None

    def _pair(self, label: str, real: Side, new: Side) -> Pair:
        """The channel in which the class's real windows stand furthest from what is usual over all classes."""
        c = int(np.square(self.gate.units.see(*real).X).mean((0, 2)).argmax())
        return Pair(label, real.X[:, c], new.X[:, c], real.rpm, new.rpm, self.context, self.quantities[c])

    def _refusal(self, row: int, real: Side) -> Refusal:
        """A refused window beside the nearest real one, in the channel where they differ most."""
        window, units = self.candidates.take(slice(row, row + 1)), self.gate.units
        gaps = np.abs(_summary(real, units) - _summary(window, units)).sum(-1)
        nearest = gaps.sum(1).argmin()
        c, title = gaps[nearest].argmax(), f"Candidate {row}: {self.verdicts.reason[row]}"
        return Refusal(title, window.X[0, c], real.X[nearest, c], self.quantities[c])


def _worst_refused(verdicts: Verdicts) -> np.ndarray:
    """Rows of the worst window for each reason, the commonest reason first, and then of the next worst."""
    rows = np.flatnonzero(~verdicts.accepted & (verdicts.reason != "not finite"))
    rows = rows[np.argsort(-verdicts.score[rows], kind="stable")]
    _, firsts, counts = np.unique(verdicts.reason[rows], return_index=True, return_counts=True)
    return np.r_[rows[firsts[np.argsort(-counts)]], np.delete(rows, firsts)][:REFUSALS]


def _summary(windows: Side, units: Units) -> np.ndarray:
    """Each channel's level, range, RMS and flatness."""
    seen = units.see(*windows)
    level, extent, flat = seen.X.mean(-1), np.ptp(seen.X, axis=-1), (np.diff(seen.X) == 0).mean(-1)
    return np.stack([np.arcsinh(level), np.arcsinh(extent), seen.log_rms, flat], -1)
