"""The table of diagnosis methods, by the names that the CLI, the API and saved models use."""

from typing import Any

from augment.core.registry import class_named

DEFAULT_DIAGNOSER, TRANSITIVE, ANALOGY = "ensemble", "transitive", "analogy"
ADAPTING_NETWORKS = ("adabn", "mmd", "multilayer-mmd", "coral", "dann", "cdan", "lmmd", "sae-lk")
DIAGNOSERS = {
    # The last two first bring the source nearer to the target.
    **dict.fromkeys((DEFAULT_DIAGNOSER, TRANSITIVE, ANALOGY), "ensemble.method.Ensemble"),
    "lines": "fault_frequencies.Lines",
    "features": "shallow.OnFeatures",
    **dict.fromkeys(("source-only", *ADAPTING_NETWORKS), "deep.Deep"),
    "adabn": "deep.AdaBN",
    "sae-lk": "autoencoder.SaeLk",
    "fine-tune": "deep.FineTune",
    "matching": "matching.Matching",
    "tca": "shallow.Tca",
    "jda": "shallow.Jda",
    "meda": "meda.Meda",
    "tradaboost": "shallow.TrAdaBoost",
}
NEED_TARGET = (*ADAPTING_NETWORKS, "matching", "tca", "jda", "meda", TRANSITIVE)
NEED_LABELLED_TARGET = ("fine-tune", "tradaboost", ANALOGY)
WITHOUT_NETWORK = ("lines", "features", "tca", "jda", "meda", "tradaboost", "sae-lk")


def diagnoser_named(name: str) -> Any:
    return class_named(name, DIAGNOSERS, "augment.models.diagnosis", "diagnosis method")
