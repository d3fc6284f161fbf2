"""The base of `Diagnoser`, `Detector` and `SoftSensor`: one file format, and the checks that they share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from augment.core.errors import InputError
from augment.core.files import PathLike
from augment.core.seeds import RandomState, seed_from
from augment.data.storage import batches
from augment.data.windows import Windows
from augment.io.bundles import read_bundle, write_bundle
from augment.models.base import State
from augment.models.preprocessing import Preprocessor

FORMAT_VERSION = 2
# These belong to the program that opens a file, or are already part of what was learned.
UNSAVED_OPTIONS = ("device", "network", "pretrained", "random_state", "class_weight")


class Estimator(BaseEstimator, ABC):
    file_kind: ClassVar[str]
    preprocessor_: Preprocessor
    seed: int
    random_state: RandomState

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    @property
    def n_features_in_(self) -> int:
        """The samples of a window, in all channels."""
        return len(self.preprocessor_.unit) * self.preprocessor_.length

    def save(self, path: PathLike) -> None:
        """Write one file of JSON and safetensors, with the estimator's own preprocessing."""
        check_is_fitted(self, "preprocessor_")
        options = {name: own for name, own in self.get_params(False).items() if name not in UNSAVED_OPTIONS}
        shared = {"version": FORMAT_VERSION, "options": options, "preprocessor": asdict(self.preprocessor_)}
        write_bundle(path, self.file_kind, FORMAT_VERSION, shared | self._learned())

    @classmethod
    def load(cls, path: PathLike, *, device: str = "auto", **options: Any) -> Self:
        """Open a saved estimator. A `Diagnoser` that was trained on your own module needs it as `network`."""
        with read_bundle(path, cls.file_kind, FORMAT_VERSION) as saved:
            saved = cls._migrated(saved, saved.get("version", 1))
            model = cls(**saved["options"] | options | {"device": device})
            model.preprocessor_ = Preprocessor.restored(saved["preprocessor"])
            model._restore(saved)
            return model

    @classmethod
    def _migrated(cls, saved: State, version: int) -> State:
        """The contents of a file of any version, as the newest has them. Subclasses add their own steps."""
        return saved | {"preprocessor": saved["intake"]} if version < 2 else saved

    @abstractmethod
    def _learned(self) -> State:
        """What `fit` found, apart from the preprocessor."""

    @abstractmethod
    def _restore(self, saved: State) -> None:
        """The reverse of `_learned`."""

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(seed_from(self.random_state, self.seed))

    def _batches(self, windows: Windows) -> Iterator[Windows]:
        check_is_fitted(self, "preprocessor_")
        return (windows[batch] for batch in batches(windows.X))


def check_false_alarms(share: float | None) -> None:
    if share is not None and not 0 < share < 0.5:
        raise InputError(f"--false-alarms is a share between 0 and 0.5, not {share:g}; write 1% as 0.01")
