"""`augment train`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import augment
from augment.cli import options
from augment.diagnosers.methods import DEFAULT_DIAGNOSER, DIAGNOSERS
from generators.methods import DEFAULT_METHOD


@options.reads_recordings
def train(
    data: Annotated[Path, Argument(metavar="DATA", help="Labelled recordings or windows.")],
    *,
    out: Annotated[Path, Option(metavar="MODEL", help="Where the model goes.")],
    target: Annotated[
        Path | None,
        Option(metavar="DATA", help="Windows from where the model will be used. Labels are ignored."),
    ] = None,
    labelled_target: Annotated[
        Path | None, Option(metavar="DATA", help="A few labelled windows from there.")
    ] = None,
    method: Annotated[
        str, Option(metavar="NAME", help=f"One of: {', '.join(DIAGNOSERS)}.")
    ] = DEFAULT_DIAGNOSER,
    generator: Annotated[str, Option(metavar="NAME", help="A method of generate, or none.")] = DEFAULT_METHOD,
    rpm_range: options.RpmRange = None,
    pretrained: Annotated[
        Path | None, Option(metavar="MODEL", help="Start from this model's network.")
    ] = None,
    parts: Annotated[
        list[str] | None,
        Option(
            "--part",
            metavar="PART=FATE",
            help="input, features or classifier = freeze, fine-tune or retrain.",
        ),
    ] = None,
    steps: Annotated[int | None, Option(metavar="N", min=1, help="How long a network trains.")] = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    reading: dict[str, Any],
) -> None:
    """Generate, vet, train and adapt, and save one model.

    \b
    Example:
      augment train manifest.csv --window 1024 --target new-machine.npz --out pump.model
    """
    from augment.cli import terminal
    from augment.diagnosers.reading import load_like
    from augment.files import check_outputs

    with terminal.running() as progress:
        check_outputs([out], [data, target, labelled_target, pretrained])
        source = augment.load(data, **reading)
        unlabelled, labelled = (
            None
            if path is None
            else load_like(path, source.X.shape[-1], source.rate, **reading | {"healthy_label": None})
            for path in (target, labelled_target)
        )
        model = augment.Diagnoser(
            method=method,
            generator=None if generator == "none" else generator,
            rpm_range=options.parse_range(rpm_range),
            pretrained=pretrained,
            parts={part: fate for part, _, fate in (text.partition("=") for text in parts or [])},
            steps=steps,
            device=device,
            seed=seed,
        )
        model.fit(source, target=unlabelled, labelled_target=labelled, progress=progress).save(out)
    terminal.say(f"Wrote {out}: {method}, for {', '.join(map(str, model.classes_))}.")
    terminal.say("To learn how well it does on conditions that it has not seen, run augment evaluate.")
