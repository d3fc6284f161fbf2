"""The table of detection methods, by the names that the CLI, the API and saved detectors use."""

from typing import Any

from augment.core.registry import class_named

DEFAULT_DETECTOR, FALSE_ALARMS = "linear", 0.01
DETECTORS = {
    DEFAULT_DETECTOR: "linear.Linear",
    "autoencoder": "autoencoder.Autoencoder",
    "dual-mgan": "dual_mgan.DualMgan",
}
NEED_FAULTS = ("dual-mgan",)


def detector_named(name: str) -> Any:
    return class_named(name, DETECTORS, "augment.models.detection", "detection method")
