"""`augment detect`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import augment
from augment.cli import findings, options
from augment.core.errors import InputError
from augment.models.detection.methods import DEFAULT_DETECTOR, DETECTORS, FALSE_ALARMS


@options.reads_recordings
def detect(
    data: Annotated[Path, Argument(metavar="DATA", help="The recordings or windows to check.")],
    *,
    out: Annotated[Path, Option(metavar="ALARMS.csv", help="A row per window: score, alarm and channel.")],
    healthy: Annotated[
        Path | None,
        Option(
            metavar="DATA", help="Healthy recordings to learn from. If labelled, the rest are known faults."
        ),
    ] = None,
    saved: Annotated[
        Path | None, Option("--from", metavar="DETECTOR", help="Use a saved detector in place of --healthy.")
    ] = None,
    save_detector: Annotated[Path | None, Option(metavar="DETECTOR", help="Keep the detector.")] = None,
    summary: options.Summary = None,
    events: findings.Events = None,
    report: findings.Report = None,
    false_alarms: Annotated[
        str | None,
        Option(metavar="SHARE", help=f"Of healthy windows, as 0.01 or 1%.  [default: {FALSE_ALARMS:.0%}]"),
    ] = None,
    method: Annotated[
        str | None,
        Option(metavar="NAME", help=f"One of: {', '.join(DETECTORS)}.  [default: {DEFAULT_DETECTOR}]"),
    ] = None,
    generator: Annotated[
        str | None,
        Option(metavar="NAME", help="Adds healthy windows, such as rare-normals.  [default: none]"),
    ] = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    reading: dict[str, Any],
) -> None:
    """Learn healthy recordings, and raise an alarm for windows unlike them.

    \b
    Example:
      augment detect today.csv --healthy last-month.csv --window 60 --out alarms.csv --save-detector pump.detector
      augment detect tomorrow.csv --from pump.detector --out alarms.csv --report pump.html
    """
    from augment.cli import terminal
    from augment.data.labels import spelled_label
    from augment.io.outputs import check_outputs
    from augment.models.reading import load_to_judge

    with terminal.running() as progress:
        check_outputs([out, summary, events, report, save_detector], [data, healthy, saved])
        settings = options.given(
            false_alarms=options.parse_share(false_alarms),
            method=method,
            generator=None if generator == "none" else generator,
            steps=steps,
        )
        if healthy and not saved:
            known = augment.load(healthy, **reading)
            shape = None if known.channels is None else known.channel_names, known.X.shape[-1], known.rate
            detector = augment.Detector(**settings, device=device, seed=seed)
        elif saved and not healthy:
            if settings:
                raise InputError(
                    "a saved detector keeps its method and threshold; to change them, give --healthy"
                )
            detector = augment.Detector.load(saved, device=device)
            own = detector.preprocessor_
            shape = own.channels, own.length, own.rate
        else:
            raise InputError("give either healthy recordings with --healthy, or a saved detector with --from")
        windows = load_to_judge(data, *shape, **reading | {"healthy_label": None})
        if windows.y is not None and reading["healthy_label"] in windows.y.astype(str):
            windows = replace(windows, healthy=spelled_label(reading["healthy_label"], windows.y))
        if healthy:
            detector.fit(known, progress=progress)
        found = detector.assess(windows)
        findings.write(found, out, summary, events, report)
        if save_detector:
            detector.save(save_detector)
    findings.show(found)
    terminal.say(
        f"Wrote {out}: {found.windows.alarm.sum():,} alarms in {len(windows):,} windows. "
        f"A healthy machine would raise about {detector.false_alarms * len(windows):,.1f}."
    )
