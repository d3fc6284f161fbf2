"""`augment simulate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import augment
from augment.cli import options

if TYPE_CHECKING:
    from augment.data.windows import Windows


@options.reads_recordings
def simulate(
    *,
    out: Annotated[Path, Option(metavar="OUT.npz", help="Where the real and the simulated windows go.")],
    faults: Annotated[
        str,
        Option(
            metavar="LIST", help="Any of inner, outer, ball, cage and unbalance. Combine as in inner+outer."
        ),
    ] = "inner,outer,ball",
    healthy: Annotated[
        Path | None, Option(metavar="DATA", help="Healthy recordings to lay the faults on.")
    ] = None,
    real: Annotated[
        Path | None,
        Option(metavar="DATA", help="Healthy and faulty recordings. The faults are kept and fitted."),
    ] = None,
    per_class: Annotated[
        int | None, Option(metavar="N", help="Top every class up to N windows.  [default: 200]")
    ] = None,
    rpm_range: options.RpmRange = None,
    rollers: Annotated[bool, Option("--rollers", help="The elements are rollers, not balls.")] = False,
    defect_mm: Annotated[
        float | None, Option(metavar="MM", help="The defects' width.  [default: varied]")
    ] = None,
    defect_deg: Annotated[
        float | None,
        Option(metavar="DEGREES", help="An outer defect's angle from the load.  [default: varied]"),
    ] = None,
    ramp: Annotated[float, Option(metavar="RPM/S", help="The change of speed within each window.")] = 0.0,
    speed_error: Annotated[
        float | None,
        Option(metavar="SHARE", help="How far true speeds may be off the stated ones.  [default: 0.03]"),
    ] = None,
    seed: options.Seed = 0,
    scheduler: options.Scheduler = None,
    reading: dict[str, Any],
) -> None:
    """Simulate bearing faults and unbalance, on your own healthy recordings or alone.

    --bearing is a catalogue name, or elements,diameter,pitch diameter,contact angle: 9,7.94,39.04,0 in mm, or
    9,0.3126in,1.537in,0. Unbalance needs no bearing.

    \b
    Example:
      augment simulate --bearing 6205 --faults inner,outer,ball --healthy healthy.npz --out simulated.npz
      augment simulate --faults unbalance --healthy healthy.npz --rpm 1500 --out simulated.npz
    """
    from augment.cli import terminal
    from augment.data.export import writer_for
    from augment.io.outputs import check_outputs

    with terminal.running() as progress:
        writer_for(out)
        check_outputs([out], [healthy, real])
        speeds, alone = options.parse_range(rpm_range), {}
        if not (healthy or real):
            alone = {name: reading[name] for name in ("rate", "window", "healthy_label")}
            speeds = speeds or (None if reading["rpm"] is None else (reading["rpm"], reading["rpm"]))
        result = augment.simulate(
            reading["bearing"],
            faults,
            healthy=augment.load(healthy, **reading) if healthy else None,
            real=augment.load(real, **reading) if real else None,
            rpm_range=speeds,
            rollers=rollers,
            defect_mm=defect_mm,
            defect_deg=defect_deg,
            ramp=ramp,
            seed=seed,
            scheduler=scheduler,
            progress=progress,
            **options.given(per_class=per_class, speed_error=speed_error, **alone),
        )
        result.save(out)
    _show_summary(result, out)


def _show_summary(result: Windows, path: Path) -> None:
    from collections import Counter

    from augment.cli import terminal
    from augment.data.selection import labels_of

    speeds = sorted(set(result.settings["ranges"]["rpm"]))
    orders = {"unbalance": 1.0} if "unbalance_ratio" in result.changes else {}
    if result.geometry:
        count, diameter, pitch, angle = result.geometry
        terminal.say(
            f"Bearing: {count:g} elements of {diameter:.4g} mm, pitch diameter {pitch:.4g} mm, "
            f"contact angle {angle:g} degrees."
        )
        orders = result.geometry.fault_orders() | orders
    terminal.show_table(
        {"Fault": False, "Shaft order": True} | {f"Hz at {rpm:g} rpm": True for rpm in speeds},
        (
            (kind, f"{order:.4f}", *(f"{order * rpm / 60:.5g}" for rpm in speeds))
            for kind, order in orders.items()
        ),
    )
    y, synthetic = labels_of(result), result.is_synthetic
    real, made = Counter(y[~synthetic].tolist()), Counter(y[synthetic].tolist())
    terminal.show_table(
        {"Class": False, "Real": True, "Simulated": True},
        ((label, real[label], made[label]) for label in real | made),
    )
    terminal.say(
        f"Wrote {path}: {real.total():,} real and {made.total():,} simulated windows "
        f"of {result.X.shape[-1]:,} samples at {result.rate:g} Hz."
    )
