"""`augment generate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import augment
from augment.cli import options
from augment.generators.methods import LOSSES, METHODS

if TYPE_CHECKING:
    from augment.data.windows import Windows


@options.reads_recordings
def generate(
    data: Annotated[
        Path | None, Argument(metavar="DATA", help="A manifest, a folder per class, a table or a window set.")
    ] = None,
    *,
    out: Annotated[
        Path, Option(metavar="OUT.npz", help="Where all windows go: .npz, .csv, .parquet or .mat.")
    ],
    cluster: Annotated[
        bool, Option("--cluster", help="Fit one generator per cluster of each class.")
    ] = False,
    method: Annotated[str | None, Option(metavar="NAME", help=f"One of: {', '.join(METHODS)}.")] = None,
    per_class: options.PerClass = None,
    rpm_range: options.RpmRange = None,
    pass_rate: options.PassRate = None,
    limits: options.Limits = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    scheduler: options.Scheduler = None,
    save_generator: Annotated[
        Path | None, Option(metavar="G", help="Keep the generator and its gate.")
    ] = None,
    from_generator: Annotated[
        Path | None, Option("--from", metavar="G", help="Sample from a kept one.")
    ] = None,
    gate: Annotated[bool, Option(help="Vet the windows.")] = True,
    select: Annotated[bool, Option("--select", help="End the gate with VAE selection.")] = False,
    align: Annotated[bool, Option(help="Align the phase of vibration before SMOTE blends it.")] = True,
    pretrain: Annotated[bool, Option(help="Pre-train wgan-gp or bigan on all windows.")] = True,
    screen: Annotated[bool, Option(help="Screen samples by TRH before the critic.")] = True,
    steps: options.Steps = None,
    loss: Annotated[str, Option(metavar="NAME", help=f"For cgan: {', '.join(LOSSES)}.")] = LOSSES[0],
    conditions: Annotated[
        list[str] | None,
        Option(
            "--condition", metavar="COLUMN[=LO:HI]", help="For cgan: a numeric column, and a range to cover."
        ),
    ] = None,
    reading: dict[str, Any],
) -> None:
    """Top every class up with synthetic windows that pass the gate.

    If a class stays short, the result goes to OUT.partial.npz and the exit status is 3.

    \b
    Example:
      augment generate manifest.csv --window 1024 --cluster --per-class 200 --out balanced.npz
    """
    from augment.cli import terminal
    from augment.data.export import writer_for
    from augment.io.loading import read
    from augment.io.outputs import check_outputs
    from augment.pipeline.generation.request import Request

    partial, shortfall = out.with_name(f"{out.stem}.partial{out.suffix}"), None
    with terminal.running() as progress:
        writer_for(out)
        check_outputs([out, partial, save_generator], [data, from_generator])
        loaded = None if data is None else read(data, **reading)
        pretrains = Request(method=method or "", cluster=cluster, pretrain=pretrain).takes_unlabelled
        windows, unlabelled = (
            (loaded.windows, loaded.unlabelled() if pretrains else None) if loaded else (None, None)
        )
        del loaded  # It holds the recordings.
        named = [text.partition("=") for text in conditions or []]
        try:
            result = augment.generate(
                windows,
                cluster=cluster,
                method=method,
                per_class=per_class,
                unlabelled=unlabelled,
                seed=seed,
                device=device,
                scheduler=scheduler,
                limits=options.parse_limits(limits),
                save_generator=save_generator,
                from_generator=from_generator,
                rpm_range=options.parse_range(rpm_range),
                conditions={name: options.parse_range(bounds) for name, _, bounds in named},
                gate=gate,
                select=select,
                align=align,
                pretrain=pretrain,
                screen=screen,
                steps=steps,
                loss=loss,
                progress=progress,
                **options.given(pass_rate=pass_rate),
            )
        except augment.ShortfallError as error:
            result, out, shortfall = error.partial, partial, error.args[0]
        result.save(out)
    show_summary(result, out)
    if shortfall:
        terminal.say(shortfall, stderr=True)
        raise Exit(terminal.SHORT)


def show_summary(result: Windows, path: Path) -> None:
    from augment.cli import terminal

    terminal.show_table(
        {"Class": False, "Real": True, "Clusters": True, "Generated": True, "Refused": False, "Kept": True},
        (
            (
                row["label"],
                f"{row['real']} ({row['stopped']} stopped)" if row["stopped"] else row["real"],
                row["clusters"],
                row["generated"],
                terminal.tally(row["refused"]),
                row["kept"],
            )
            for row in result.settings["classes"]
        ),
    )
    synthetic = int(result.is_synthetic.sum())
    terminal.say(f"Wrote {path}: {len(result) - synthetic:,} real and {synthetic:,} synthetic windows.")
