"""The table of methods, by the names that the CLI, the API and saved files use. Each loads on first use."""

from dataclasses import dataclass
from typing import Any

from augment.core.errors import InputError
from augment.core.registry import class_named, require_choice

DEFAULT_METHOD, CLUSTER_METHOD = "default", "wgan-gp"
TRANSFORM_METHODS = (
    "noise",
    "coloured-noise",
    "time-warp",
    "window-warp",
    "magnitude-warp",
    "stretch",
    "scaling",
    "shift",
    "tick-editing",
    "drift",
    "speed",
    "path",
    "background",
    "severity",
    "operating-point",
)
METHODS = {
    DEFAULT_METHOD: "recipes.default.DefaultRecipe",
    CLUSTER_METHOD: "gan.wgan.ClusterGAN",
    "cgan": "gan.cgan.ConditionalGAN",
    "waveform-wgan-gp": "gan.waveform.WaveformGAN",
    "surrogate": "surrogates.Surrogates",
    "simulator": "bearing.fitted.FittedSimulator",
    "smote": "smote.Smote",
    "borderline-smote": "smote.BorderlineSmote",
    "adasyn": "smote.Adasyn",
    "smote-noise": "smote.SmoteWithNoise",
    "dba": "oversampling.BarycentreAveraging",
    "vae": "latent.vae.VariationalAutoencoder",
    "bigan": "latent.bigan.BidirectionalGAN",
    "bigan-mixture": "latent.mixture.MixtureBiGAN",
    "diffusion": "latent.diffusion.Diffusion",
    "latent-smote": "latent.interpolation.LatentSmote",
    "graph-gan": "latent.graph.GraphGAN",
    "gaf": "latent.angular_fields.AngularFieldGAN",
    "sparse-filling": "latent.pooled_features.SparseFilling",
    "rare-normals": "latent.interpolation.RareNormals",
} | dict.fromkeys(TRANSFORM_METHODS, "recipes.base.OneTransform")
HYBRIDS = (CLUSTER_METHOD, "cgan", "vae", "bigan", "bigan-mixture", "diffusion")
# These are fitted to statistics of the real windows, which the gate measures too.
MATCH_STATISTICS = (*HYBRIDS, "surrogate", "simulator")
LOSSES = ("wasserstein-gp", "wasserstein", "standard")


@dataclass(frozen=True, kw_only=True)
class Options:
    """A method and its switches. See `augment.generate`."""

    method: str = DEFAULT_METHOD
    align: bool = True
    pretrain: bool = True
    screen: bool = True
    loss: str = LOSSES[0]
    steps: int | None = None
    device: str = "cpu"
    sampler: Any = None  # The user's imbalanced-learn oversampler, whose class `method` then names.

    def __post_init__(self) -> None:
        methods = METHODS if self.sampler is None else (self.method,)
        for name, choices in (("method", methods), ("loss", LOSSES), ("device", ("auto", "cpu", "cuda"))):
            require_choice(getattr(self, name), choices, name)
        if self.loss != LOSSES[0] and self.method != "cgan":
            raise InputError(f"the loss is a choice only for --method cgan, not for {self.method}")

    @property
    def generator(self) -> Any:
        if self.sampler is None:
            return generator_named(self.method)
        return class_named(self.method, {self.method: "smote.OwnSampler"}, "augment.generators", "method")


def generator_named(name: str) -> Any:
    return class_named(name, METHODS, "augment.generators", "method")
