"""The table of regression methods, by the names that the CLI, the API and saved soft sensors use."""

from typing import Any

from augment.core.registry import class_named

DEFAULT_REGRESSOR = "ensemble"
NEED_TARGET = ("dann", "mmd")
REGRESSORS = {
    DEFAULT_REGRESSOR: "ensemble.Ensemble",
    **dict.fromkeys(("source-only", "target-only", "pooled", *NEED_TARGET, "fine-tune"), "deep.Recurrent"),
    "da-elm": "shallow.AdaptingElm",
    "just-in-time": "shallow.JustInTime",
}
NEED_LABELLED_TARGET = ("target-only", "pooled", "fine-tune", "da-elm")


def regressor_named(name: str) -> Any:
    return class_named(name, REGRESSORS, "augment.models.regression", "method for numeric values")
