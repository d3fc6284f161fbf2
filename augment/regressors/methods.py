"""The table of regression methods, by the names that the CLI, the API and saved soft sensors use."""

from importlib import import_module
from typing import TYPE_CHECKING

from quality.errors import InputError

if TYPE_CHECKING:
    from augment.regressors.base import Method

DEFAULT_REGRESSOR = "ensemble"
NEED_TARGET = ("dann", "mmd")
REGRESSORS = {
    DEFAULT_REGRESSOR: "ensemble.Ensemble",
    **dict.fromkeys(("source-only", "target-only", "pooled", *NEED_TARGET), "deep.Recurrent"),
    "fine-tune": "deep.FineTune",
    "da-elm": "elm.AdaptingElm",
    "just-in-time": "local.JustInTime",
}
NEED_LABELLED_TARGET = ("target-only", "pooled", "fine-tune", "da-elm")


def regressor_named(name: str) -> "type[Method]":
    if name not in REGRESSORS:
        raise InputError(f"'{name}' is not a method for numeric values; choose from {', '.join(REGRESSORS)}")
    module, kind = REGRESSORS[name].split(".")
    return getattr(import_module(f"augment.regressors.{module}"), kind)
