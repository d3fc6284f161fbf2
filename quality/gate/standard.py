"""What one class is judged by: its real windows, and the limits that they set."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from augment.quality.gate.changes import Sizes
from augment.quality.gate.checks import CHECKS, FOR_ALL, FOR_COPIES, FOR_NEW_SAMPLES
from augment.quality.gate.copies import Originals
from augment.quality.gate.features import Features
from augment.quality.gate.reference import Reference
from augment.quality.gate.verification import Copies

ENOUGH_EVIDENCE = 8


@dataclass(frozen=True)
class Standard:
    reference: Reference
    windows: Features  # all the class's real windows, of which the references are the first

    @property
    def evidence(self) -> int:
        """How many real windows calibrate it."""
        return int(self.reference.apart.any(1).sum())

    @property
    def thin(self) -> bool:
        """Whether its limits rest more on the other classes than on its own windows."""
        return self.evidence < ENOUGH_EVIDENCE

    @cached_property
    def originals(self) -> Originals:
        return Originals(self.windows.X)

    def scores(self, new: Features, copies: Copies | None, usable: np.ndarray | None = None) -> np.ndarray:
        """The (n, CHECKS) scores of new samples or, with `copies`, of changed copies. NaN does not apply."""
        real, scores = self.reference, np.full((len(new), len(CHECKS)), np.nan)
        usable = np.ones((1, len(real.windows)), bool) if usable is None else usable
        for check in (*FOR_ALL, *(FOR_COPIES if copies else FOR_NEW_SAMPLES)):
            if check.applies(real):
                given = (copies, real) if check in FOR_COPIES else (new, real, usable)
                scores[:, CHECKS.index(check)] = check.score(*given)
        return scores

    def real_scores(self, *, as_copies: bool) -> np.ndarray:
        """Score each real window against those that it shares no samples with.

        As a copy, it has a sibling for its parent and declares nothing.
        """
        real, rows = self.reference, np.flatnonzero(self.reference.apart.any(1))
        if not len(rows):
            return np.empty((0, len(CHECKS)))
        new = real.windows if len(rows) == len(real.windows) else real.windows.take(rows)
        nothing = Sizes(*np.zeros((len(Sizes._fields), len(rows))))
        copies = Copies(new, real.windows.take(real.siblings[rows]), nothing) if as_copies else None
        return self.scores(new, copies, real.apart[rows])
