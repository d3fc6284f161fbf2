"""Generate and vet fault time series.

    data = augment.load("manifest.csv", window=2048)
    more = augment.generate(data, cluster=True, per_class=200, seed=0)

Every name loads on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from augment.loading import load
    from augment.pipeline import ShortfallError, generate
    from augment.windows import Windows
    from quality.errors import InputError

__version__ = "0.1.0"
__all__ = ["InputError", "ShortfallError", "Windows", "generate", "load"]

_HOMES = {
    "InputError": "quality.errors",
    "ShortfallError": "augment.pipeline",
    "Windows": "augment.windows",
    "generate": "augment.pipeline",
    "load": "augment.loading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'augment' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
