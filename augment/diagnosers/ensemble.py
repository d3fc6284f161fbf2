"""The default: a network, a classifier on features and the fault lines, each trusted where it holds.

The first two recognise how this machine's faults sound. That tells sizes and silent faults apart, but says
little of another machine, or of a fault that was only simulated. There the lines decide.
"""

from functools import cached_property

import numpy as np

from augment.diagnosers.base import Method, Task
from augment.diagnosers.deep import Deep
from augment.diagnosers.learners import softmax
from augment.diagnosers.lines import Lines
from augment.diagnosers.shallow import OnFeatures
from augment.windows import Windows
from quality.distances.mean_discrepancy import squared_distances
from quality.views import pooled

SAY = {"vibration": {"network": 1.0, "features": 0.6}, "process": {"network": 0.2, "features": 1.0}}
SAY_OF_LINES = 2.0
# No one view may rule a class out.
LEAST_CHANCE = 0.01
# A simulated fault gets at least this part of the chance that the window is faulty at all.
SIMULATED_SHARE = 0.3
# A spectrum this far from every real one, as the root mean square of the log of power (6 dB), is foreign.
FOREIGN_DISTANCE = 1.4
FOREIGN_SAY = 0.02
KNOWN_SPECTRA, SPECTRUM_BANDS = 512, 64


class Ensemble(Method):
    def fit(self, task: Task) -> None:
        network, features, lines = self.views
        network.name = "source-only" if task.target is None else "dann"
        for view in self.views:
            view.fit(task)
        real = [
            own.windows[~own.windows.is_synthetic] for own in task.known if not own.windows.is_synthetic.all()
        ]
        recorded = np.concatenate([own.y[~own.windows.is_synthetic] for own in task.known])
        self.state |= network.state | {"on_features": features.state, "lines": lines.state}
        self.state["simulated"] = ~np.isin(range(len(self.classes)), recorded) & bool(len(recorded))
        if self.intake.kind == "vibration" and real:
            spectra = np.concatenate([self._spectra(windows) for windows in real])
            self.state["spectra"] = task.rng.permutation(spectra)[:KNOWN_SPECTRA].astype(np.float32)
            self.state["foreign_target"] = task.target is not None and self._far(task.target).mean() > 0.9

    def predict(self, windows: Windows) -> np.ndarray:
        network, features, lines = self.views
        say = SAY[self.intake.kind]
        heard = say["network"] * self._log(network.predict(windows)) + say["features"] * self._log(
            features.predict(windows)
        )
        foreign = self._from_another_machine(windows) & lines.applies(windows)
        return softmax(
            np.where(foreign[:, None], FOREIGN_SAY, 1) * heard + SAY_OF_LINES * np.log(lines.predict(windows))
        )

    @cached_property
    def views(self) -> tuple[Deep, OnFeatures, Lines]:
        """The network's weights lie at the top of the state, so that other models can start from them."""
        shared = self.intake, self.classes, self.healthy, self.device, self.network
        return (
            Deep("source-only", *shared, dict(self.state)),
            OnFeatures("features", *shared, self.state.get("on_features", {})),
            Lines(self.name, *shared, self.state.get("lines", {})),
        )

    def _log(self, chances: np.ndarray) -> np.ndarray:
        faulty = 1 if self.healthy is None else 1 - chances[:, self.healthy, None]
        return np.log(np.maximum(chances, SIMULATED_SHARE * faulty * self.state["simulated"]) + LEAST_CHANCE)

    def _from_another_machine(self, windows: Windows) -> np.ndarray:
        """On the machine that it knows, a foreign sound is evidence of a fault, so there must be a second sign."""
        intake = self.intake
        other_set_up = (windows.rate or intake.rate, windows.geometry or intake.geometry) != (
            intake.rate,
            intake.geometry,
        )
        if "spectra" not in self.state:
            return np.ones(len(windows), bool)
        return (
            self._far(windows)
            if other_set_up or self.state["foreign_target"]
            else np.zeros(len(windows), bool)
        )

    def _far(self, windows: Windows) -> np.ndarray:
        spectra = self._spectra(windows)
        return (
            squared_distances(spectra, self.state["spectra"].astype(float)).min(1)
            > FOREIGN_DISTANCE**2 * spectra.shape[1]
        )

    def _spectra(self, windows: Windows) -> np.ndarray:
        return pooled(self.views[1].describe(windows).astype(float), SPECTRUM_BANDS * len(self.intake.unit))
