"""`augment train`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import augment
from augment.cli import options
from augment.generators.methods import DEFAULT_METHOD
from augment.models.diagnosis.methods import ANALOGY, DEFAULT_DIAGNOSER, DIAGNOSERS
from augment.models.regression.methods import JOINT_Y_PLS, REGRESSORS

WITH_OWN_CHANNELS = (ANALOGY, JOINT_Y_PLS)


@options.reads_recordings
def train(
    data: Annotated[Path, Argument(metavar="DATA", help="Recordings or windows, with labels or values.")],
    *,
    out: Annotated[Path, Option(metavar="MODEL", help="Where the model goes.")],
    target: Annotated[
        list[Path] | None,
        Option(
            metavar="DATA",
            help="Windows from where the model will be used. Labels are ignored. "
            "For transitive, repeat it, the nearest first.",
        ),
    ] = None,
    labelled_target: Annotated[
        Path | None, Option(metavar="DATA", help="A few labelled windows from there.")
    ] = None,
    method: Annotated[
        str,
        Option(metavar="NAME", help=f"One of: {', '.join(DIAGNOSERS)}. For values: {', '.join(REGRESSORS)}."),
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
            metavar="PART=POLICY",
            help="input, features or classifier = freeze, fine-tune or retrain.",
        ),
    ] = None,
    unknown: Annotated[
        bool, Option("--unknown", help="Label windows that are like no known class unknown.")
    ] = False,
    false_alarms: Annotated[
        str | None,
        Option(metavar="SHARE", help="Of healthy windows that may be called faulty, as 0.01 or 1%."),
    ] = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    reading: dict[str, Any],
) -> None:
    """Generate, vet, train and adapt, and save one model.

    \b
    Example:
      augment train manifest.csv --window 1024 --target new-machine.npz --out pump.model
      augment train plant.csv --value-column butane --labelled-target lab.csv --out butane.model
    """
    from augment.cli import terminal
    from augment.io.outputs import check_outputs

    with terminal.running() as progress:
        targets = target or []
        check_outputs([out], [data, *targets, labelled_target, pretrained])
        source = augment.load(data, **reading)
        shared: dict[str, Any] = {"method": method, "steps": steps, "device": device, "seed": seed}
        model: augment.Diagnoser | augment.SoftSensor
        if source.value is None:
            model = augment.Diagnoser(
                generator=None if generator == "none" else generator,
                rpm_range=options.parse_range(rpm_range),
                pretrained=pretrained,
                parts={part: policy for part, _, policy in (text.partition("=") for text in parts or [])},
                unknown=unknown,
                false_alarms=options.parse_share(false_alarms),
                **shared,
            )
        elif any((unknown, false_alarms, rpm_range, pretrained, parts)) or generator not in (
            DEFAULT_METHOD,
            "none",
        ):
            raise augment.InputError(
                "--generator, --rpm-range, --pretrained, --part, --unknown and --false-alarms are for labels; "
                "leave them out"
            )
        elif len(targets) > 1:
            raise augment.InputError("a soft sensor adapts to one --target; join them")
        elif _are_lives(source, reading) and method == DEFAULT_DIAGNOSER and not (targets or labelled_target):
            augment.RemainingLife(seed=seed).fit(source).save(out)
            terminal.say(
                f"Wrote {out}: remaining life of up to {source.value.max():,.0f} s, from condition indicators."
            )
            return
        else:
            model = augment.SoftSensor(**shared)
        load = partial(_load_target, source=source, reading=reading, own_channels=method in WITH_OWN_CHANNELS)
        unlabelled = [load(path, labelled=False) for path in targets]
        labelled = load(labelled_target, labelled=True) if labelled_target else None
        domains = unlabelled if source.value is None else next(iter(unlabelled), None)
        model.fit(source, target=domains, labelled_target=labelled, progress=progress).save(out)
    if source.value is None:
        learned = ", ".join(map(str, model.classes_))
    else:
        learned = "values from {lowest:.4g} to {highest:.4g}".format(**model.scale_)
    terminal.say(f"Wrote {out}: {method}, for {learned}.")
    terminal.say("To learn how well it does on conditions that it has not seen, run augment evaluate.")


def _are_lives(source: augment.Windows, reading: dict[str, Any]) -> bool:
    """Whether the windows are vibration of machines that ran to failure."""
    from augment.data.context import infer_kind

    kind = source.kind or infer_kind(source.X[:: -(-len(source) // 128)], source.rate)
    return reading["remaining_life"] and kind == "vibration" and source.time is not None


def _load_target(
    path: Path, source: augment.Windows, reading: dict[str, Any], *, labelled: bool, own_channels: bool
) -> augment.Windows:
    """With `own_channels`, the target's need not be the source's, which are all that --channels names."""
    from augment.io.loading import load_like
    from augment.models.regression.reading import load_inputs

    length, reading = source.X.shape[-1], reading | {"healthy_label": None}
    reading |= {"channels": None} if own_channels else {}
    if source.value is None:
        expected = None if own_channels else source.channel_names
        return load_like(path, length, source.rate, expected_channels=expected, **reading)
    channels = None if own_channels or source.channels is None else source.channel_names
    return load_inputs(path, channels, length, source.rate, values=labelled, **reading)
