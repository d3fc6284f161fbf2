"""Varied and fitted machines together, in the shares that the recordings allow."""

from dataclasses import replace

import numpy as np

from augment.data.context import Context, Label
from augment.data.instruments import Instruments
from augment.data.schema import NO_PARENT
from augment.generators.base import spread_over
from augment.generators.bearing.fitted import FittedSimulator
from augment.generators.bearing.variation import Fault, Setup
from augment.generators.bearing.varied import VariedSimulator
from augment.generators.samples import Samples, join


class Simulator:
    """Every window is of a varied machine, unless a fault was recorded. Then half of each recorded class is fitted."""

    def __init__(self, setup: Setup) -> None:
        self.varied, self.fitted = VariedSimulator(setup), FittedSimulator()
        self.fitted.known = setup
        self._fitted_labels: set[Label] = set()
        self._healthy_rows = np.empty(0, int)
        self._instruments: Instruments | None = None

    def learn_from(self, X: np.ndarray, y: np.ndarray, context: Context, seed: int) -> None:
        """Take the background from the healthy windows, and the resonances from any faulty ones."""
        healthy, measured = y == context.healthy, []
        if not healthy.all():
            self._fitted_labels = set(y.tolist())
            fits = self.fitted.fit(X, y, context, seed=seed).fits
            measured = [fit.housings for fit in fits.values() if fit.machines]
        self._healthy_rows, self._instruments = np.flatnonzero(healthy), Instruments.fit(X)
        self.varied = VariedSimulator(
            self.varied.setup, X[healthy], context.speeds(len(X))[healthy], measured
        )

    def draw(
        self,
        label: Label,
        fault: Fault | None,
        count: int,
        speeds: tuple[float, float],
        rng: np.random.Generator,
    ) -> Samples:
        """`fault` is None for a recorded class whose label does not name its defects."""
        fitted = count if fault is None else rng.binomial(count, 0.5) if label in self._fitted_labels else 0
        parts = [self.fitted.sample({label: fitted}, rng, {"rpm": speeds})] if fitted else []
        if fault is not None and fitted < count:
            made = self.varied.draw(label, fault, spread_over(speeds, np.zeros(count - fitted), rng), rng)
            X = self._instruments.report(made.X) if self._instruments else made.X
            parts.append(replace(made, X=X, parents=np.append(self._healthy_rows, NO_PARENT)[made.parents]))
        return join(parts)
