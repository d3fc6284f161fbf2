"""The table of detection methods, by the names that the CLI, the API and saved detectors use."""

from importlib import import_module
from typing import TYPE_CHECKING

from quality.errors import InputError

if TYPE_CHECKING:
    from augment.detectors.base import Scorer

DEFAULT_DETECTOR, FALSE_ALARMS = "linear", 0.01
DETECTORS = {
    DEFAULT_DETECTOR: "linear.Linear",
    "autoencoder": "autoencoder.Autoencoder",
    "dual-mgan": "dual_mgan.DualMgan",
}
NEED_FAULTS = ("dual-mgan",)


def detector_named(name: str) -> "type[Scorer]":
    if name not in DETECTORS:
        raise InputError(f"there is no detection method '{name}'; choose from {', '.join(DETECTORS)}")
    module, _, kind = DETECTORS[name].partition(".")
    return getattr(import_module(f"augment.detectors.{module}"), kind)
