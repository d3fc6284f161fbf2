"""Generate and vet fault time series.

    data = augment.load("manifest.csv", window=2048)
    more = augment.generate(data, cluster=True, per_class=200, seed=0)
    augment.quality_report(data, more).save("report.html")

Every name loads on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from augment import examples as examples
    from augment import metrics as metrics
    from augment import transforms as transforms
    from augment.dataset import AugmentedDataset as AugmentedDataset
    from augment.detection import Detector as Detector
    from augment.diagnosis import Diagnoser as Diagnoser
    from augment.evaluation.run import evaluate as evaluate
    from augment.inspection import inspect as inspect
    from augment.loading import load as load
    from augment.pipeline import ShortfallError as ShortfallError
    from augment.pipeline import generate as generate
    from augment.report import QualityReport as QualityReport
    from augment.sampler import FaultOversampler as FaultOversampler
    from augment.simulation import simulate as simulate
    from augment.soft_sensor import SoftSensor as SoftSensor
    from augment.vetting import quality_report as quality_report
    from augment.windows import Windows as Windows
    from quality.errors import InputError as InputError

__version__ = "0.1.0"

_HOMES = {
    "AugmentedDataset": "augment.dataset",
    "Detector": "augment.detection",
    "Diagnoser": "augment.diagnosis",
    "FaultOversampler": "augment.sampler",
    "InputError": "quality.errors",
    "QualityReport": "augment.report",
    "ShortfallError": "augment.pipeline",
    "SoftSensor": "augment.soft_sensor",
    "Windows": "augment.windows",
    "evaluate": "augment.evaluation.run",
    "generate": "augment.pipeline",
    "inspect": "augment.inspection",
    "load": "augment.loading",
    "quality_report": "augment.vetting",
    "simulate": "augment.simulation",
}
__all__ = [*_HOMES, "examples", "metrics", "transforms"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'augment' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name) if name in _HOMES else import_module(f"augment.{name}")


def __dir__() -> list[str]:
    return __all__
