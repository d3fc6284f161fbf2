"""Saved generators: the real windows, the options, and any trained weights. The rest is measured again."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from augment.core.files import PathLike
from augment.data.windows import Windows
from augment.generators.base import Weights
from augment.io.bundles import read_bundle, version_of_bundle, write_bundle
from augment.pipeline.generation.request import Request
from augment.quality.gate.gate import PASS_RATE

KIND, FORMAT_VERSION = "generator", 2
# In format 1 their networks wrote envelopes and residuals, which nothing reads any longer.
REFITTED = ("wgan-gp", "cgan", "vae", "bigan", "diffusion")

log = logging.getLogger("augment")


class GeneratorState(NamedTuple):
    """All that determines a generator and its gate."""

    request: Request
    real: Windows  # with their clusters
    limits: np.ndarray  # (channels, 2)
    weights: Weights | None = None


def write_generator(state: GeneratorState, path: PathLike) -> None:
    request = state.request
    design = {
        "options": request.generator_options,
        "conditions": request.condition_columns,
        "pass_rate": request.pass_rate if request.gate else None,
        "limits": state.limits.tolist(),
        "seed": request.seed,
        "select": request.select,
    }
    write_bundle(
        path, KIND, FORMAT_VERSION, {"design": design, "real": vars(state.real), "weights": state.weights}
    )


@contextmanager
def read_generator(path: PathLike) -> Iterator[GeneratorState]:
    with read_bundle(path, KIND, FORMAT_VERSION) as contents:
        design = contents["design"]
        request = Request(
            **design["options"],
            conditions=dict.fromkeys(design["conditions"]),
            gate=design["pass_rate"] is not None,
            pass_rate=design["pass_rate"] or PASS_RATE,
            seed=design["seed"],
            select=design["select"],
        )
        weights = contents["weights"]
        if request.method in REFITTED and version_of_bundle(path) == 1:
            log.warning(
                f"{path}: its networks are of an earlier design, so they are trained again from its windows and "
                "settings. Keep the result with --save-generator."
            )
            request, weights = replace(request, device="auto"), None
        yield GeneratorState(request, Windows(**contents["real"]), np.array(design["limits"]), weights)
