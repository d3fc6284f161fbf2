"""Saved generators: the real windows, the design, and any trained weights. The rest is measured again."""

from dataclasses import asdict

from augment.bundles import read_bundle, write_bundle
from augment.files import PathLike
from augment.fitting import Design, FittedGenerator, fit_generator
from augment.windows import Windows
from generators.methods import Options

KIND, FORMAT_VERSION = "generator", 1


def save_generator_file(fitted: FittedGenerator, path: PathLike) -> None:
    contents = {
        "design": asdict(fitted.design),
        "real": vars(fitted.real),
        "weights": fitted.generator.weights,
    }
    write_bundle(path, KIND, FORMAT_VERSION, contents)


def load_generator_file(path: PathLike) -> FittedGenerator:
    with read_bundle(path, KIND, FORMAT_VERSION) as contents:
        design = Design(**contents["design"] | {"options": Options(**contents["design"]["options"])})
        return fit_generator(Windows(**contents["real"]), design, contents["weights"])
