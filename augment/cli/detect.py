"""`augment detect`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import augment
from augment.cli import options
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
      augment detect tomorrow.csv --from pump.detector --out alarms.csv
    """
    from augment.cli import terminal
    from augment.core.csv import write_csv
    from augment.io.loading import load_like
    from augment.io.outputs import check_outputs
    from augment.models.detection.tables import recording_table

    with terminal.running() as progress:
        check_outputs([out, summary, save_detector], [data, healthy, saved])
        settings = options.given(
            false_alarms=options.parse_share(false_alarms),
            method=method,
            generator=None if generator == "none" else generator,
            steps=steps,
        )
        if healthy and not saved:
            known = augment.load(healthy, **reading)
            shape = known.X.shape[-1], known.rate
            detector = augment.Detector(**settings, device=device, seed=seed)
        elif saved and not healthy:
            if settings:
                raise InputError(
                    "a saved detector keeps its method and threshold; to change them, give --healthy"
                )
            detector = augment.Detector.load(saved, device=device)
            shape = detector.preprocessor_.length, detector.preprocessor_.rate
        else:
            raise InputError("give either healthy recordings with --healthy, or a saved detector with --from")
        windows = load_like(data, *shape, **reading | {"healthy_label": None})
        if healthy:
            detector.fit(known, progress=progress)
        by_window = detector.table(windows)
        by_recording = recording_table(windows, by_window)
        write_csv(by_window, out)
        if summary:
            write_csv(by_recording, summary)
        if save_detector:
            detector.save(save_detector)
    headings = {"Recording": False} | dict.fromkeys(
        ("Windows", "Alarms", "Highest score", "First alarm"), True
    )
    terminal.show_table(headings | {"Channel": False}, by_recording.itertuples(index=False))
    terminal.say(
        f"Wrote {out}: {by_window.alarm.sum():,} alarms in {len(windows):,} windows. "
        f"A healthy machine would raise about {detector.false_alarms * len(windows):,.1f}."
    )
