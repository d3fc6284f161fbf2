"""The table of regression methods, by the names that the CLI, the API and saved soft sensors use."""

from typing import Any

from augment.core.registry import class_named

DEFAULT_REGRESSOR, JOINT_Y_PLS = "ensemble", "jy-pls"
NEED_TARGET = ("dann", "mmd")
REGRESSORS = {
    DEFAULT_REGRESSOR: "ensemble.Ensemble",
    **dict.fromkeys(("source-only", "target-only", "pooled", *NEED_TARGET, "fine-tune"), "deep.Recurrent"),
    "da-elm": "shallow.AdaptingElm",
    "just-in-time": "just_in_time.JustInTime",
    "gmvae": "gmvae.MixtureVae",
    JOINT_Y_PLS: "joint_pls.JointYPls",
}
NEED_LABELLED_TARGET = ("target-only", "pooled", "fine-tune", "da-elm", JOINT_Y_PLS)


def regressor_named(name: str) -> Any:
    return class_named(name, REGRESSORS, "augment.models.regression", "method for numeric values")
