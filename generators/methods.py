"""The table of methods, by the names that the CLI, the API and saved files use. Each loads on first use."""

from importlib import import_module
from typing import TYPE_CHECKING

from quality.errors import InputError

if TYPE_CHECKING:
    from generators.base import Generator

METHODS = {"wgan-gp": ("generators.gan.wgan", "ClusterGAN")}
CLUSTER_METHOD = "wgan-gp"


def method_named(name: str) -> "type[Generator]":
    if name not in METHODS:
        raise InputError(f"there is no method '{name}'; choose from {', '.join(METHODS)}")
    module, generator = METHODS[name]
    return getattr(import_module(module), generator)
