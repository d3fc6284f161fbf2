"""Run every method in every fold with every seed, on this machine or on a cluster."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from augment.core.jobs import Scheduler, connected, workers
from augment.core.progress import Progress, silent
from augment.data.windows import Windows
from augment.evaluation.folds import Fold

OwnGenerator = Callable[[Windows, int], Windows]

log = logging.getLogger("augment")


class Outcome(NamedTuple):
    method: str
    fold: str
    seed: int
    rows: np.ndarray
    predicted: np.ndarray


@dataclass
class Trials(ABC):
    """All that the jobs of one evaluation share. A method is a name, or the user's own generator."""

    data: Windows
    folds: dict[str, Fold]
    methods: dict[str, OwnGenerator | None]
    shots: int | None
    options: dict[str, Any]

    def __post_init__(self) -> None:
        self.classes = self.method_classes()

    @abstractmethod
    def method_classes(self) -> list[type]:
        """These bring torch in if it is needed, on a worker too, in time for its threads to be limited."""

    @abstractmethod
    def predict(self, method: str, fold: Fold, seed: int) -> np.ndarray:
        """Fit the method without the test's labels or values, and predict them."""

    @property
    def runs_user_code(self) -> bool:
        return any(self.methods.values())

    def run(self, seeds: range, scheduler: Scheduler = None, progress: Progress = silent) -> list[Outcome]:
        """The jobs' notes are dropped, as every fold would repeat them. Warnings still show, once each."""
        jobs, outcomes, warnings = list(product(self.folds, seeds, self.methods)), [], []
        with (
            connected(scheduler) as client,
            workers(_run_quietly, self, client, in_turn=self.runs_user_code) as run,
        ):
            progress("Evaluating", 0, len(jobs))
            for outcome, own in run(jobs):
                outcomes.append(outcome)
                warnings += own
                progress("Evaluating", len(outcomes), len(jobs))
        for warning in dict.fromkeys(warnings):
            log.warning(warning)
        return outcomes


def _run_quietly(trials: Trials, job: tuple[str, int, str]) -> tuple[Outcome, list[str]]:
    (fold, seed, method), records = job, list[logging.LogRecord]()
    # A filter that returns None stops the record. Jobs side by side may catch each other's, and lose none.
    hold: Any = records.append
    log.addFilter(hold)
    try:
        predicted = trials.predict(method, trials.folds[fold], seed)
    finally:
        log.removeFilter(hold)
    warnings = [record.getMessage() for record in records if record.levelno >= logging.WARNING]
    return Outcome(method, fold, seed, trials.folds[fold].test, predicted), warnings
