"""The default: a network, a classifier on features and the fault lines, each trusted where it holds.

The first two recognise how this machine's faults sound. That tells sizes and silent faults apart, but says
little of another machine, or of a fault that was only simulated. There the lines decide.
"""

from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy.special import softmax

from augment.core.jobs import workers
from augment.core.progress import silent
from augment.data.windows import Windows
from augment.models.base import State
from augment.models.diagnosis.base import Method, Task
from augment.models.diagnosis.deep import Deep
from augment.models.diagnosis.fault_frequencies import Lines
from augment.models.diagnosis.shallow import OnFeatures
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.signal.spectra import pooled

SAY = {"vibration": {"network": 1.0, "features": 0.6}, "process": {"network": 0.2, "features": 1.0}}
SAY_OF_LINES = 2.0
# Adaptation now and then locks a whole class onto its neighbour. Two other networks outvote that.
ADAPTED_NETWORKS = 3
# No one view may rule a class out.
LEAST_CHANCE = 0.01
# A simulated fault gets at least this part of the chance that the window is faulty at all.
SIMULATED_SHARE = 0.3
# A spectrum this far from every real one, as the root mean square of the log of power (6 dB), is foreign.
FOREIGN_DISTANCE = 1.4
FOREIGN_SAY = 0.02
KNOWN_SPECTRA, SPECTRUM_BANDS = 512, 64

View = TypeVar("View", bound=Method)


class Ensemble(Method):
    def fit(self, task: Task) -> None:
        names = ["source-only"] if task.target is None else ["dann"] * ADAPTED_NETWORKS
        networks = [self._view(Deep, name) for name in names]
        features, lines = self._view(OnFeatures, "features"), self._view(Lines, self.name)
        views = [*networks, features, lines]
        tasks = [replace(task, rng=rng, progress=silent) for rng in task.rng.spawn(len(views))]
        tasks[len(networks) - 1] = replace(tasks[len(networks) - 1], progress=task.progress)  # It ends last.
        with workers(_fit_view, None) as run:
            list(run(zip(views, tasks, strict=True)))
        # The first network's weights lie at the top, so that other models can start from them.
        self.state |= networks[0].state | {"other_networks": [own.state for own in networks[1:]]}
        self.state |= {"on_features": features.state, "lines": lines.state}
        real = [
            own.windows[~own.windows.is_synthetic] for own in task.known if not own.windows.is_synthetic.all()
        ]
        recorded = np.concatenate([own.y[~own.windows.is_synthetic] for own in task.known])
        self.state["simulated"] = ~np.isin(range(len(self.classes)), recorded) & bool(len(recorded))
        if self.preprocessor.kind == "vibration" and real:
            spectra = np.concatenate([self._spectra(windows) for windows in real])
            self.state["spectra"] = task.rng.permutation(spectra)[:KNOWN_SPECTRA].astype(np.float32)
            self.state["foreign_target"] = task.target is not None and self._far(task.target).mean() > 0.9

    def predict(self, windows: Windows) -> np.ndarray:
        networks, features, lines = self.views
        say, by_networks = SAY[self.preprocessor.kind], np.mean([own.predict(windows) for own in networks], 0)
        heard = say["network"] * self._log(by_networks) + say["features"] * self._log(
            features.predict(windows)
        )
        foreign = self._from_another_machine(windows) & lines.applies(windows)
        heard[foreign] *= FOREIGN_SAY
        return softmax(heard + SAY_OF_LINES * np.log(lines.predict(windows)), axis=-1)

    @cached_property
    def views(self) -> tuple[list[Deep], OnFeatures, Lines]:
        return (
            [self._view(Deep, "source-only", own) for own in (self.state, *self.state["other_networks"])],
            self._view(OnFeatures, "features", self.state["on_features"]),
            self._view(Lines, self.name, self.state["lines"]),
        )

    def _view(self, kind: type[View], name: str, state: State | None = None) -> View:
        return kind(
            name,
            self.preprocessor,
            self.classes,
            self.healthy,
            self.network,
            device=self.device,
            state=state or {},
        )

    def _log(self, chances: np.ndarray) -> np.ndarray:
        faulty = 1 if self.healthy is None else 1 - chances[:, self.healthy, None]
        return np.log(np.maximum(chances, SIMULATED_SHARE * faulty * self.state["simulated"]) + LEAST_CHANCE)

    def _from_another_machine(self, windows: Windows) -> np.ndarray:
        """On the machine that it knows, a foreign sound is evidence of a fault, so there must be a second sign."""
        other_set_up = self.preprocessor.rate_ratio(windows) != 1 or windows.geometry not in (
            None,
            self.preprocessor.geometry,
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
        return pooled(
            self.views[1].describe(windows).astype(float), SPECTRUM_BANDS * len(self.preprocessor.unit)
        )


def _fit_view(shared: None, job: tuple[Method, Task]) -> None:
    view, task = job
    view.fit(task)
