"""The table of detection methods, by the names that the CLI, the API and saved detectors use."""

from typing import TYPE_CHECKING

from generators.methods import class_named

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
    return class_named(name, DETECTORS, "augment.detectors", "detection method")
