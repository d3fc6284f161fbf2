"""The table of regression methods, by the names that the CLI, the API and saved soft sensors use."""

from typing import TYPE_CHECKING

from generators.methods import class_named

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
    return class_named(name, REGRESSORS, "augment.regressors", "method for numeric values")
