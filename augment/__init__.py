"""Generate and vet fault time series.

    data = augment.load("manifest.csv", window=2048)
    more = augment.generate(data, cluster=True, per_class=200, seed=0)
    augment.quality_report(data, more).save("report.html")

Every name loads on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from augment.core import __version__ as __version__

if TYPE_CHECKING:
    from augment import examples as examples
    from augment import metrics as metrics
    from augment import transforms as transforms
    from augment.core.errors import InputError as InputError
    from augment.data.windows import Windows as Windows
    from augment.evaluation.run import evaluate as evaluate
    from augment.io.loading import load as load
    from augment.models.detection.detector import Detector as Detector
    from augment.models.diagnosis.diagnoser import Diagnoser as Diagnoser
    from augment.models.monitoring.assessment import Assessment as Assessment
    from augment.models.regression.life import RemainingLife as RemainingLife
    from augment.models.regression.soft_sensor import SoftSensor as SoftSensor
    from augment.pipeline.dataset import AugmentedDataset as AugmentedDataset
    from augment.pipeline.generation.run import ShortfallError as ShortfallError
    from augment.pipeline.generation.run import generate as generate
    from augment.pipeline.inspection.run import inspect as inspect
    from augment.pipeline.sampler import FaultOversampler as FaultOversampler
    from augment.pipeline.simulation.run import simulate as simulate
    from augment.pipeline.vetting.report import QualityReport as QualityReport
    from augment.pipeline.vetting.run import quality_report as quality_report


_HOMES = {
    "Assessment": "augment.models.monitoring.assessment",
    "AugmentedDataset": "augment.pipeline.dataset",
    "Detector": "augment.models.detection.detector",
    "Diagnoser": "augment.models.diagnosis.diagnoser",
    "FaultOversampler": "augment.pipeline.sampler",
    "InputError": "augment.core.errors",
    "QualityReport": "augment.pipeline.vetting.report",
    "RemainingLife": "augment.models.regression.life",
    "ShortfallError": "augment.pipeline.generation.run",
    "SoftSensor": "augment.models.regression.soft_sensor",
    "Windows": "augment.data.windows",
    "evaluate": "augment.evaluation.run",
    "generate": "augment.pipeline.generation.run",
    "inspect": "augment.pipeline.inspection.run",
    "load": "augment.io.loading",
    "quality_report": "augment.pipeline.vetting.run",
    "simulate": "augment.pipeline.simulation.run",
}
__all__ = [*_HOMES, "examples", "metrics", "transforms"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'augment' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name) if name in _HOMES else import_module(f"augment.{name}")


def __dir__() -> list[str]:
    return __all__
