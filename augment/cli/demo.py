"""`augment demo`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import augment
from augment.cli import options
from augment.cli.generate import show_summary

if TYPE_CHECKING:
    from augment.data.windows import Windows

PER_CLASS = 100


def demo(
    out: Annotated[Path, Option(metavar="FOLDER", help="Where the files go.")] = Path("augment-demo"),
    seed: options.Seed = 0,
) -> None:
    """Run the main job on a small simulated bearing set, and show a picture. It downloads nothing.

    \b
    Example:
      augment demo --out augment-demo
    """
    import webbrowser

    from augment.cli import terminal
    from augment.core.files import replacing

    source, balanced, picture = out / "simulated.npz", out / "balanced.npz", out / "comparison.png"
    terminal.say("The input is simulated, not recorded: a 6205 bearing, healthy and with three faults.")
    terminal.say(f"Running: augment generate {source} --cluster --per-class {PER_CLASS} --out {balanced}")
    with terminal.running() as progress:
        data = augment.examples.bearing(seed=seed)
        data.save(source)
        result = augment.generate(data, cluster=True, per_class=PER_CLASS, seed=seed, progress=progress)
        result.save(balanced)
        with replacing(picture) as file:
            file.write(_picture_of(result))
    show_summary(result, balanced)
    terminal.say(f"Wrote {picture}: input and synthetic windows side by side.")
    if sys.stdout.isatty():
        webbrowser.open(picture.resolve().as_uri())


def _picture_of(result: Windows) -> bytes:
    """A PNG of each class's input beside its synthetic windows."""
    from augment.data.selection import context_of, labels_of
    from augment.quality.report.figures import Comparison
    from augment.quality.report.plot_data import Pair

    def pair(label: str) -> Pair:
        real, new = (result[(result.y == label) & (result.is_synthetic == side)] for side in (False, True))
        return Pair(label, real.X[:, 0], new.X[:, 0], real.speeds, new.speeds, context_of(result), "g")

    labels = dict.fromkeys(labels_of(result).tolist())
    return Comparison(len(labels), "simulated input").png([pair(label) for label in labels])
